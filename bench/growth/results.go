package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// results is one back end's benchmark output, parsed.
type results struct {
	backend string
	// headers holds lines such as "cpu: …".
	headers map[string]string
	// curves holds each family's curves, in the order that they ran.
	curves map[string][]*curve
	// million holds BenchmarkMillion's metrics, keyed by unit.
	million map[string]float64
}

// curve is the benchmarks whose names differ only in their first setting, the size.
type curve struct {
	name  string
	sizes []float64
	// repeats holds the seconds of each run at each size.
	repeats map[float64][]float64
}

// A name is a family, a size, the settings that name a curve, and GOMAXPROCS unless that is 1.
var benchmarkName = regexp.MustCompile(`^Benchmark(\w+)(?:/\w+=(\d+)/(.+?))?(?:-(\d+))?$`)

func parse(backend, raw string) *results {
	r := &results{backend: backend, headers: map[string]string{"threads": "1"}, curves: map[string][]*curve{}}
	for line := range strings.Lines(raw) {
		if key, value, ok := strings.Cut(line, ": "); ok {
			r.headers[key] = strings.TrimSpace(value)
		} else if fields := strings.Fields(line); len(fields) >= 4 {
			r.add(benchmarkName.FindStringSubmatch(fields[0]), fields[2:])
		}
	}
	return r
}

// add records one line of results. name is the submatches of benchmarkName, or nil for any other line.
func (r *results) add(name, valuesAndUnits []string) {
	if name == nil {
		return
	}
	metrics := map[string]float64{}
	for i := 1; i < len(valuesAndUnits); i += 2 {
		metrics[valuesAndUnits[i]], _ = strconv.ParseFloat(valuesAndUnits[i-1], 64)
	}
	family, settings := name[1], name[3]
	if name[4] != "" {
		r.headers["threads"] = name[4]
	}
	if family == millionName {
		r.million = metrics
	}
	size, err := strconv.ParseFloat(name[2], 64)
	if err != nil {
		return
	}
	c := r.curve(family, settings)
	if c == nil {
		c = &curve{name: settings, repeats: map[float64][]float64{}}
		r.curves[family] = append(r.curves[family], c)
	}
	if c.repeats[size] == nil {
		c.sizes = append(c.sizes, size)
	}
	c.repeats[size] = append(c.repeats[size], metrics["ns/op"]/1e9)
}

func (r *results) curve(family, name string) *curve {
	for _, c := range r.curves[family] {
		if c.name == name {
			return c
		}
	}
	return nil
}

// milliseconds returns the median time at each size.
func (c *curve) milliseconds() (times []float64) {
	for _, size := range c.sizes {
		times = append(times, 1e3*stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(c.repeats[size])), nil))
	}
	return times
}

// exponent fits time = c·sizeᵖ by least squares on the logarithms, and returns p. It uses only the
// count largest sizes.
func (c *curve) exponent(count int) float64 {
	var x, y []float64
	for i, time := range c.milliseconds() {
		x, y = append(x, math.Log(c.sizes[i])), append(y, math.Log(time))
	}
	first := max(0, len(x)-count)
	_, slope := stat.LinearRegression(x[first:], y[first:], nil, false)
	return slope
}
