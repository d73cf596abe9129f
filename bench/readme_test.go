package bench_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// The README's first Go block is the body of this function.
func Example_readme() {
	labels := []int{1, 1, 2, 2, 3, 3}
	images := mat.NewDense(6, 32*32, nil) // an image in each row; here, stripes of three widths
	images.Apply(func(i, j int, _ float64) float64 { return math.Sin(float64(i + j%32*labels[i])) }, images)

	bank := must(gabor.NewBank(32, 32, gabor.Params{})) // 5 scales × 8 orientations
	features := must(bank.Transform(images))            // 40,960 magnitudes for each image
	lda := must(subspace.LDA{}.Fit(features, labels))
	scores := must(lda.Transform(features)) // 2 values for each image
	index := must(kernels.NewIndex(scores, kernels.Euclidean))
	nearest := must(index.Nearest(scores, 2)) // each image itself, then its nearest neighbour

	fmt.Println("image 4 is nearest to image", nearest[4][1].Index)
	// Output: image 4 is nearest to image 5
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReadmeShowsTheExample(t *testing.T) {
	body := textBetween(t, "readme_test.go", "\nfunc Example_readme() {", "\n}\n")
	block := textBetween(t, "../README.md", "\n```go", "\n```\n")
	require.Equal(t, strings.ReplaceAll(body, "\n\t", "\n"), block, "README.md and Example_readme must have the same code")
}

// textBetween returns a file's text from the first start to the next end, without either.
func textBetween(t *testing.T, path, start, end string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	_, rest, hasStart := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), start)
	text, _, hasEnd := strings.Cut(rest, end)
	require.True(t, hasStart && hasEnd, "%s has no text between %q and %q", path, start, end)
	return text
}
