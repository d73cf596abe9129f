package recognize

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Features is a row of features for each face, in order, a batch of rows at a time. An error ends it.
type Features = iter.Seq2[*kernels.Dense32, error]

// Transform returns the coordinates in which the model compares the faces. Under the standard recipe
// they are unit vectors, to be compared by their inner products. progress may be nil.
func (m *Model) Transform(ctx context.Context, faces []Face, progress Progress) Features {
	if m.pipeline == nil {
		return func(yield func(*kernels.Dense32, error) bool) { yield(nil, errUntrained) }
	}
	return m.pipeline.stream(ctx, faces, progress, m.embed)
}

// Transform fits the recipe to the faces and returns what it makes of them, without building a model.
// The faces need names only if the method learns from them. A recipe with nothing to fit, such as plain
// Gabor features or a random projection, holds one batch at a time.
func Transform(ctx context.Context, faces []Face, opts Options) Features {
	return func(yield func(*kernels.Dense32, error) bool) {
		p, faces, err := opts.pipeline(ctx, faces)
		if err == nil && !p.steps.Learns() {
			p.stream(ctx, faces, opts.Progress, p.space.Embed)(yield)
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

func (p *pipeline) stream(ctx context.Context, faces []Face, progress Progress, embed func(context.Context, gallery.Rows) (gallery.Rows, error)) Features {
	return func(yield func(*kernels.Dense32, error) bool) {
		if len(faces) == 0 {
			yield(nil, errNoImages)
			return
		}
		for b, err := range p.read(ctx, faces, progress.counter("reading images", len(faces))) {
			if err = cmp.Or(err, b.err()); err == nil {
				b.rows, err = embed(ctx, b.rows)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(gallery.Dense(b.rows), nil) {
				return
			}
		}
	}
}

func (p *pipeline) fitAndEmbed(ctx context.Context, faces []Face, progress Progress) (rows gallery.Rows, err error) {
	var owners []int
	if slices.ContainsFunc(faces, func(f Face) bool { return f.Person != "" }) {
		if owners, _, err = numberPeople(faces, nil); err != nil {
			return rows, err
		}
	}
	all, err := p.readAll(ctx, faces, progress)
	if err = cmp.Or(err, all.err()); err == nil {
		rows, err = p.prepare(ctx, all.rows)
	}
	if err != nil {
		return rows, err
	}
	if p.removeCommonFrom == 0 { // the steps are then all that there is to fit
		space := p.space
		if space.Steps, err = p.steps.Fit(ctx, rows, owners); err != nil {
			return rows, err
		}
		return space.Embed(ctx, rows)
	}
	if owners == nil { // no two images are known to be of one person
		owners = gallery.Sequence(len(faces))
	}
	g, _ := gallery.New(rows, owners)
	m, err := p.fit(ctx, g)
	if err != nil {
		return rows, err
	}
	return m.Embed(ctx, rows)
}
