package subspace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/internal/wire"
	"github.com/facekern/facekern/kernels"
)

const (
	linearKind    = "subspace.Linear"
	bilinearKind  = "subspace.Bilinear"
	whiteningKind = "subspace.Whitening"
)

func init() {
	wire.Register(linearKind, new(Linear))
	wire.Register(bilinearKind, new(Bilinear))
	wire.Register(whiteningKind, new(Whitening))
}

type storedLinear struct {
	Mean, Values  []float64
	Basis         wire.Array
	TotalVariance float64
}

type storedBilinear struct {
	Rows, Cols  int
	Left, Right storedFactor
}

type storedFactor struct {
	Values  []float64
	Vectors wire.Array
}

// MarshalBinary returns the model in a versioned, checksummed form that every back end reads.
// The error is ErrEmpty, for a model that was never fitted.
func (m *Linear) MarshalBinary() ([]byte, error) {
	if m == nil || m.mean == nil {
		return nil, errUnfitted
	}
	return wire.Marshal(linearKind, storedLinear{m.mean, m.values, wire.ArrayOf(m.basis), m.totalVariance})
}

// UnmarshalBinary replaces the model by a stored one. The error is ErrFormat.
func (m *Linear) UnmarshalBinary(data []byte) error {
	var v storedLinear
	if err := wire.Unmarshal(linearKind, data, &v); err != nil {
		return err
	}
	basis, ok := v.Basis.Matrix()
	if !ok || len(v.Mean) != basis.Cols || v.Values != nil && len(v.Values) != basis.Rows || !simd.Finite(v.Mean) || !simd.Finite(v.Values) {
		return wire.Damaged(linearKind, "its parts do not fit together")
	}
	if !(v.TotalVariance >= 0 && v.TotalVariance <= math.MaxFloat64) {
		return wire.Damaged(linearKind, "its total variance is out of range")
	}
	*m = *newLinear(basis, v.Mean, v.Values, v.TotalVariance)
	return nil
}

// MarshalBinary returns the model in a versioned, checksummed form that every back end reads.
// The error is ErrEmpty, for a model that was never fitted.
func (m *Bilinear) MarshalBinary() ([]byte, error) {
	if m == nil || m.rows == 0 {
		return nil, errUnfitted
	}
	store := func(f factor) storedFactor { return storedFactor{f.values, wire.ArrayOf(samples.Of("", f.vectors))} }
	return wire.Marshal(bilinearKind, storedBilinear{m.rows, m.cols, store(m.left), store(m.right)})
}

// UnmarshalBinary replaces the model by a stored one. The error is ErrFormat.
func (m *Bilinear) UnmarshalBinary(data []byte) error {
	var v storedBilinear
	if err := wire.Unmarshal(bilinearKind, data, &v); err != nil {
		return err
	}
	var sides [2]*kernels.Eigen
	for i, f := range []storedFactor{v.Left, v.Right} {
		if vectors, ok := f.Vectors.Matrix(); ok {
			sides[i] = &kernels.Eigen{Values: f.Values, Vectors: samples.Dense(vectors.Float64())}
		} else if f.Vectors.Rows != 0 {
			return wire.Damaged(bilinearKind, "its parts do not fit together")
		}
	}
	model, err := NewBilinear(v.Rows, v.Cols, sides[0], sides[1])
	if err != nil {
		return wire.Damaged(bilinearKind, err)
	}
	*m = *model
	return nil
}

type storedWhitening struct {
	Scale []float64
	Bases []wire.Array
}

// MarshalBinary returns the model in a versioned, checksummed form that every back end reads.
// The error is ErrEmpty, for a model that was never fitted.
func (m *Whitening) MarshalBinary() ([]byte, error) {
	if m == nil || m.scale == nil {
		return nil, errUnfitted
	}
	v := storedWhitening{Scale: m.scale}
	for _, basis := range m.bases {
		v.Bases = append(v.Bases, wire.ArrayOf(basis))
	}
	return wire.Marshal(whiteningKind, v)
}

// UnmarshalBinary replaces the model by a stored one. The error is ErrFormat.
func (m *Whitening) UnmarshalBinary(data []byte) error {
	var v storedWhitening
	if err := wire.Unmarshal(whiteningKind, data, &v); err != nil {
		return err
	}
	bases := make([]mat.Matrix, len(v.Bases))
	for i, stored := range v.Bases {
		if basis, ok := stored.Matrix(); ok {
			bases[i] = &basis
		} else if stored.Rows != 0 {
			return wire.Damaged(whiteningKind, "its parts do not fit together")
		}
	}
	model, err := NewWhitening(v.Scale, bases...)
	if err != nil {
		return wire.Damaged(whiteningKind, err)
	}
	*m = *model
	return nil
}
