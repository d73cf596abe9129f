package reproduce

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/experiments/markdown"
	"github.com/facekern/facekern/subspace"
)

// basisShown is how many basis images of each method are drawn.
const basisShown = 9

// picture attaches a sheet with a row of tiles for each of rows, and returns the markup that shows it.
// Zero is mid-grey, each tile has its own contrast, and small tiles are centred.
func (r *report) picture(name string, rows [][]*mat.Dense) string {
	const zoom, gap = 2, 2
	var cell, count image.Point
	for _, row := range rows {
		count = image.Pt(max(count.X, len(row)), len(rows))
		for _, tile := range row {
			height, width := tile.Dims()
			cell = image.Pt(max(cell.X, zoom*width), max(cell.Y, zoom*height))
		}
	}
	sheet := image.NewGray(image.Rect(0, 0, gap+count.X*(cell.X+gap), gap+count.Y*(cell.Y+gap)))
	fill := func(corner, size image.Point, grey float64) {
		draw.Draw(sheet, image.Rectangle{corner, corner.Add(size)}, image.NewUniform(color.Gray{Y: uint8(grey)}), image.Point{}, draw.Src)
	}
	fill(image.Point{}, sheet.Rect.Max, 255)
	for i, row := range rows {
		for j, tile := range row {
			corner := image.Pt(gap+j*(cell.X+gap), gap+i*(cell.Y+gap))
			fill(corner, cell, 128)
			height, width := tile.Dims()
			corner = corner.Add(cell.Sub(image.Pt(zoom*width, zoom*height)).Div(2))
			peak := max(mat.Max(tile), -mat.Min(tile), math.SmallestNonzeroFloat64)
			for y := range height {
				for x := range width {
					fill(corner.Add(image.Pt(zoom*x, zoom*y)), image.Pt(zoom, zoom), 128.5+127*(tile.At(y, x)/peak))
				}
			}
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, sheet)
	r.attach(name+".png", file.Bytes(), err)
	return markdown.Image(name, name+".png")
}

// bankTiles returns the real parts of the filters, a scale to a row.
func bankTiles(bank *gabor.Bank) [][]*mat.Dense {
	rows := make([][]*mat.Dense, bank.Params().Scales)
	for i, kernel := range bank.Kernels() {
		height, width := kernel.Dims()
		side := min(height, width, thumbnail.Rows+1) // the rest is too faint to see
		tile := mat.NewDense(side, side, nil)
		tile.Apply(func(y, x int, _ float64) float64 { return real(kernel.At(y+(height-side)/2, x+(width-side)/2)) }, tile)
		scale := i / bank.Params().Orientations
		rows[scale] = append(rows[scale], tile)
	}
	return rows
}

// outerProducts returns the first basis images aᵢbⱼᵀ of a two-sided model.
func outerProducts(model *subspace.Bilinear) (tiles []*mat.Dense) {
	d, r := model.Shape()
	side := int(math.Sqrt(basisShown))
	a, b := model.Left().Vectors, model.Right().Vectors
	for i := range min(d, side) {
		for j := range min(r, side) {
			var tile mat.Dense
			tile.Outer(1, a.ColView(i), b.ColView(j))
			tiles = append(tiles, &tile)
		}
	}
	return tiles
}

// thumbnails returns the first rows of a basis as images of paper 2's size.
func thumbnails(basis *mat.Dense) (tiles []*mat.Dense) {
	for i := range min(basisShown, basis.RawMatrix().Rows) {
		tiles = append(tiles, mat.NewDense(thumbnail.Rows, thumbnail.Cols, basis.RawRowView(i)))
	}
	return tiles
}
