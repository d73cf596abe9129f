package recognize

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Progress is told how far a stage of long work has got. Calls come one at a time, from any goroutine.
type Progress func(stage string, done, total int)

// counter returns a function that reports one more of total as done.
func (p Progress) counter(stage string, total int) func() {
	if p == nil {
		return func() {}
	}
	var mu sync.Mutex
	done := 0
	p(stage, 0, total)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		p(stage, done, total)
	}
}

// extractOne reads the i-th face into its features.
func (p *pipeline) extractOne(dst []float32, face Face, i int) (err error) {
	var image *imageset.Image
	if face.Open == nil {
		if image, err = imageset.Open(face.Path); err != nil {
			return err
		}
	} else if image, err = face.Open(); err == nil && image == nil {
		err = fault.ErrEmpty
	}
	var arena scratch.Arena
	defer arena.Release()
	pixels := scratch.Take[float64](&arena, p.frame.Rows*p.frame.Cols)
	if err == nil {
		err = p.frame.Fit(pixels, image)
	}
	if err == nil {
		err = p.extractor.Extract(dst, pixels)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", face.label(i), err)
	}
	return nil
}

// report is told how the reading of a row went. Once it returns false, later rows may be skipped.
type report func(row int, err error) (goOn bool)

// extractEach fills a row of dst for each face from first on, with zeros if it cannot be read.
func (p *pipeline) extractEach(ctx context.Context, dst gallery.Rows, faces []Face, first int, done report) error {
	if p.classic == nil || !p.classic.Projects() {
		_, err := p.readEach(ctx, dst, faces, first, done)
		return err
	}
	size := min(dst.Rows, batchSize(p.classic.RawWidth()))
	buffer := dense.New[float32](size, p.classic.RawWidth())
	for lo := 0; lo < dst.Rows; lo += size {
		raw := buffer.RowRange(0, min(size, dst.Rows-lo))
		stopped, err := p.readEach(ctx, raw, faces, first+lo, func(row int, err error) bool { return done(lo+row, err) })
		if err == nil {
			err = p.classic.Project(dst.RowRange(lo, lo+raw.Rows), raw)
		}
		if stopped || err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) readEach(ctx context.Context, dst gallery.Rows, faces []Face, first int, done report) (stopped bool, err error) {
	var stop atomic.Int64
	stop.Store(int64(dst.Rows))
	// Reading any image takes long enough to be worth a thread.
	parallel.Each(dst.Rows, func(row int) {
		if int64(row) > stop.Load() || ctx.Err() != nil {
			return
		}
		err := p.extractOne(dst.Row(row), faces[first+row], first+row)
		if err != nil {
			clear(dst.Row(row))
		}
		if !done(row, err) {
			stop.Store(int64(row))
		}
	})
	return stop.Load() < int64(dst.Rows), ctx.Err()
}

// extract returns the features of n faces from first on, or the error of the first that has none.
func (p *pipeline) extract(ctx context.Context, faces []Face, first, n int, tick func()) (gallery.Rows, error) {
	if n == 0 {
		return gallery.Rows{}, fault.New(fault.ErrEmpty, "there are no images")
	}
	width := p.extractor.Width()
	if err := fault.CheckBytes(4*float64(n)*float64(width), "the features", "use the standard recipe, a smaller size, or a chain that starts with rp"); err != nil {
		return gallery.Rows{}, err
	}
	features := dense.New[float32](n, width)
	var failure parallel.Failure
	if err := p.extractEach(ctx, features, faces, first, func(row int, err error) bool {
		failure.Set(row, err)
		tick()
		return err == nil
	}); err != nil {
		return features, err
	}
	return features, failure.Err()
}

func (p *pipeline) extractAll(ctx context.Context, faces []Face, progress Progress) (gallery.Rows, error) {
	return p.extract(ctx, faces, 0, len(faces), progress.counter("reading images", len(faces)))
}

// batchSize is how many images are streamed at a time: enough for efficient products, in bounded memory.
func (p *pipeline) batchSize() int { return batchSize(p.extractor.Width()) }

func batchSize(width int) int { return max(1, min(240, (4<<20)/width)) }
