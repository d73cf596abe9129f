// Package reproduce repeats the experiments of two papers on whichever face sets are at hand, and sets
// each claim beside what was measured. Paper 1 proposes (2D)²LDALPP. Paper 2, by Bouzalmat, Belghini,
// Zarghili and Kharroubi, compares four reductions of pixels and of Gabor features.
package reproduce

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/facekern/facekern/kernels"
)

// Sets holds the folder of each face set. An empty one is absent.
type Sets struct{ ORL, Yale, YaleB, FERET, Essex string }

// ErrNoSets means that no folder was given.
var ErrNoSets = errors.New("no face set was given; name a folder for at least one of ORL, Yale, Yale B, FERET and Essex")

// randomSplits is the number of seeded splits in each mean.
const randomSplits = 10

// Run writes out/report.md and, beside it, the plots, pictures and CSV files that it links to. It writes
// them together at the end, replacing those of an earlier run. If any other file is in the way, or one of
// those has been edited, it returns an error that matches fs.ErrExist before it starts.
//
// A folder that cannot be read is an error. A set that is too small for an experiment is not: the report
// says what was left out.
//
// progress, unless nil, is called one call at a time, with done rising from 0 to total in each stage.
// Run returns promptly once ctx is cancelled, though a fit that is under way ends in the background.
func Run(ctx context.Context, sets Sets, out string, progress func(stage string, done, total int)) error {
	if progress == nil {
		progress = func(string, int, int) {}
	}
	r := &run{ctx: ctx, progress: progress, splits: randomSplits}
	return r.publish(sets, out)
}

// run is the state of one call to Run.
type run struct {
	report
	ctx      context.Context
	progress func(stage string, done, total int)
	splits   int
}

// publish loads the sets, runs every experiment and writes the files.
func (r *run) publish(sets Sets, out string) error {
	if sets == (Sets{}) {
		return ErrNoSets
	}
	if _, err := earlierFiles(out); err != nil {
		return err
	}
	r.introduce()
	loaded := map[*protocol]*faces{}
	for _, given := range []struct {
		*protocol
		dir string
	}{{orl, sets.ORL}, {yale, sets.Yale}, {yaleB, sets.YaleB}, {feret, sets.FERET}, {essex, sets.Essex}} {
		set, err := r.load(given.protocol, given.dir)
		if err != nil {
			return err
		}
		loaded[given.protocol] = set
	}
	if err := checkWritable(out); err != nil {
		return err
	}

	section := func(p *protocol, title string, experiment func(*faces) error) {
		if r.err != nil {
			return
		}
		r.Printf("### %s: %s", p.name, title)
		if set := loaded[p]; set == nil {
			r.Printf("Not run: %s is absent.", p.name)
		} else if err := experiment(set); unsuitable(err) {
			r.Printf("Not run: %v.", err)
		} else {
			r.fail(err)
		}
	}
	r.introduceTwoSided()
	section(yaleB, "separation of classes (figure 2)", r.separation)
	for _, p := range []*protocol{orl, yale, feret} {
		section(p, "accuracy and time (figure 3; tables "+p.tables+")", r.twoSided)
	}
	r.introduceReductions()
	for _, p := range []*protocol{orl, essex} {
		section(p, "reductions (tables "+p.reductions.tables+")", r.reductions)
	}
	if r.fail(r.ctx.Err()); r.err != nil {
		return r.err
	}
	r.attach(reportName, r.Bytes(), nil)
	return replaceFiles(out, r.files)
}

func (r *run) introduce() {
	r.Printf("# Two papers, reproduced")
	r.Printf("Measured by `facekern reproduce` on %s/%s with %d threads (%s). Accuracies are percentages.",
		runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), kernels.Backend())
	r.Printf("The *first split* trains on each person's first images, in the order of their names, and tests on "+
		"the rest. A figure with ± is the mean and standard deviation over %d seeded random splits. "+
		"In the CSV files the first split is number 0. The papers' times come from other machines, so only their order can be compared. "+
		"Pictures of basis images are made from the faces, and fall under the terms of their set.", r.splits)
	r.Printf("## Sets")
}

var errTooSmall = errors.New("the set is too small")

// unsuitable reports whether err means that the data does not suit an experiment. The report then says
// so, and the run goes on.
func unsuitable(err error) bool {
	for _, kind := range []error{errTooSmall, kernels.ErrComponents, kernels.ErrClasses, kernels.ErrNotPositiveDefinite, kernels.ErrNoConvergence} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// stage calls step for each of 0 to total−1, up to workers at a time, and reports progress. Steps are left to
// end in the background if the run is cancelled, so they must not write to the report.
func (r *run) stage(name string, total, workers int, step func(i int) error) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(workers)
	finished := make(chan struct{}, total)
	var failure error
	go func() {
		defer close(finished)
		for i := 0; i < total && ctx.Err() == nil; i++ {
			group.Go(func() error {
				defer func() { finished <- struct{}{} }()
				return step(i)
			})
		}
		failure = group.Wait()
	}()
	for done := 0; r.ctx.Err() == nil; done++ {
		r.progress(name, done, total)
		select {
		case <-r.ctx.Done():
		case _, more := <-finished:
			if !more && r.ctx.Err() == nil {
				return failure
			}
		}
	}
	return r.ctx.Err()
}
