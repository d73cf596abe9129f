package linalg

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync/atomic"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg/native"
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/simd"
)

// The policies, as FACEKERN_BLAS spells them.
const (
	Measured = "" // each step goes where the measurements say
	Always   = "always"
	Never    = "never"
)

// routing is every choice between the back ends.
type routing struct {
	table
	asked, policy string
}

var current atomic.Pointer[routing]

func init() { SetPolicy(os.Getenv("FACEKERN_BLAS")) }

// SetPolicy changes the policy for the whole process, and returns the one before. It is for tests and
// benchmarks. A Packed matrix keeps the layout that it was made with, and stays usable.
func SetPolicy(policy string) (previous string) {
	r := &routing{asked: policy, policy: strings.ToLower(strings.TrimSpace(policy))}
	switch {
	case !openblas.Linked || r.policy == Never:
		r.policy = Never
	case r.policy == Always:
		for s := range r.table {
			r.table[s] = []int{0}
		}
	default:
		r.policy, r.table = Measured, measuredTable(simd.Name(), openblas.Loaded().Core)
	}
	if before := current.Swap(r); before != nil {
		previous = before.asked
	}
	return previous
}

// Describe says which steps go where, and whether the policy that was asked for could not be followed.
func Describe() string {
	r, library := current.Load(), openblas.Loaded()
	var notes []string
	name := library.Version + " " + library.Core
	switch r.policy {
	case Never:
		name = "Go"
	case Always:
		notes = []string{"every dense step"}
	default:
		notes = []string{r.String(), "the rest in Go"}
	}
	if r.asked != "" && !strings.EqualFold(strings.TrimSpace(r.asked), r.policy) {
		why := "it is neither always nor never"
		if !openblas.Linked {
			why = "this build has no OpenBLAS"
		}
		notes = append(notes, fmt.Sprintf("FACEKERN_BLAS=%q is ignored because %s", r.asked, why))
	}
	if notes == nil {
		return name
	}
	return name + " (" + strings.Join(notes, "; ") + ")"
}

// routed reports whether a step of this size goes to OpenBLAS.
func routed(s step, size int) bool { return current.Load().sends(s, size) }

// blasFor chooses the back end for a product, which is the step single in float32 and double in float64.
func blasFor[T simd.Float](single, double step, p dense.Product[T]) dense.BLAS[T] {
	r, s := current.Load(), double
	if simd.Size[T]() == 4 {
		s = single
	}
	m, n, k := p.Dims()
	size := min(m, n, k)
	if s == stepGemv {
		size = min(n, k)
	}
	worthCalling := r.policy == Always || float64(m)*float64(n)*float64(k) >= minCallVolume
	fitsInt32 := max(m, n, k, p.A.Stride, p.B.Stride, p.C.Stride) <= math.MaxInt32
	if r.sends(s, size) && worthCalling && fitsInt32 {
		return openblas.BLAS[T]()
	}
	return native.BLAS[T]{}
}

func lapackFor(s step, size int) dense.LAPACK {
	if routed(s, size) {
		return openblas.LAPACK()
	}
	return native.LAPACK{}
}

// ExpandsCodes reports whether a ±1 or ternary projection of this many samples is to be computed as
// products with expanded blocks of its matrix, and not by table lookups.
func ExpandsCodes(samples int) bool { return routed(stepCoded, samples) }

// ScreensByCodes reports whether a search first screens rows in 8-bit integers, which BLAS cannot, and which pays
// only with vector routines.
func ScreensByCodes() bool { return current.Load().policy != Always && simd.Name() != simd.Portable }

// triesLowRank reports whether a generalized eigenproblem for k of n pairs is worth testing for an A of low rank.
func triesLowRank(n, k int) bool {
	return current.Load().policy != Always && n >= 256 && 8*k < n && k < 128
}

// triesLanczos reports whether to look for k of n eigenpairs by iteration before the direct method.
// The bounds are where it began to win, on the covariances of faces and of noise.
func triesLanczos(n, k int) bool {
	switch {
	case current.Load().policy == Always:
		return false
	case routed(stepSyevRange, n): // LAPACK always reduces the whole matrix
		return n >= 512 && 8*k <= n
	}
	return n >= 2000 && 16*k <= n // our direct method stops early too, and wastes nothing if it cannot
}
