package recognize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// batch is the features of consecutive faces. A face that failed has a row of zeros.
type batch struct {
	first     int
	rows      gallery.Rows
	failures  []error
	blank     []bool
	locations []location
}

// batchSize is how many images are streamed at a time: enough for efficient products, in bounded memory.
func (p *pipeline) batchSize() int { return max(1, min(120, (4<<20)/p.rawWidth())) }

// read yields the features of the faces, and calls tick as each is read. An error ends the sequence.
func (p *pipeline) read(ctx context.Context, faces []Face, tick func()) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		for first := 0; first < len(faces); first += p.batchSize() {
			b, err := p.readBatch(ctx, faces[first:min(len(faces), first+p.batchSize())], first, tick)
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}

func (p *pipeline) readBatch(ctx context.Context, faces []Face, first int, tick func()) (b batch, err error) {
	n := len(faces)
	b = batch{first, dense.New[float32](n, p.rawWidth()), make([]error, n), make([]bool, n), make([]location, n)}
	var arena scratch.Arena
	raw, pixels := b.rows, dense.Borrow[float64](&arena, n, p.frame.Rows*p.frame.Cols)
	locations := b.locations
	err = runWorkers(ctx, n, func(i int) (err error) {
		if p.extractor == nil {
			return p.readVector(raw.Row(i), faces[i], first+i)
		}
		locations[i], err = p.readPixels(ctx, pixels.Row(i), faces[i], first+i)
		return err
	}, func(i int, err error) {
		b.failures[i] = err
		tick()
	})
	if err != nil { // a worker may still be writing pixels, so the arena is not released
		return batch{}, err
	}
	defer arena.Release()
	if p.extractor != nil {
		parallel.For(n, 1, 30*float64(n*pixels.Cols), func(lo, hi int) {
			for i := lo; i < hi && ctx.Err() == nil; i++ {
				if b.failures[i] == nil {
					b.blank[i] = features.Blank(pixels.Row(i), p.frame.Rows, p.frame.Cols)
					if err := p.extractor.Extract(raw.Row(i), pixels.Row(i)); err != nil {
						b.failures[i] = faces[i].wrapError(first+i, err)
						clear(raw.Row(i))
					}
				}
			}
		})
	}
	b.rows, err = chain.Apply(ctx, p.projection, raw)
	return b, cmp.Or(ctx.Err(), err)
}

// wrapError prefixes err with the i-th face's label. It returns nil for nil.
func (f Face) wrapError(i int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.label(i), err)
}

func (f Face) image(i int) (*imageset.Image, error) {
	if f.Open == nil {
		return imageset.Open(f.Path)
	}
	image, err := f.Open()
	if err == nil && image == nil {
		err = fault.ErrEmpty
	}
	return image, f.wrapError(i, err)
}

// readPixels overwrites dst with the i-th face at the size of the frame, and returns where the face was found.
func (p *pipeline) readPixels(ctx context.Context, dst []float64, face Face, i int) (at location, err error) {
	searches := p.recipe.Images == Photographs || p.tightCrops
	switch {
	case face.Vector != nil:
		return at, face.wrapError(i, fault.New(fault.ErrShape, "it is a vector, and the recipe takes images"))
	case face.Eyes != nil && p.recipe.Images != Photographs:
		return at, face.wrapError(i, fault.New(fault.ErrShape, "it has Eyes, and the recipe takes crops"))
	case face.Open == nil && !searches:
		return at, p.frame.Read(ctx, dst, face.Path)
	}
	photo, err := face.photograph(ctx, i)
	if err != nil {
		return at, err
	}
	image := photo.Image
	if searches {
		image, at, err = p.crop(photo, face.Eyes)
	}
	if err == nil {
		err = p.frame.Fit(dst, image)
	}
	return at, face.wrapError(i, err)
}

// vector returns the external features of the i-th face.
func (f Face) vector(i int, extract Extractor) (v []float32, err error) {
	if v = f.Vector; v == nil {
		if extract == nil {
			return nil, f.wrapError(i, fault.New(fault.ErrShape, "it is an image, and the recipe takes vectors from elsewhere"))
		}
		image, err := f.image(i)
		if err != nil {
			return nil, err
		} else if v, err = extract(image); err != nil {
			return nil, f.wrapError(i, err)
		}
	}
	if len(v) == 0 {
		return nil, f.wrapError(i, fault.New(fault.ErrEmpty, "its vector has no values"))
	} else if !simd.Finite(v) {
		return nil, f.wrapError(i, fault.ErrNotFinite)
	}
	return v, nil
}

func (p *pipeline) readVector(dst []float32, face Face, i int) error {
	v, err := face.vector(i, p.external)
	if err == nil && len(v) != len(dst) {
		return face.wrapError(i, fault.New(fault.ErrShape, "it has %d values where %d are needed", len(v), len(dst)))
	}
	copy(dst, v)
	return err
}

// readAll returns the features of all the faces as one batch. The error is not that of any one face.
func (p *pipeline) readAll(ctx context.Context, faces []Face, progress Progress) (all batch, err error) {
	if len(faces) == 0 {
		return all, errNoImages
	}
	if err := fault.CheckBytes(4*float64(len(faces))*float64(p.width()), "the features", "use the standard recipe, a smaller size, or a chain that starts with rp"); err != nil {
		return all, err
	}
	all.rows = dense.New[float32](len(faces), p.width())
	for b, err := range p.read(ctx, faces, progress.counter("reading images", len(faces))) {
		if err != nil {
			return all, err
		}
		copy(all.rows.From(b.first, 0), b.rows.Data)
		all.failures, all.blank = append(all.failures, b.failures...), append(all.blank, b.blank...)
		all.locations = append(all.locations, b.locations...)
	}
	return all, nil
}

var errNoImages = fault.New(fault.ErrEmpty, "there are no images")

// err returns the batch's one failure, or all of them joined.
func (b batch) err() error {
	failures := slices.DeleteFunc(slices.Clone(b.failures), func(err error) bool { return err == nil })
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}
