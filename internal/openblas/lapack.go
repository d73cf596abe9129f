//go:build cgo && !noblas && !purego

package openblas

/*
// LAPACKE is called in column-major order, where our upper triangle is its lower one. gonum's binding
// has only the row-major order, which copies every matrix twice, and it drops info.
enum { column_major = 102 };
int LAPACKE_dpotrf_work(int order, char uplo, int n, double *a, int lda);
int LAPACKE_dsygst_work(int order, int itype, char uplo, int n, double *a, int lda, const double *b, int ldb);
int LAPACKE_dsyevd_work(int order, char jobz, char uplo, int n, double *a, int lda, double *w,
	double *work, int lwork, int *iwork, int liwork);
int LAPACKE_dsyevr_work(int order, char jobz, char range, char uplo, int n, double *a, int lda,
	double vl, double vu, int il, int iu, double abstol, int *m, double *w, double *z, int ldz, int *isuppz,
	double *work, int lwork, int *iwork, int liwork);
*/
import "C"

import (
	"context"

	"gonum.org/v1/gonum/blas"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
)

// LAPACK returns the factorisations and solvers. No order may pass 32,766, beyond which dsyevd's work
// space overflows the 32-bit interface.
func LAPACK() dense.LAPACK { return solvers{} }

type solvers struct{}

type matrix = dense.Mat[float64]

// threadedOrder is where OpenBLAS's threads begin to shorten dsygst, dsyevd and dsyevr, on two cores.
// dpotrf does much less work, so it needs three times the order to repay the time that the workers spin afterwards.
const threadedOrder = 768

// matrixPtr returns the address of a matrix, after checking that C will stay within its storage.
func matrixPtr(m matrix) *C.double { return (*C.double)(&m.Data[:(m.Rows-1)*m.Stride+m.Cols][0]) }

func vectorPtr(x []float64) *C.double { return (*C.double)(&x[0]) }

func (solvers) Trsm(u, b matrix, mode dense.Mode) {
	n, trans := u.Rows, transpose(mode.Has(dense.TransA))
	if b.Cols == 1 {
		call("dtrsv", false, func() { bindings.Dtrsv(blas.Upper, trans, blas.NonUnit, n, u.Data, u.Stride, b.Data, b.Stride) })
		return
	}
	parts := parallel.Parts(b.Cols/16, dense.Nanos[float64](n, b.Cols, n/2))
	parallel.Each(parts, func(part int) {
		b := b.ColRange(parallel.Span(b.Cols, 8, part, parts))
		call("dtrsm", false, func() {
			bindings.Dtrsm(blas.Left, blas.Upper, trans, blas.NonUnit, n, b.Cols, 1, u.Data, u.Stride, b.Data, b.Stride)
		})
	})
}

func (solvers) Potrf(a matrix) (failed int) {
	var info C.int
	call("dpotrf", a.Rows >= 3*threadedOrder, func() {
		info = C.LAPACKE_dpotrf_work(C.column_major, 'L', C.int(a.Rows), matrixPtr(a), C.int(a.Stride))
	})
	// OpenBLAS's own dpotrf lets a NaN pivot pass.
	for i := 0; info == 0 && i < a.Rows; i++ {
		if !(a.At(i, i) > 0) {
			return i
		}
	}
	return int(info) - 1
}

func (solvers) Sygst(a, u matrix) {
	call("dsygst", a.Rows >= threadedOrder, func() {
		C.LAPACKE_dsygst_work(C.column_major, 1, 'L', C.int(a.Rows), matrixPtr(a), C.int(a.Stride), matrixPtr(u), C.int(u.Stride))
	})
}

// Syev asks for the smallest pairs of −scale·A, which LAPACK gives in the order that we return.
func (solvers) Syev(_ context.Context, values []float64, vectors, a matrix, scale float64) (converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	n, k := a.Rows, len(values)
	work, all := dense.Borrow[float64](&arena, n, n), scratch.Take[float64](&arena, n)
	var rows matrix
	// From about n/8 pairs, inverse iteration for each costs more than divide and conquer for all.
	if 8*k <= n {
		dense.ScaleUpper(work, a, -scale)
		rows = dense.Borrow[float64](&arena, k, n)
		converged = syevr(&arena, all, rows, work)
	}
	if !converged {
		dense.ScaleUpper(work, a, -scale)
		rows, converged = work.RowRange(0, k), syevd(&arena, all, work)
	}
	for j := range values {
		values[j] = -all[j]
	}
	dense.ParallelTranspose(vectors, rows)
	return converged
}

// lapackBlock is at least the block size that dsytrd and dormtr ask work space for.
const lapackBlock = 128

// syevd overwrites A with all its eigenvectors, one to a row.
func syevd(arena *scratch.Arena, values []float64, a matrix) (converged bool) {
	n := a.Rows
	work, iwork := scratch.Take[float64](arena, 2*n*n+lapackBlock*(n+lapackBlock)), make([]C.int, 3+5*n)
	call("dsyevd", n >= threadedOrder, func() {
		converged = C.LAPACKE_dsyevd_work(C.column_major, 'V', 'L', C.int(n), matrixPtr(a), C.int(a.Stride), vectorPtr(values[:n]),
			vectorPtr(work), C.int(len(work)), &iwork[0], C.int(len(iwork))) == 0
	})
	return converged
}

// syevr fills the rows of vectors with the eigenvectors of least value, and overwrites A. Its bisection
// can find too few when the range ends within a cluster.
func syevr(arena *scratch.Arena, values []float64, vectors, a matrix) (converged bool) {
	n, k := a.Rows, vectors.Rows
	work, iwork, support := scratch.Take[float64](arena, lapackBlock*(n+lapackBlock)), make([]C.int, 10*n), make([]C.int, 2*n)
	var found, info C.int
	call("dsyevr", n >= threadedOrder, func() {
		info = C.LAPACKE_dsyevr_work(C.column_major, 'V', 'I', 'L', C.int(n), matrixPtr(a), C.int(a.Stride), 0, 0, 1, C.int(k), 0,
			&found, vectorPtr(values[:n]), matrixPtr(vectors), C.int(vectors.Stride), &support[0],
			vectorPtr(work), C.int(len(work)), &iwork[0], C.int(len(iwork)))
	})
	return info == 0 && int(found) == k
}
