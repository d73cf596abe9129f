package scatter

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// Mean is a running mean μ of n samples. Merging m samples of mean x into it is Chan, Golub and LeVeque's update:
//
//	S += nm/(n+m) · (x − μ)(x − μ)ᵀ
//	μ += m/(n+m) · (x − μ)
//
// Only differences are multiplied, so a large offset in the data causes no cancellation.
type Mean struct {
	Count  int
	Values []float64
}

// update is one pending update of a Mean, by a sample or by another mean.
type update struct {
	mean            []float64
	term            []float64 // receives scale·(x − μ), or nil if the mean was empty
	scale, fraction float64
}

// join adds count to the mean's count, reserves a term of the sum, and returns the update of the values.
func (c *Mean) join(sum *Sum, count int) update {
	u := update{mean: c.Values, fraction: float64(count) / float64(c.Count+count)}
	if c.Count > 0 {
		u.term, _ = sum.Next()
		u.scale = math.Sqrt(float64(c.Count) * u.fraction)
	}
	c.Count += count
	return u
}

// apply updates values [lo, hi) for row i of x. It goes in pieces that stay in the first-level cache.
func (u update) apply(x *samples.Matrix, i, lo, hi int) {
	if u.term == nil {
		samples.LoadRow(u.mean[lo:hi], x, i, lo, nil, 1)
		return
	}
	for ; lo < hi; lo += 1024 {
		term := u.term[lo:min(lo+1024, hi)]
		samples.LoadRow(term, x, i, lo, u.mean[lo:], u.scale)
		simd.Accumulate(u.mean[lo:], term, u.fraction/u.scale)
	}
}

// AddSamples adds the first n of the rows, each to its mean, which must already have room for its values. The rest of
// the rows are only prefetched.
func (s *Sum) AddSamples(x *samples.Matrix, rows []int, n int, meanOf func(row int) *Mean) {
	for done := 0; done < n && x.Err() == nil; done += len(s.updates) {
		if s.terms == s.capacity {
			s.flush(x.AheadOfRows(rows[done:min(len(rows), done+s.capacity)]))
		}
		batch := rows[done:n]
		for s.updates = s.updates[:0]; len(s.updates) < len(batch) && s.terms < s.capacity; {
			s.updates = append(s.updates, meanOf(batch[len(s.updates)]).join(s, 1))
		}
		apply := func(lo, hi int) {
			for at, u := range s.updates {
				u.apply(x, batch[at], lo, hi)
			}
		}
		if s.mode.Has(dense.Serial) {
			apply(0, x.Cols)
			continue
		}
		parts := parallel.Parts(x.Cols/64, 0.6*float64(len(s.updates)*x.Cols))
		parallel.Each(parts, func(part int) { apply(parallel.Span(x.Cols, 8, part, parts)) })
	}
}

// Merge adds the samples of another mean.
func (c *Mean) Merge(sum *Sum, other *Mean) {
	if c.Count == 0 {
		*c = Mean{other.Count, slices.Clone(other.Values)}
		return
	}
	values := samples.Of("", dense.Of(1, len(other.Values), other.Values))
	c.join(sum, other.Count).apply(&values, 0, 0, values.Cols)
}

// Offset writes √count·(the class's mean − mean), whose square is its part of the between-class scatter.
func (c *Mean) Offset(dst, mean []float64) {
	simd.Center(dst, c.Values, mean, math.Sqrt(float64(c.Count)))
}
