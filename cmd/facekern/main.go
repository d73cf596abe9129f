// Command facekern puts names to faces, and turns images into features. Run "facekern --help".
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/kernels"
)

type commands struct {
	Train     trainCommand     `cmd:"" help:"Learn the people in a folder, a list or an array."`
	Identify  identifyCommand  `cmd:"" help:"Say whom images show."`
	Verify    verifyCommand    `cmd:"" help:"Say whether images show a given person."`
	Detect    detectCommand    `cmd:"" help:"Find the faces in photographs, and write them aligned."`
	Evaluate  evaluateCommand  `cmd:"" help:"Measure a recipe on a folder."`
	Enroll    enrollCommand    `cmd:"" help:"Add a person, or more images of one, to a model."`
	Forget    forgetCommand    `cmd:"" help:"Remove a person from a model."`
	Inspect   inspectCommand   `cmd:"" help:"Show a model's recipe, people and threshold."`
	Transform transformCommand `cmd:"" help:"Turn images or a .npy array into features for NumPy."`
	Reproduce reproduceCommand `cmd:"" help:"Repeat the two papers' experiments and write a report."`

	Version kong.VersionFlag `help:"Show the version and the back end."`
}

const description = `Put names to faces, in photographs or already cropped.

Examples:

	facekern train people/ -o people.npz
	facekern identify people.npz visitor.jpg
	facekern enroll people.npz "Ann Lee" ann/
	facekern evaluate people/ --train 3`

// Exit statuses.
const (
	failed      = 1
	misused     = 2
	interrupted = 130
)

// version is set when release archives are built.
var version string

func describeVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("facekern %s (%s)", name, kernels.Backend())
}

func main() {
	openblas.EndWorkers()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	ctx, finish := context.WithCancel(ctx) // closes what the command has opened
	defer finish()
	c, status := newConsole(ctx, stdout, stderr), -1
	parser := kong.Must(&commands{}, kong.Name("facekern"), kong.Description(description), kong.Writers(stdout, stderr),
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.Exit(func(code int) { status = code }), kong.Vars{"version": describeVersion(), "methods": methodList()})
	command, err := parser.Parse(args)
	if status >= 0 { // help or the version was shown
		return status
	} else if err != nil {
		c.notef(`facekern: %v; see "facekern --help"`, err)
		return misused
	}

	// Some work does not check the context, and nothing is lost by leaving it behind.
	finished := make(chan error, 1)
	go func() { finished <- cmp.Or(command.Run(c), c.flush()) }()
	select {
	case err = <-finished:
	case <-ctx.Done():
		c.writing.Lock()
		err = ctx.Err()
	}
	switch {
	case errors.Is(err, context.Canceled):
		c.notef("facekern: interrupted")
		return interrupted
	case err != nil:
		for _, failure := range splitErrors(err) {
			c.notef("facekern: %v", failure)
		}
		return failed
	}
	return 0
}

// splitErrors returns the errors that errors.Join has put on lines of their own, or else the one error.
func splitErrors(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, splitErrors(part)...)
	}
	return all
}
