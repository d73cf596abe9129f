// Command scaling estimates how each workload scales to many cores, on a machine with few. It times every task on
// one thread, and gives the serial fraction and the speed-up that the critical path allows. That is a model, which
// leaves out memory bandwidth. It also measures the processor time of a call among eight at once, and beside a busy
// process, as a multiple of that of a call alone.
//
//	go run -tags noblas ./bench/scaling [-threads 16] [-model] [CASE...]
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/cputime"
	"github.com/facekern/facekern/internal/parallel"
)

// minWork is the time on one thread below which a workload is left out of the table.
const minWork = 14 * time.Millisecond

func main() {
	log.SetFlags(0)
	threads, modelOnly := flag.Int("threads", 16, "the threads to model"), flag.Bool("model", false, "leave out the processor times")
	busy := flag.Bool("busy", false, "be the busy process, for a minute")
	flag.Parse()
	for start := time.Now(); *busy; {
		if time.Since(start) > time.Minute {
			return
		}
	}
	names := flag.Args()
	if len(names) == 0 {
		names = workload.Headline
	}
	fmt.Printf("| Case | One thread, ms | Serial | Speed-up on %d | Eight callers | Busy neighbour |\n| --- | --- | --- | --- | --- | --- |\n", *threads)
	for _, name := range names {
		if err := report(name, *threads, *modelOnly); err != nil {
			log.Fatal(err)
		}
	}
}

func report(name string, threads int, modelOnly bool) error {
	w, err := workload.New(name)
	if err != nil {
		return err
	}
	// The speed-up is over the work as it is divided for one thread, which has no partial sums to add.
	alone, path := bestOfRuns(w, 1, &err), bestOfRuns(w, threads, &err)
	alone.Work = min(alone.Work, path.Work) // or one slow run would inflate the speed-up
	if err != nil || alone.Work < minWork {
		return err
	}
	concurrentRatio, busyRatio := "", ""
	if !modelOnly {
		calls := 8 * max(1, int(100*time.Millisecond/alone.Work))
		// Warm up, so that the page faults of a heap growing to hold eight results are not counted.
		cpuPerCall(w, 8, 2, &err)
		together, usual := cpuPerCall(w, 8, calls/8, &err), cpuPerCall(w, 1, calls, &err)
		ctx, stop := context.WithCancel(context.Background())
		neighbour := exec.CommandContext(ctx, os.Args[0], "-busy")
		if err == nil {
			err = neighbour.Start()
		}
		concurrentRatio, busyRatio = fmt.Sprintf("%.2f", together/usual), fmt.Sprintf("%.2f", cpuPerCall(w, 1, calls, &err)/usual)
		stop()
		_ = neighbour.Wait() // it was killed
	}
	fmt.Printf("| `%s` | %.0f | %.1f%% | %.1f× | %s | %s |\n", name, alone.Work.Seconds()*1e3,
		100*float64(path.Serial)/float64(path.Work), float64(alone.Work)/float64(path.Span), concurrentRatio, busyRatio)
	return err
}

// bestOfRuns returns the run with the shortest critical path. Like cpuPerCall, it keeps the first error in err.
func bestOfRuns(w workload.Workload, threads int, err *error) (shortest parallel.Path) {
	for runs, start := 0, time.Now(); *err == nil && (runs < 3 || time.Since(start) < 300*time.Millisecond); runs++ {
		if path := parallel.Model(threads, func() { *err = w.Run() }); runs == 0 || path.Span < shortest.Span {
			shortest = path
		}
	}
	return shortest
}

// cpuPerCall returns the processor seconds per call, when each of the goroutines runs w calls times.
func cpuPerCall(w workload.Workload, goroutines, calls int, err *error) float64 {
	var group errgroup.Group
	before := cputime.Used()
	for range goroutines {
		group.Go(func() (err error) {
			for i := 0; i < calls && err == nil; i++ {
				err = w.Run()
			}
			return err
		})
	}
	*err = cmp.Or(*err, group.Wait())
	return (cputime.Used() - before).Seconds() / float64(goroutines*calls)
}
