package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/internal/experiments/markdown"
)

const pageName = "growth.md"

// tailSizes is how many of the largest sizes are used to estimate the asymptotic exponent.
const tailSizes = 3

// writePage compares the runs in tables, and plots the first.
func writePage(dir string, runs []*results) error {
	var page markdown.Page
	first := runs[0]
	page.Printf("# How the costs grow")
	page.Printf("Measured on %s with %s threads, on generated faces. An exponent is the p of time = c·sizeᵖ, fitted "+
		"over every size, so fixed costs pull it down; the one in brackets is over the largest %d. Times are at the "+
		"largest size. The plots are of the %s back end.",
		markdown.Literal(first.headers["cpu"]), first.headers["threads"], tailSizes, first.backend)
	table := [][]string{{"Back end", "Arithmetic", "Raw output, for benchstat"}}
	for _, r := range runs {
		table = append(table, []string{r.backend, r.headers["backend"], fmt.Sprintf("[%s](%[1]s)", backend{name: r.backend}.rawPath(""))})
	}
	page.Table(table)

	for _, f := range families {
		if first.curves[f.name] == nil {
			continue
		}
		file := "growth-" + strings.ToLower(f.name) + ".svg"
		if err := f.plot(first).Save(filepath.Join(dir, file)); err != nil {
			return err
		}
		page.Printf("## %s\n\n`Benchmark%s`. %s", f.title, f.name, f.about)
		page.Table(f.table(runs))
		page.Printf("%s", markdown.Image(f.title, file))
	}
	if m := first.million; m != nil {
		page.Printf("## A million images\n\n`Benchmark%s`. (2D)²LDALPP on 56×48 images, batch by batch, takes %.1f s, "+
			"beside %.1f s to draw the images twice. Memory peaks at %.0f MB.", millionName, m["fit-s/op"], m["gen-s/op"], m["peak-MB"])
	}
	return os.WriteFile(filepath.Join(dir, pageName), page.Bytes(), 0o666)
}

func (f family) table(runs []*results) [][]string {
	table := [][]string{{"Case", "Sizes"}}
	for _, r := range runs {
		table[0] = append(table[0], r.backend+", exponent", r.backend+", ms")
	}
	for _, c := range runs[0].curves[f.name] {
		last := len(c.sizes) - 1
		row := []string{c.name, fmt.Sprintf("%g–%g", c.sizes[0], c.sizes[last])}
		for _, r := range runs {
			if same := r.curve(f.name, c.name); same != nil && len(same.sizes) == len(c.sizes) {
				row = append(row, fmt.Sprintf("%.2f (%.2f)", same.exponent(len(c.sizes)), same.exponent(tailSizes)), threeFigures(same.milliseconds()[last]))
			} else {
				row = append(row, "–", "–")
			}
		}
		table = append(table, row)
	}
	return table
}

func threeFigures(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return fmt.Sprintf("%#.3g", value)
}

var (
	// plainKey matches the keys whose values explain themselves.
	plainKey = regexp.MustCompile(`(method|form|weights)=`)
	// slowForm matches the forms that exist only to be compared with the library's.
	slowForm = regexp.MustCompile(`=(dense|kronecker|direct|gemm)\b`)
)

func (f family) plot(r *results) chart.Lines {
	plot := chart.Lines{Title: f.title, X: f.size, Y: "milliseconds", LogX: true, LogY: true}
	for _, c := range r.curves[f.name] {
		name := strings.ReplaceAll(plainKey.ReplaceAllString(c.name, ""), "/", ", ")
		plot.Series = append(plot.Series, chart.Series{
			Name: fmt.Sprintf("%s: slope %.2f", name, c.exponent(len(c.sizes))), X: c.sizes, Y: c.milliseconds(), Dashed: slowForm.MatchString(c.name),
		})
	}
	return plot
}
