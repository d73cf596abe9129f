package cascade

import (
	"math/cmplx"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
)

// Plane is a grey image. A point in it is x + iy, and the centre of its top left pixel is 0.
type Plane = dense.Mat[float32]

// Pyramid is an image pyramid. Each octave is the 2×2 average of the one before, computed on first use.
type Pyramid struct {
	arena   *scratch.Arena
	octaves []Plane
}

// NewPyramid keeps the image, and borrows the rest from the arena.
func NewPyramid(arena *scratch.Arena, image Plane) *Pyramid { return &Pyramid{arena, []Plane{image}} }

// Image returns the image at its full size.
func (p *Pyramid) Image() Plane { return p.octaves[0] }

func (p *Pyramid) octave(n int) Plane {
	for len(p.octaves) <= n {
		fine := p.octaves[len(p.octaves)-1]
		coarse := dense.Borrow[float32](p.arena, (fine.Rows+1)/2, (fine.Cols+1)/2)
		for y := range coarse.Rows {
			above, below, row := fine.Row(2*y), fine.Row(min(2*y+1, fine.Rows-1)), coarse.Row(y)
			below = below[:len(above)]
			for x := 1; x < len(above); x += 2 {
				row[x/2] = (above[x-1] + above[x] + below[x-1] + below[x]) / 4
			}
			if last := len(above) - 1; last%2 == 0 {
				row[last/2] = (above[last] + below[last]) / 2
			}
		}
		p.octaves = append(p.octaves, coarse)
	}
	return p.octaves[n]
}

// Sample sets pixel (x, y) of dst to the image at origin + x·across + y·down. It interpolates bilinearly in the octave
// whose pixels are nearest in size to dst's, and repeats the image's border outwards.
func (p *Pyramid) Sample(dst Plane, origin, across, down complex128) {
	n := 0
	for ; cmplx.Abs(across) >= 1.6 && n < 16; n++ {
		origin, across, down = (origin-(0.5+0.5i))/2, across/2, down/2
	}
	src := p.octave(n)
	// Positions are in fixed point, with 16 fractional bits.
	fixed := func(v float64) int64 { return int64(max(-1<<30, min(v, 1<<30)) * (1 << 16)) }
	dx, dy, right, bottom := fixed(real(across)), fixed(imag(across)), int64(src.Cols-1)<<16, int64(src.Rows-1)<<16
	nextCol, nextRow := min(1, src.Cols-1), min(1, src.Rows-1)*src.Stride
	right, bottom = max(0, right-1), max(0, bottom-1) // so that a pixel's neighbours exist
	for i := range dst.Rows {
		start, row := origin+complex(float64(i), 0)*down, dst.Row(i)
		atX, atY := fixed(real(start)), fixed(imag(start))
		for j := range row {
			x, y := max(0, min(atX, right)), max(0, min(atY, bottom))
			u, v, at := float32(x&0xffff)*0x1p-16, float32(y&0xffff)*0x1p-16, int(y>>16)*src.Stride+int(x>>16)
			a, b, c, d := src.Data[at], src.Data[at+nextCol], src.Data[at+nextRow], src.Data[at+nextRow+nextCol]
			a, c = a+u*(b-a), c+u*(d-c)
			row[j] = a + v*(c-a)
			atX, atY = atX+dx, atY+dy
		}
	}
}
