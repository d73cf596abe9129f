package scatter

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
)

// Sum adds products of samples to the upper triangle of a total, several at a time where one
// alone would make a thin product.
type Sum struct {
	Form
	total   dense.Mat[float64]
	mode    dense.Mode
	a, b    dense.Mat[float64] // samples one under another; b is a itself in a sum of squares
	squares bool
	rows    int // in use
}

// NewSum adds to total, under a mode of Serial or none. With squares set, each term's factors are the same.
func NewSum(arena *scratch.Arena, f Form, total dense.Mat[float64], mode dense.Mode, squares bool) *Sum {
	rows := f.Rows
	if f.Side != Left {
		rows = dense.RoundUp(256, f.Rows)
	}
	s := &Sum{Form: f, total: total, squares: squares, mode: mode | dense.Add | dense.Upper}
	s.a = dense.Of(rows, f.Cols, scratch.Take[float64](arena, rows*f.Cols))
	if s.b = s.a; !squares {
		s.b.Data = scratch.Take[float64](arena, rows*f.Cols)
	}
	return s
}

// Next returns the two factors of the next term, for the caller to fill.
func (s *Sum) Next() (a, b []float64) {
	if s.rows == s.a.Rows {
		s.Flush()
	}
	at := s.rows * s.Cols
	s.rows += s.Rows
	return s.a.Data[at:][:s.Size()], s.b.Data[at:][:s.Size()]
}

// Flush adds the terms that are waiting.
func (s *Sum) Flush() {
	if s.rows == 0 {
		return
	}
	mode := s.mode | dense.TransA
	if s.Side == Left {
		mode = s.mode | dense.TransB
	}
	if a := s.a.RowRange(0, s.rows); s.squares {
		linalg.Syrk(s.total, a, mode)
	} else {
		linalg.Gemm(s.total, a, s.b.RowRange(0, s.rows), mode)
	}
	s.rows = 0
}
