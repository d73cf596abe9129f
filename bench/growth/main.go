// Growth runs the benchmarks of package bench on each back end, and writes a page that compares the back
// ends and shows how each time grows. Run it from within the module:
//
//	go run ./bench/growth -o DIR
//
// DIR gets growth.md, its plots, and each back end's raw output for benchstat. With -redraw, the page is
// drawn again from the raw output that is there.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

type settings struct {
	dir, benchtime  string
	count           int
	million, redraw bool
}

func main() {
	log.SetFlags(0)
	var s settings
	flag.StringVar(&s.dir, "o", "", "the `folder` to write to")
	flag.StringVar(&s.benchtime, "benchtime", "40ms", "how long to run each benchmark, as for go test")
	flag.IntVar(&s.count, "count", 1, "how many times to run each benchmark; the page shows the median, and benchstat wants 6")
	flag.BoolVar(&s.million, "million", true, "also fit a million images, on the first back end")
	flag.BoolVar(&s.redraw, "redraw", false, "run nothing, and draw the page from the raw output in the folder")
	if flag.Parse(); s.dir == "" || s.count < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	if stop(); err != nil {
		log.Fatal("growth: ", err)
	}
	fmt.Println(filepath.Join(s.dir, pageName))
}

func (s settings) run(ctx context.Context) error {
	if !s.redraw {
		if err := s.measure(ctx); err != nil {
			return err
		}
	}
	var runs []*results
	for _, b := range backends {
		raw, err := os.ReadFile(b.rawPath(s.dir))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		runs = append(runs, parse(b.name, string(raw)))
	}
	if len(runs) == 0 {
		return fmt.Errorf("%s holds no raw output", s.dir)
	}
	return writePage(s.dir, runs)
}
