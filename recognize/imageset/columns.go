package imageset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// sampleRows is how many rows decide a list's delimiter and its column of paths.
const sampleRows = 32

// entry is a parsed row of a list.
type entry struct {
	line         int
	path, person string
}

var (
	personHeading = lazyRegexp(`(?i)^(label|person|name|subject|identity|class)([ _-]?(id|name))?$`)

	// lostLabel matches what a spreadsheet leaves of a long number, a failed formula or a missing value.
	lostLabel = lazyRegexp(`^(\d([.,]\d+)?E\+\d+|#(REF!|VALUE!|NAME\?)|#?N/A|n/a|NaN|NULL)$`)

	wholeNumber = lazyRegexp(`^0*(\d+?)([.,]0+)?$`)
)

// readEntries finds the paths and the people in the rows of a list.
func (s *Set) readEntries(rows []row, score func(cell string) int) ([]entry, error) {
	rows = slices.DeleteFunc(rows, func(r row) bool { // comments
		return len(r.cell(0)) > 1 && r.cell(0)[0] == '#' && !slices.ContainsFunc(r.cells, func(cell string) bool { return score(cell) == existingFile })
	})
	paths := pathColumn(rows, score)
	if paths < 0 {
		return nil, errors.New("it is not a list of images; each line needs an image's path, then a semicolon, comma or tab, then the person")
	}
	start := slices.IndexFunc(rows, func(r row) bool { return score(r.cell(paths)) > 0 })
	above, rows := rows[:start], rows[start:]
	var heading row
	if start > 0 {
		heading = above[start-1]
	}
	people, err := personColumn(heading, rows, paths)
	if err != nil {
		return nil, err
	}
	for _, r := range above {
		if isDataRow(r, rows, paths, people) {
			rows, heading = append([]row{r}, rows...), row{}
		} else if !personHeading().MatchString(r.cell(people)) && r.line == above[0].line {
			s.notef("took the list's first %d line(s) for a heading, such as %.80q", start, strings.Join(r.cells, " "))
		}
	}

	var entries []entry
	for _, r := range rows {
		if !slices.Equal(r.cells, heading.cells) { // concatenated lists repeat the heading
			entries = append(entries, entry{r.line, r.cell(paths), norm.NFC.String(strings.ReplaceAll(r.cell(people), "\u00a0", " "))})
		}
	}
	return entries, checkEntries(entries)
}

// isDataRow reports whether r, whose path is missing and has no image extension, is data and not a heading:
// its label is a number or occurs in another row, or its path has a folder. paths and people are column indices.
func isDataRow(r row, rows []row, paths, people int) bool {
	label := r.cell(people)
	sameLabel := func(other row) bool { return other.cell(people) == label && !slices.Equal(other.cells, r.cells) }
	return label != "" && (wholeNumber().MatchString(label) || strings.ContainsAny(r.cell(paths), `/\`) || slices.ContainsFunc(rows, sameLabel))
}

// pathColumn returns the column that looks most like paths, or -1 if none does.
func pathColumn(rows []row, score func(cell string) int) int {
	column, best, totals := -1, 0, map[int]int{}
	for _, r := range rows[:min(len(rows), sampleRows)] {
		for i, cell := range r.cells {
			if totals[i] += score(cell); totals[i] > best {
				column, best = i, totals[i]
			}
		}
	}
	return column
}

// personColumn returns the one column that a heading such as "label" names, or else the only other column in use.
func personColumn(heading row, rows []row, paths int) (int, error) {
	var named []int
	for i, cell := range heading.cells {
		if i != paths && personHeading().MatchString(cell) {
			named = append(named, i)
		}
	}
	column, width := -1, 0
	if len(named) == 1 {
		column, width = named[0], len(heading.cells)
	}
	for _, r := range rows {
		for i, cell := range r.cells {
			switch {
			case cell == "" || i == paths || i == column || i < width:
			case column < 0:
				column = i
			default:
				return 0, fmt.Errorf(`line %d: %w: %.80q is in a third column; put a name that holds the delimiter in quotes, `+
					`or give every column a heading and call only the people's "person"`, r.line, ErrAmbiguous, cell)
			}
		}
	}
	if column < 0 {
		return 0, fmt.Errorf("line %d: %w: the path needs a semicolon, comma or tab after it, and then the person", rows[0].line, ErrAmbiguous)
	}
	return column, nil
}

func checkEntries(entries []entry) error {
	first := map[string]entry{}
	for _, e := range entries {
		key := looseLabel(e.person)
		other, seen := first[key]
		switch {
		case e.path == "":
			return fmt.Errorf("line %d: there is no path for %.80q", e.line, e.person)
		case e.person == "":
			return fmt.Errorf("line %d: %w: there is no person for %.200q", e.line, ErrAmbiguous, e.path)
		case strings.ContainsFunc(e.person, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }):
			return fmt.Errorf("line %d: %.80q holds a character that is not text; save the list as UTF-8", e.line, e.person)
		case lostLabel().MatchString(e.person):
			return fmt.Errorf("line %d: %w: %q stands for a label that was lost; format the column as text and fill it in", e.line, ErrAmbiguous, e.person)
		case !seen:
			first[key] = e
		case other.person != e.person:
			return fmt.Errorf("line %d: %w: %.80q could be %.80q of line %d; spell them the same, or further apart",
				e.line, ErrAmbiguous, e.person, other.person, other.line)
		}
	}
	return nil
}

// looseLabel normalises a label, so that those which a reader or OpenCV's atoi could confuse are equal.
func looseLabel(label string) string {
	label = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(label)), "’", "'")
	return wholeNumber().ReplaceAllString(strings.Join(strings.Fields(label), " "), "$1")
}
