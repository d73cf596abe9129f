package gabor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/facekern/facekern/gabor"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/internal/wire"
	"github.com/facekern/facekern/kernels"
)

var stored = kit.Must(gabor.NewBank(7, 9, gabor.Params{
	Scales: 2, Orientations: 3, MaxFrequency: 2, Spacing: 1.5, Sigma: 4, Border: gabor.Mirror, Stride: 2, Pool: 3,
}))

func TestFormat1KeepsOpening(t *testing.T) {
	assert.Equal(t, stored, kit.Fixture(t, "bank.v1", stored))
	listed := kit.Must(gabor.NewBank(7, 9, gabor.Params{Wavelengths: []float64{3, 4}, Angles: []float64{0.5}, Aspect: 0.5, KeepMean: true}))
	assert.Equal(t, listed, kit.Fixture(t, "listed.v1", listed))
}

func FuzzUnmarshal(f *testing.F) {
	kit.Fuzz(f, func(t *testing.T, data []byte) {
		var size struct{ Rows, Cols int }
		if wire.Unmarshal("gabor.Bank", data, &size) == nil && max(size.Rows, size.Cols) > 130 {
			t.Skip("merely slow")
		}
		if bank := new(gabor.Bank); kit.Opens(t, bank, data) {
			assert.Zero(t, kit.MaxAbs(kit.Must(bank.Transform(kernels.NewStack(1, size.Rows, size.Cols, nil)))))
		}
	}, stored)
}
