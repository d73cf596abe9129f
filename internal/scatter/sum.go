package scatter

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Sum adds terms AᵀB, or ABᵀ for the Left side, to the upper triangle of a total. It buffers terms AᵀB until they
// have 256 rows, since a thinner product is bound by memory bandwidth.
type Sum struct {
	Form
	total           dense.Mat[float64]
	mode            dense.Mode
	a, b            dense.Mat[float64] // samples one under another; b is a itself in a sum of squares
	squares         bool
	terms, capacity int
	updates         []update
}

// NewSum adds to total, under a mode of Serial or none. With squares set, each term's factors are the same.
func NewSum(arena *scratch.Arena, f Form, total dense.Mat[float64], mode dense.Mode, squares bool) *Sum {
	s := &Sum{Form: f, total: total, squares: squares, mode: mode | dense.Add | dense.Upper | dense.TransB | dense.Cached, capacity: 1}
	if f.Side != Left {
		s.mode, s.capacity = s.mode^(dense.TransA|dense.TransB|dense.Cached), (256+f.Rows-1)/f.Rows
	}
	take := func() dense.Mat[float64] {
		if f.Rows == 1 && f.Cols >= 64 { // a sample is one row, so the rows can have the stride that suits the cache
			return dense.Borrow[float64](arena, s.capacity, f.Cols)
		}
		return dense.Of(s.capacity*f.Rows, f.Cols, scratch.Take[float64](arena, s.capacity*f.Size()))
	}
	if s.a = take(); squares {
		s.b = s.a
	} else {
		s.b = take()
	}
	return s
}

// Next returns the two factors of the next term, for the caller to fill.
func (s *Sum) Next() (a, b []float64) {
	if s.terms == s.capacity {
		s.Flush()
	}
	row := s.terms * s.Rows
	s.terms++
	return s.a.From(row, 0)[:s.Size()], s.b.From(row, 0)[:s.Size()]
}

// Flush adds the terms that are waiting.
func (s *Sum) Flush() { s.flush(simd.Ahead{}) }

func (s *Sum) flush(ahead simd.Ahead) {
	if s.terms == 0 {
		return
	}
	if a := s.a.RowRange(0, s.terms*s.Rows); s.squares {
		linalg.SyrkAhead(s.total, a, s.mode, ahead)
	} else {
		linalg.GemmAhead(s.total, a, s.b.RowRange(0, a.Rows), s.mode, ahead)
	}
	s.terms = 0
}
