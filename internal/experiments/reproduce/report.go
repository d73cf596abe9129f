package reproduce

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/internal/experiments/markdown"
)

// report is the page and the files that it links to. It keeps the first error in err, so that
// the code that writes it need not check each call.
type report struct {
	markdown.Page
	files map[string][]byte
	err   error
}

func (r *report) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *report) attach(name string, data []byte, err error) {
	if r.fail(err); r.files == nil {
		r.files = map[string][]byte{}
	}
	r.files[name] = data
}

// plot attaches a chart, and returns the markup that shows it.
func (r *report) plot(name string, render func(chart.Format) ([]byte, error)) string {
	data, err := render(chart.SVG)
	r.attach(name+".svg", data, err)
	return markdown.Image(name, name+".svg")
}

// data attaches a CSV file and links to it. The header is already comma-separated.
func (r *report) data(name, header string, rows [][]any) {
	records := [][]string{strings.Split(header, ",")}
	for _, row := range rows {
		records = append(records, each(row, csvField))
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(records)
	r.attach(name+".csv", file.Bytes(), err)
	r.Printf("Data: [%s.csv](%[1]s.csv)", name)
}

func csvField(value any) string {
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) {
			return ""
		}
		return strconv.FormatFloat(value, 'g', 6, 64)
	case string:
		// A spreadsheet would run such text as a formula.
		if start := strings.TrimSpace(value); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
			return "'" + value
		}
	}
	return fmt.Sprint(value)
}

// list adds a titled list of the first lines, escaped since they come from the user. It omits an empty list.
func (r *report) list(title string, lines []string) {
	const maxLines = 20
	if len(lines) > 0 {
		shown := each(lines[:min(maxLines, len(lines))], markdown.Literal)
		if len(lines) > maxLines {
			shown = append(shown, fmt.Sprintf("and %d more", len(lines)-maxLines))
		}
		r.Printf("%s:\n\n- %s", title, strings.Join(shown, "\n- "))
	}
}

// each maps convert over values.
func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

// formatCell formats a number for a table. NaN is a missing value, and becomes a dash.
func formatCell(format string, value float64) string {
	if math.IsNaN(value) {
		return "–"
	}
	return fmt.Sprintf(format, value)
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

// meanAndSD formats the mean and the sample standard deviation.
func meanAndSD(values []float64) string {
	return formatCell("%.1f", mean(values)) + " ± " + formatCell("%.1f", stat.StdDev(values, nil))
}

// median returns the upper of the middle two if the count is even.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
