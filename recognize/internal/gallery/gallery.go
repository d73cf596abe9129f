// Package gallery holds what a model remembers of each enrolled image, and what its recipes have in common.
package gallery

import (
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/internal/archive"
)

// Rows has one row of values for each image, and is contiguous.
type Rows = dense.Mat[float32]

// Dense wraps rows for the public kernels.
func Dense(rows Rows) *kernels.Dense32 {
	return kernels.NewDense32(rows.Rows, rows.Cols, rows.Data[:rows.Rows*rows.Cols])
}

// Select returns a copy of the given rows.
func Select(rows Rows, which []int) Rows {
	chosen := dense.Uncleared[float32](len(which), rows.Cols)
	for to, from := range which {
		copy(chosen.Row(to), rows.Row(from))
	}
	return chosen
}

// Gallery is images of people, who are numbered from 0 without gaps. It is never changed.
type Gallery struct {
	Rows    Rows
	Owners  []int
	Members [][]int // each person's rows
}

// New numbers the distinct owners from 0, keeping their order, and returns what each was called before.
func New(rows Rows, owners []int) (g Gallery, before []int) {
	classes, _ := samples.Group(owners, len(owners))
	g = Gallery{rows, make([]int, len(owners)), classes.Members}
	for person, members := range g.Members {
		for _, i := range members {
			g.Owners[i] = person
		}
	}
	return g, classes.Labels
}

// Where returns the rows for which keep holds.
func (g Gallery) Where(keep func(row, person int) bool) (rows []int) {
	for i, person := range g.Owners {
		if keep(i, person) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Subset returns the gallery of the given rows, and the number that each of its people has in g.
func (g Gallery) Subset(rows []int) (Gallery, []int) {
	owners := make([]int, len(rows))
	for to, from := range rows {
		owners[to] = g.Owners[from]
	}
	return New(Select(g.Rows, rows), owners)
}

// Plus returns the gallery with more images.
func (g Gallery) Plus(rows Rows, owners []int) Gallery {
	all := dense.Uncleared[float32](g.Rows.Rows+rows.Rows, rows.Cols)
	copy(all.Data[copy(all.Data, g.Rows.Data):], rows.Data)
	more, _ := New(all, slices.Concat(g.Owners, owners))
	return more
}

// Candidate is a person and how close an image is to them. A score of 1 is an enrolled image itself,
// and unrelated faces score about 0.
type Candidate struct {
	Person int
	Score  float64
}

// Extractor turns the pixels of one image into features. It is safe for concurrent use.
type Extractor interface {
	Width() int
	// Extract may spoil pixels.
	Extract(dst []float32, pixels []float64) error
}

// Matcher is a fitted recipe with its gallery. It is never changed.
type Matcher interface {
	Gallery() Gallery
	// Entries returns the rows that a gallery keeps for images with these features.
	Entries(features Rows) (Rows, error)
	// With returns the matcher for another gallery of entries.
	With(Gallery) (Matcher, error)

	// Embed returns the coordinates in which images are compared.
	Embed(features Rows) (Rows, error)
	// Match returns the closest people to each image, closest first: top of them, if there are so many.
	Match(features Rows, top int) ([][]Candidate, error)
	// Threshold returns the score that the given share of strangers' images is not expected to reach.
	Threshold(falseAccept float64) float64

	// Store adds the fitted arrays, but not the gallery's, to a model file.
	Store(*archive.Writer)
}

// Best returns the top highest of one image's scores for each person. Ties go to the lower number.
func Best[T float32 | float64](scores []T, top int) []Candidate {
	best := make([]Candidate, 0, top+1)
	for person, s := range scores {
		at := len(best)
		for at > 0 && float64(s) > best[at-1].Score {
			at--
		}
		if at < top {
			best = slices.Insert(best, at, Candidate{person, float64(s)})
			best = best[:min(top, len(best))]
		}
	}
	return best
}
