package imageset

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Scores for how much a cell looks like a path. Any other cell scores 0.
const (
	imageName    = 1
	existingFile = 2
)

// readList fills s.Files from a list of paths and people.
func (s *Set) readList(list string, exclude patterns) error {
	text, err := s.readText(list)
	if err != nil {
		return err
	}
	if err := s.addListed(text, filepath.Dir(list), exclude); err != nil {
		return fmt.Errorf("%s: %w", list, err)
	}
	slices.SortFunc(s.Files, func(a, b File) int { return compareNatural(a.Path, b.Path) })
	return nil
}

func (s *Set) addListed(text, dir string, exclude patterns) error {
	score := func(cell string) int {
		if locate(dir, cell) != "" || locate(".", cell) != "" {
			return existingFile
		} else if hasImageExtension(cell) {
			return imageName
		}
		return 0
	}
	rows, err := splitTable(text, score)
	if err != nil {
		return err
	}
	all, err := s.readEntries(rows, score)
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(all, func(e entry) bool {
		return exclude.matchAnyLevel(path.Clean(norm.NFC.String(forwardSlashes(e.path))))
	})
	s.Excluded = len(all) - len(entries)
	if err := s.locateAll(entries, dir); err != nil {
		return err
	}
	return s.addOnce(entries)
}

func forwardSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// locate returns the path of the file that a list names from dir, or "" if there is none. A list from another
// system may differ from the disk in its slashes and its Unicode normal form.
func locate(dir, name string) string {
	slashed := forwardSlashes(name)
	for _, candidate := range slices.Compact([]string{name, slashed, norm.NFC.String(slashed), norm.NFD.String(slashed)}) {
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() {
			return filepath.Clean(candidate)
		}
	}
	return ""
}

// locateAll replaces each path by the file's own. Relative paths all start from the list's folder or, if none
// is found there, all from the working directory.
func (s *Set) locateAll(entries []entry, dir string) error {
	foundIn := func(dir string) int {
		return slices.IndexFunc(entries, func(e entry) bool { return !filepath.IsAbs(forwardSlashes(e.path)) && locate(dir, e.path) != "" })
	}
	firstInDir := foundIn(dir)
	if firstInDir < 0 && foundIn(".") >= 0 {
		dir = "."
		s.notef("took the list's paths from the working directory, since none is in the list's folder")
	}
	var missing []entry
	for i, e := range entries {
		if entries[i].path = locate(dir, e.path); entries[i].path != "" {
			continue
		} else if firstInDir >= 0 && locate(".", e.path) != "" {
			return fmt.Errorf("line %d: %w: %.200q starts from the working directory, and the path on line %d from the list's folder",
				e.line, ErrAmbiguous, e.path, entries[firstInDir].line)
		}
		missing = append(missing, e)
	}
	if missing != nil {
		return missingFiles{missing, len(entries), dir}
	}
	return nil
}

// missingFiles is the error for the entries whose files are not there.
type missingFiles struct {
	entries []entry
	total   int
	dir     string
}

func (missingFiles) Unwrap() error { return fs.ErrNotExist }

func (m missingFiles) Error() string {
	const shown = 20
	text := fmt.Appendf(nil, "%d of the %d files listed cannot be found (relative paths start from %q):", len(m.entries), m.total, m.dir)
	for _, e := range m.entries[:min(len(m.entries), shown)] {
		text = fmt.Appendf(text, "\n  line %d: %.200q", e.line, e.path)
	}
	if len(m.entries) > shown {
		text = fmt.Appendf(text, "\n  and %d more", len(m.entries)-shown)
	}
	return string(text)
}

// addOnce adds each file once, however many paths lead to it.
func (s *Set) addOnce(entries []entry) error {
	first := make(map[string]entry, len(entries))
	for _, e := range entries {
		resolved, err := resolve(e.path)
		if err != nil {
			return err
		}
		if other, seen := first[resolved]; !seen {
			first[resolved] = e
			s.add(e.person, e.path)
		} else if other.person != e.person {
			return fmt.Errorf("line %d: %w: %q is %.80q here and %.80q on line %d", e.line, ErrAmbiguous, e.path, e.person, other.person, other.line)
		}
	}
	if repeats := len(entries) - len(first); repeats > 0 {
		s.notef("passed over %d line(s) of the list that repeat an earlier file", repeats)
	}
	return nil
}
