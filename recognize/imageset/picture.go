package imageset

import (
	"image"
	"slices"
)

// bandRows is how many rows of a large picture are converted to grey at a time. It is even, so that blendRows
// pairs the same rows as it would in one pass.
const bandRows = 64

// picture is an upright, grey view of a decoded image. Bands of it are converted on demand, because a
// whole [Image] takes up to four times the memory that the decoder did.
type picture struct {
	rows, cols int
	stored     image.Rectangle
	convert    func(row []float32, x, y int)
	upright    uprightTransform
	line       []float32
}

func newPicture(stored image.Image, orientation uint16) *picture {
	p := &picture{stored: stored.Bounds(), convert: rowConverter(stored), upright: transformFor(orientation)}
	p.rows, p.cols = p.stored.Dy(), p.stored.Dx()
	if p.upright.transpose {
		p.rows, p.cols = p.cols, p.rows
	}
	return p
}

func (p *picture) whole() *Image {
	im := newImage(p.rows, p.cols)
	for top := 0; top < p.rows; top += bandRows {
		p.band(im.Pix[top*p.cols:], top, min(bandRows, p.rows-top))
	}
	return im
}

// band fills the start of dst with n upright rows from top on, where n is at most bandRows.
func (p *picture) band(dst []float32, top, n int) {
	if p.upright.flipRows {
		top = p.rows - top - n
	}
	row := func(i int) []float32 {
		if p.upright.flipRows {
			i = n - 1 - i
		}
		return dst[i*p.cols:][:p.cols]
	}
	if p.upright.transpose {
		p.line = slices.Grow(p.line[:0], n)[:n]
		for x := range p.cols {
			p.convert(p.line, p.stored.Min.X+top, p.stored.Min.Y+x)
			for i, level := range p.line {
				row(i)[x] = level
			}
		}
	}
	for i := range n {
		if !p.upright.transpose {
			p.convert(row(i), p.stored.Min.X, p.stored.Min.Y+top+i)
		}
		if p.upright.flipCols {
			slices.Reverse(row(i))
		}
	}
}
