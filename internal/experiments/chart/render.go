package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"regexp"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// layout is the sizes and style of one kind of plot. The width leaves out the legend.
type layout struct {
	width, height, marker vg.Length
	joined                bool
}

var (
	lineLayout    = layout{width: 400, height: 270, marker: 2.8, joined: true}
	scatterLayout = layout{width: 230, height: 210, marker: 1.8}

	colours = []color.RGBA{
		{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{213, 94, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
	markers = []draw.GlyphDrawer{
		draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.CircleGlyph{}, draw.TriangleGlyph{},
	}
)

// maxMarkers is how many points a line may have before markers would hide it.
const maxMarkers = 30

func render(l Lines, style layout, format Format) ([]byte, error) {
	if format != SVG && format != PNG {
		return nil, fmt.Errorf("chart: the format is svg or png, not %q", format)
	}
	p, legend := newPlot(l)
	for i, s := range l.Series {
		points, err := l.drawable(s)
		if err != nil {
			return nil, err
		}
		if len(points) == 0 {
			continue
		}
		var thumbnails []plot.Thumbnailer
		colour := colours[i%len(colours)]
		if style.joined {
			line := &plotter.Line{XYs: points, Color: colour, Width: 1.5}
			if s.Dashed {
				line.Dashes = []vg.Length{5, 3}
			}
			p.Add(line)
			thumbnails = append(thumbnails, line)
		}
		if !style.joined || len(points) <= maxMarkers {
			dots := &plotter.Scatter{XYs: points, Color: colour, Radius: style.marker, Shape: markers[i%len(markers)]}
			p.Add(dots)
			thumbnails = append(thumbnails, dots)
		}
		if s.Name != "" {
			legend.Add(printable(s.Name), thumbnails...)
		}
	}
	fitAxis(&p.X, l.LogX)
	fitAxis(&p.Y, l.LogY)

	const margin = 8
	legendWidth := legend.Rectangle(draw.Canvas{}).Size().X
	canvas, err := draw.NewFormattedCanvas(style.width+legendWidth+3*margin, style.height, string(format))
	if err != nil {
		return nil, err
	}
	whole := draw.New(canvas)
	whole.SetColor(color.White) // a dark page would otherwise show through
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, margin, -legendWidth-2*margin, margin, -margin))
	legend.Draw(draw.Crop(whole, style.width+2*margin, 0, 0, -4*margin))

	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return nil, err
	}
	if format == SVG {
		return tidySVG(file.Bytes()), nil
	}
	return file.Bytes(), nil
}

// newPlot returns a plot with its title, axis labels and grid, and a legend to draw beside it.
func newPlot(l Lines) (*plot.Plot, plot.Legend) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = printable(l.Title), printable(l.X), printable(l.Y)
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 8, 4, 4
	legend.Top, legend.Left, legend.Padding = true, true, 4
	for style, size := range map[*text.Style]vg.Length{
		&p.Title.TextStyle: 12, &p.X.Label.TextStyle: 10, &p.Y.Label.TextStyle: 10,
		&p.X.Tick.Label: 9, &p.Y.Tick.Label: 9, &legend.TextStyle: 10,
	} {
		style.Font.Variant, style.Font.Size = "Sans", size
	}
	gridLine := draw.LineStyle{Color: color.Gray{Y: 225}, Width: 0.5}
	p.Add(&plotter.Grid{Vertical: gridLine, Horizontal: gridLine})
	return p, legend
}

// printable replaces the characters that XML forbids or a font cannot show.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, s)
}

// tidy shortens coordinates, and names fonts for readers who lack the one that the text was measured in.
// It works on attributes, which text cannot imitate since its quotes are escaped.
func tidySVG(svg []byte) []byte {
	svg = regexp.MustCompile(`style="font-family:[^"]*(font-size:[^;"]*)`).
		ReplaceAll(svg, []byte(`style="font-family:Liberation Sans,Arial,sans-serif;$1`))
	decimals := regexp.MustCompile(`(\.\d)\d+`)
	return regexp.MustCompile(` d="[^"]*"`).ReplaceAllFunc(svg, func(path []byte) []byte {
		return decimals.ReplaceAll(path, []byte("$1"))
	})
}
