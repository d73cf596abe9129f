package chart_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/experiments/chart"
)

// svgTexts returns the text of a plot, which must be well-formed XML made of drawing elements alone.
func svgTexts(t *testing.T, render func(chart.Format) ([]byte, error)) (texts []string) {
	svg, err := render(chart.SVG)
	require.NoError(t, err)
	assert.NotContains(t, string(svg), "NaN")
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			assert.Contains(t, []string{"svg", "g", "path", "text"}, token.Name.Local)
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

func TestTextIsEscaped(t *testing.T) {
	const name = `</text><b d="1.234">Zoë & $x$`
	plot := chart.Scatter{Title: "a\x00b", Series: []chart.Series{{Name: name, X: []float64{1, 2}, Y: []float64{3, 4}}}}
	assert.Subset(t, svgTexts(t, plot.Render), []string{name, "a b"})
}

func TestTicksAreRound(t *testing.T) {
	plot := chart.Lines{LogX: true, Series: []chart.Series{{X: []float64{0, 0.001, 1}, Y: []float64{-50, 0.1, 0.7}}}}
	texts := svgTexts(t, plot.Render)
	assert.Subset(t, texts, []string{"0.001", "0.01", "1", "0.3", "0.7"})
	assert.NotContains(t, texts, "-50")
}

func TestDegenerateData(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {5, 5}, {-1, math.NaN(), math.Inf(1), 2}, {1, 1 + 1e-15}} {
		for _, log := range []bool{false, true} {
			svgTexts(t, chart.Lines{LogX: log, LogY: log, Series: []chart.Series{{X: values, Y: values}}}.Render)
		}
	}
	_, err := chart.Lines{Series: []chart.Series{{X: []float64{1}}}}.Render(chart.SVG)
	assert.Error(t, err)
}

func TestSaveGoesByExtension(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, chart.Lines{}.Save(filepath.Join(dir, "a.PNG")))
	data, err := os.ReadFile(filepath.Join(dir, "a.PNG"))
	require.NoError(t, err)
	_, err = png.Decode(bytes.NewReader(data))
	assert.NoError(t, err)
	assert.Error(t, chart.Scatter{}.Save(filepath.Join(dir, "a.txt")))
	assert.NoFileExists(t, filepath.Join(dir, "a.txt"))
}
