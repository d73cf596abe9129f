package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const benchPackage = "github.com/facekern/facekern/bench"

type backend struct{ name, tags string }

var backends = []backend{{"default", ""}, {"noblas", "noblas"}, {"purego", "purego"}}

func (b backend) rawPath(dir string) string { return filepath.Join(dir, "growth-"+b.name+".txt") }

// measure writes raw output for each back end. It skips the default one if that does not build,
// which happens without OpenBLAS.
func (s settings) measure(ctx context.Context) error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	binaries, err := os.MkdirTemp("", "facekern-growth")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(binaries) }()

	var names []string
	for _, f := range families {
		names = append(names, f.name)
	}
	for _, b := range backends {
		if err := os.Remove(b.rawPath(s.dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, b := range backends {
		log.Printf("%s: building", b.name)
		binary := filepath.Join(binaries, b.name+".exe")
		if _, err := output(ctx, "go", "test", "-c", "-tags="+b.tags, "-o", binary, benchPackage); err != nil {
			if b.tags != "" || ctx.Err() != nil {
				return err
			}
			log.Printf("%s: left out: %v", b.name, err)
			continue
		}
		log.Printf("%s: running", b.name)
		wanted := strings.Join(names, "|")
		if s.million {
			wanted, s.million = wanted+"|"+millionName, false
		}
		raw, err := output(ctx, binary, "-test.run=^$", "-test.bench=^Benchmark("+wanted+")$",
			"-test.benchtime="+s.benchtime, fmt.Sprint("-test.count=", s.count))
		if err != nil {
			return err
		}
		if err := os.WriteFile(b.rawPath(s.dir), raw, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = withoutKernelOverrides(os.Environ())
	text, err := command.CombinedOutput()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, text)
	}
	return text, nil
}

// withoutKernelOverrides drops the settings that keep OpenBLAS from choosing its own kernels for the processor.
func withoutKernelOverrides(environment []string) []string {
	return slices.DeleteFunc(environment, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE"
	})
}
