package randproj_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/internal/wire"
	"github.com/facekern/facekern/randproj"
)

var stored = kit.Must(randproj.New(randproj.Ternary, 20, 3, 77))

func TestFormat1KeepsOpening(t *testing.T) {
	assert.Equal(t, stored, kit.Fixture(t, "projection.v1", stored))
}

func FuzzUnmarshal(f *testing.F) {
	kit.Fuzz(f, func(t *testing.T, data []byte) {
		var size struct{ In, Out int }
		if wire.Unmarshal("randproj.Projection", data, &size) == nil && max(size.In, size.Out) > 1000 {
			t.Skip("merely slow")
		}
		if p := new(randproj.Projection); kit.Opens(t, p, data) {
			assert.Zero(t, kit.MaxAbs(kit.Must(p.Transform(mat.NewDense(1, size.In, nil)))))
		}
	}, stored)
}
