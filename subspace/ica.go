package subspace

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/subspace/internal/infomax"
)

// Architecture says what ICA makes independent, in the terms of Bartlett, Movellan and Sejnowski.
type Architecture int

const (
	// ArchitectureII, the default, takes the samples as observations, and finds independent features of unit
	// variance. This is blind source separation, as FastICA does it.
	ArchitectureII Architecture = iota
	// ArchitectureI takes the pixels as observations, and finds independent basis images. A sample's
	// features are its coefficients on them; Reconstruct turns unit coefficients into the images.
	ArchitectureI
)

// ICA is independent component analysis by extended Infomax, after PCA. It separates sources with heavy
// tails and with light ones. The directions come in no particular order, and the model has no values.
type ICA struct {
	// Components is how many principal directions to unmix. By default, all that exist, up to 100.
	Components   int
	Architecture Architecture
	// Tolerance bounds every entry of the relative gradient at the end. The default is 10⁻⁵ for each
	// component, and at most 10⁻³, which is still far inside the sampling error of so many sources.
	Tolerance float64
	// MaxIterations is how many steps may pass before Fit returns ErrNoConvergence. The default is 5,000.
	MaxIterations int
	// Seed chooses the starting point.
	Seed uint64
}

// Fit learns from the rows of x. It ignores labels.
func (c ICA) Fit(x mat.Matrix, _ []int) (*Linear, error) { return c.fit(context.Background(), x) }

func (c ICA) learn(ctx context.Context, x mat.Matrix, _ []int) (Model, error) { return c.fit(ctx, x) }

func (c ICA) fit(ctx context.Context, x mat.Matrix) (*Linear, error) {
	if c.Architecture != ArchitectureI && c.Architecture != ArchitectureII || !(c.Tolerance >= 0) || c.MaxIterations < 0 {
		return nil, fault.New(fault.ErrSetting, "Architecture is %d, Tolerance %v and MaxIterations %d", c.Architecture, c.Tolerance, c.MaxIterations)
	}
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	defaultK := 100
	if c.Architecture == ArchitectureI { // centring the pixels costs a direction
		defaultK = max(1, min(defaultK, data.Cols-1))
	}
	principal, scores, err := principalScores(data, "Components", c.Components, defaultK)
	if err != nil {
		return nil, err
	}
	signals := dense.Mat[float64](scores.RawMatrix()).Transposed()
	if c.Architecture == ArchitectureI {
		signals = principal.basis.Float64()
	}
	settings := infomax.Settings{
		Tolerance:     cmp.Or(c.Tolerance, min(1e-3, 1e-5*float64(signals.Rows))),
		MaxIterations: cmp.Or(c.MaxIterations, 5000),
		Seed:          c.Seed,
	}
	unmixing, err := runCancellable(ctx, signals.Rows*signals.Cols/1000, func() (dense.Mat[float64], error) { return infomax.Unmix(ctx, signals, settings) })
	if err != nil {
		return nil, err
	}
	if c.Architecture == ArchitectureI {
		// The sources are W·P, so a sample's scores·P is (scores·W⁻¹)·sources, and W⁻ᵀ = (WWᵀ)⁻¹W.
		wwt := dense.New[float64](unmixing.Rows, unmixing.Rows)
		linalg.Syrk(wwt, unmixing, 0)
		if linalg.Cholesky(wwt, 0) != nil {
			return nil, fault.New(fault.ErrNoConvergence, "ICA's sources are not distinct")
		}
		linalg.Potrs(wwt, unmixing)
	}
	return principal.compose(ctx, unmixing, nil)
}
