// Package chart draws line and scatter plots as SVG or PNG.
//
// Series differ in marker as well as in colour, and the colours are Okabe and Ito's, which colour-blind
// readers can tell apart. Points that are not finite, or not positive on a logarithmic axis, are left
// out. Text is drawn as it is, never read as markup.
package chart

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/plotter"
)

// Series is a named run of points. X and Y have one length.
type Series struct {
	Name string
	X, Y []float64
	// Dashed marks a line as a reference, such as a claim or a rival.
	Dashed bool
}

// Lines is a plot that joins the points of each series in order.
type Lines struct {
	Title, X, Y string
	LogX, LogY  bool
	Series      []Series
}

// Scatter is a plot of separate points, small enough to fit three in a row.
type Scatter Lines

// Format is a kind of image file.
type Format string

// The formats are named by their extensions.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// Save writes the plot to path, whose extension is .svg or .png.
func (l Lines) Save(path string) error { return save(path, l.Render) }

// Save writes the plot to path, whose extension is .svg or .png.
func (s Scatter) Save(path string) error { return save(path, s.Render) }

// Render returns the contents of an image file.
func (l Lines) Render(format Format) ([]byte, error) { return render(l, lineLayout, format) }

// Render returns the contents of an image file.
func (s Scatter) Render(format Format) ([]byte, error) {
	return render(Lines(s), scatterLayout, format)
}

func save(path string, render func(Format) ([]byte, error)) error {
	data, err := render(Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))))
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// drawable returns the points of s that have a place on the axes.
func (l Lines) drawable(s Series) (points plotter.XYs, err error) {
	if len(s.X) != len(s.Y) {
		return nil, fmt.Errorf("chart: series %q has %d values of X and %d of Y", s.Name, len(s.X), len(s.Y))
	}
	fits := func(v float64, log bool) bool { return math.Abs(v) <= math.MaxFloat64 && (v > 0 || !log) }
	for i, x := range s.X {
		if fits(x, l.LogX) && fits(s.Y[i], l.LogY) {
			points = append(points, plotter.XY{X: x, Y: s.Y[i]})
		}
	}
	return points, nil
}
