package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

// console is a command's output: results on one stream, messages and progress on the other.
type console struct {
	ctx     context.Context
	out     *bufio.Writer // keeps its first error for flush
	started time.Time
	// writing is held while a file is being replaced, which an interruption waits for.
	writing sync.Mutex

	mu       sync.Mutex
	messages io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	stage    string
}

func newConsole(ctx context.Context, stdout, stderr io.Writer) *console {
	file, ok := stderr.(*os.File)
	return &console{ctx: ctx, out: bufio.NewWriterSize(stdout, 1<<16), started: time.Now(), messages: stderr, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (c *console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

func (c *console) printJSON(v any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func (c *console) flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	return c.out.Flush()
}

// notef writes one line for the user. There is nowhere to report a failure to do so.
func (c *console) notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	_, _ = fmt.Fprintln(c.messages, printable(fmt.Sprintf(format, args...)))
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// progress draws a bar on a terminal, once the work has proved to be long.
func (c *console) progress(stage string, done, total int) {
	if !c.terminal || time.Since(c.started) < 200*time.Millisecond || c.ctx.Err() != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil || stage != c.stage {
		c.clearBar()
		c.stage, c.bar = stage, progressbar.NewOptions(total, progressbar.OptionSetWriter(c.messages),
			progressbar.OptionSetDescription(printable(stage)), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	}
	_ = c.bar.Set(done)
}

// write calls replace, which replaces files. An interruption waits for it to return.
func (c *console) write(replace func() error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.ctx.Err(); err != nil {
		return err
	}
	return replace()
}

// faces reports what was skipped in a search for images, and returns the rest.
func (c *console) faces(set *imageset.Set, err error) ([]recognize.Face, error) {
	if err != nil {
		return nil, err
	}
	for _, note := range set.Notes {
		c.notef("note: %s", note)
	}
	if set.Skipped > 0 {
		c.notef("skipped %s", count(set.Skipped, "file that is not an image", "files that are not images"))
	}
	if set.Excluded > 0 {
		c.notef("excluded %s", count(set.Excluded, "file or folder", "files or folders"))
	}
	if len(set.Files) == 0 {
		return nil, fmt.Errorf("no images found")
	}
	return recognize.Files(set), nil
}
