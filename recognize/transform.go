package recognize

import (
	"context"
	"iter"
	"slices"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/internal/classic"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/standard"
)

// Features is a row of features for each face, in order, a batch of rows at a time. An error ends it.
type Features = iter.Seq2[*kernels.Dense32, error]

// Transform returns the coordinates in which the model compares the faces. Under the standard recipe
// they are unit vectors, to be compared by their inner products. progress may be nil.
func (m *Model) Transform(ctx context.Context, faces []Face, progress Progress) Features {
	if m.pipeline == nil {
		return func(yield func(*kernels.Dense32, error) bool) { yield(nil, errUntrained) }
	}
	return m.pipeline.stream(ctx, faces, progress, m.matcher.Embed)
}

// Transform fits the recipe to the faces and returns what it makes of them, without building a model.
// The faces need names only if the method learns from them. A recipe with nothing to fit, such as plain
// Gabor features or a random projection, holds one batch at a time.
func Transform(ctx context.Context, faces []Face, opts Options) Features {
	return func(yield func(*kernels.Dense32, error) bool) {
		p, err := newPipeline(opts.Recipe)
		if err == nil && p.classic != nil && p.classic.Complete() {
			p.stream(ctx, faces, opts.Progress, func(rows gallery.Rows) (gallery.Rows, error) { return rows, nil })(yield)
			return
		}
		var rows gallery.Rows
		if err == nil {
			rows, err = p.fitAndEmbed(ctx, faces, opts.Progress)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		yield(gallery.Dense(rows), nil)
	}
}

func (p *pipeline) stream(ctx context.Context, faces []Face, progress Progress, embed func(gallery.Rows) (gallery.Rows, error)) Features {
	return func(yield func(*kernels.Dense32, error) bool) {
		tick := progress.counter("reading images", len(faces))
		for first := 0; first == 0 || first < len(faces); first += p.batchSize() {
			rows, err := p.extract(ctx, faces, first, min(p.batchSize(), len(faces)-first), tick)
			if err == nil {
				rows, err = embed(rows)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(gallery.Dense(rows), nil) {
				return
			}
		}
	}
}

func (p *pipeline) fitAndEmbed(ctx context.Context, faces []Face, progress Progress) (rows gallery.Rows, err error) {
	var owners []int
	if slices.ContainsFunc(faces, func(f Face) bool { return f.Person != "" }) {
		if owners, _, err = number(faces, nil); err != nil {
			return rows, err
		}
	}
	if rows, err = p.extractAll(ctx, faces, progress); err != nil {
		return rows, err
	}
	if p.classic != nil {
		_, rows, err = classic.Reduce(p.classic, rows, owners)
		return rows, err
	}
	for i := len(owners); i < len(faces); i++ { // without names, no two images are known to be of one person
		owners = append(owners, i)
	}
	g, _ := gallery.New(rows, owners)
	matcher, err := standard.Fit(g)
	if err != nil {
		return rows, err
	}
	return matcher.Embed(rows)
}
