package scatter_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func TestWholeClassesGiveTheSameScatter(t *testing.T) {
	for _, classes := range []int{2, 60} {
		x, labels := kit.Classes(300, 35*33, classes)
		images := kit.Images(x, 35)
		for _, side := range []kernels.Side{kernels.Left, kernels.Right} {
			want, whole := kernels.Scatter{Side: side}, scatter.Whole{Side: scatter.Side(side)}
			require.NoError(t, want.Add(images, labels))
			for _, first := range []bool{true, false} {
				var rows, part []int
				for i, label := range labels {
					if (label == labels[0]) == first {
						rows, part = append(rows, i), append(part, label)
					}
				}
				require.NoError(t, whole.Add(images.Select(rows), part))
			}
			between, within := samples.Symmetric(whole.Between), samples.Symmetric(whole.Within)
			assert.Equal(t, classes, whole.Classes)
			kit.Close(t, want.Between(), between, 1e-12)
			kit.Close(t, want.Within(), within, 1e-12)
		}
	}
}
