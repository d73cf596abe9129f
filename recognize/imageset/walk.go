package imageset

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// walker reads one tree, and counts in set what it leaves out.
type walker struct {
	set     *Set
	exclude patterns
	seen    map[string]bool // by resolved path
	// links is the queue of linked folders. They are read after the real ones, so that
	// a folder which can be reached both ways keeps its own name.
	links []*folder
}

func (s *Set) walk(dir string, exclude patterns) (*folder, error) {
	top := &folder{path: dir}
	w := walker{set: s, exclude: exclude, seen: map[string]bool{}, links: []*folder{top}}
	for i := 0; i < len(w.links); i++ {
		resolved, err := resolve(w.links[i].path)
		if err != nil {
			return nil, err
		}
		if err := w.read(w.links[i], resolved); err != nil {
			return nil, err
		}
		// A link to a folder above the top is a loop too.
		for above := filepath.Dir(resolved); i == 0 && !w.seen[above]; above = filepath.Dir(above) {
			w.seen[above] = true
		}
	}
	top.prune()
	return top, nil
}

func resolve(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (w *walker) read(f *folder, resolved string) error {
	if w.seen[resolved] {
		w.set.notef("passed over %s, which leads to a folder that is already covered", f.path)
		return nil
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return compareNatural(norm.NFC.String(a.Name()), norm.NFC.String(b.Name()))
	})
	for _, entry := range entries {
		if err := w.add(f, resolved, entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) add(f *folder, resolved string, entry fs.DirEntry) error {
	name, full := norm.NFC.String(entry.Name()), filepath.Join(f.path, entry.Name())
	relative := path.Join(f.relative, name)
	switch {
	case isHiddenOrSystem(name):
		if !entry.IsDir() {
			w.set.Skipped++
		}
		return nil
	case w.exclude.match(relative):
		w.set.Excluded++
		return nil
	}
	switch kind := w.kind(full, entry); {
	case kind.IsDir():
		sub := &folder{name: name, path: full, relative: relative}
		f.folders = append(f.folders, sub)
		if entry.IsDir() {
			return w.read(sub, filepath.Join(resolved, entry.Name()))
		}
		w.links = append(w.links, sub)
	case kind.IsRegular() && (hasImageExtension(name) || startsLikeImage(full)):
		f.images = append(f.images, full)
	default:
		w.set.Skipped++
	}
	return nil
}

// kind returns the type of an entry, or of what it links to.
func (w *walker) kind(full string, entry fs.DirEntry) fs.FileMode {
	// Windows reports junctions and cloud placeholders as irregular.
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return entry.Type()
	}
	info, err := os.Stat(full)
	switch {
	case err == nil:
		return info.Mode().Type() &^ fs.ModeIrregular
	case hasImageExtension(full):
		return 0 // a broken link named like an image, which Open will report
	}
	w.set.notef("passed over %s, a link that leads nowhere", full)
	return fs.ModeSymlink
}

func isHiddenOrSystem(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}, name)
}

// startsLikeImage is also true of a file that cannot be read, so that Open
// reports it and no image is skipped silently.
func startsLikeImage(path string) bool {
	head, err := headOf(path)
	return err != nil || sniff(head) != nil
}
