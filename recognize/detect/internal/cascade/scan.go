package cascade

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
)

const (
	// sizeStep is the ratio between the sizes that are scanned: three to an octave.
	sizeStep = 1.26
	// overhang is how many cells a window may reach past the image, which lets a face fill it.
	overhang = 2
	// bandCells is how many rows of windows are scanned at a time, which bounds the memory.
	bandCells = 64
)

// Scan slides the stage's upright window over every cell at every scale, for faces whose eyes are minDistance to
// maxDistance pixels apart. It returns the windows that pass. If correct is set, their poses are corrected.
func (s Stage) Scan(p *Pyramid, minDistance, maxDistance float64, correct bool) (found []Candidate) {
	image := p.Image()
	for size := minDistance * math.Sqrt(sizeStep); size < maxDistance*math.Sqrt(sizeStep); size *= sizeStep {
		pixel := size / s.EyeDistance
		windows := func(side int) int { return int(float64(side)/pixel/cellSide+0.5) + 2*overhang - s.Cells + 1 }
		rows, cols := windows(image.Rows), windows(image.Cols)
		if min(rows, cols) < 1 {
			break
		}
		for top := 0; top < rows; top += bandCells {
			origin := complex(-overhang*cellSide-margin+0.5, float64((top-overhang)*cellSide-margin)+0.5)*complex(pixel, 0) - (0.5 + 0.5i)
			found = s.scanBand(found, p, origin, complex(pixel, 0), min(bandCells, rows-top), cols, correct)
		}
	}
	return found
}

// scanBand appends those of rows×cols windows that pass. The first one's margin starts at origin.
func (s Stage) scanBand(found []Candidate, p *Pyramid, origin, pixel complex128, rows, cols int, correct bool) []Candidate {
	var arena scratch.Arena
	defer arena.Release()
	features, hidden := dense.Borrow[float32](&arena, rows+s.Cells-1, (cols+s.Cells-1)*directions), dense.Borrow[float32](&arena, cols, s.First.Cols)
	band := dense.Borrow[float32](&arena, pixelsFor(features.Rows), pixelsFor(features.Cols/directions))
	p.Sample(band, origin, pixel, 1i*pixel)
	describe(features, band)
	for y, k := 0, s.Cells*directions; y < rows; y++ {
		// Neighbouring windows are overlapping rows of one matrix, so nothing is copied.
		for i := range s.Cells {
			s.addProducts(hidden, features.Row(y+i), directions, i*k, k, i > 0)
		}
		for x := range cols {
			if !(float64(s.output(0, hidden.Row(x))) >= s.Threshold) {
				continue
			}
			score, c := s.outputs(hidden.Row(x))
			at := Pose{origin + (s.eyeMidpoint()+complex(float64(x*cellSide), float64(y*cellSide)))*pixel, complex(s.EyeDistance, 0) * pixel}
			if correct {
				at = at.Corrected(c)
			}
			found = append(found, Candidate{at, score})
		}
	}
	return found
}
