package imageset

import (
	"fmt"
	"os"
	"slices"
)

// File is an image on disk.
type File struct {
	Path   string
	Person string // in Unicode NFC; empty from List
}

// Set is what [Scan] or [List] found.
type Set struct {
	Files    []File
	Skipped  int // files that are hidden or are not images
	Excluded int // files and folders that matched an exclude pattern
	// Notes should be shown to the user. Each tells of an image or link that
	// was passed over, or of a reading of the layout that could be mistaken.
	Notes []string
}

// Scan finds the images under dir and the person in each. People come in
// natural order (2 before 10), and each person's files come together in
// natural order. It is an error to find no image.
//
// The person is the folder that holds the image. Folders that group people
// (female/ann/1.jpg) are looked into, and those named for a date or an occasion
// (ann/2019/1.jpg, train/ann/1.jpg) are looked through. With no folders, the
// person is the start of the file's name: ann_1.jpg, s1_3.pgm, subject01.happy.
// A layout that reads as well one way as another gives [ErrAmbiguous].
//
// A file is an image if its extension or its first bytes say so; none is
// decoded. Hidden files and folders are passed over. Symbolic links are
// followed, and each folder is read once. Each exclude is a [path.Match]
// pattern for the name of a file or folder, or for its path relative to dir.
func Scan(dir string, exclude ...string) (*Set, error) {
	globs, err := parsePatterns(exclude)
	if err != nil {
		return nil, err
	}
	set := new(Set)
	top, err := set.walk(dir, globs)
	if err != nil {
		return nil, err
	}
	if len(top.images)+len(top.folders) == 0 {
		return nil, fmt.Errorf("no images in %s (%d other files, %d excluded)", dir, set.Skipped, set.Excluded)
	}
	if err := set.label(top); err != nil {
		return nil, err
	}
	slices.SortStableFunc(set.Files, func(a, b File) int { return compareNatural(a.Person, b.Person) })
	return set, nil
}

// List finds images without labelling them, in the order of paths. A folder is
// searched to any depth, as by [Scan]. Any other path is listed as it is, even
// if it is missing or no image, so that the caller can report what [Open] says
// of it and go on to the rest.
func List(paths []string, exclude ...string) (*Set, error) {
	globs, err := parsePatterns(exclude)
	if err != nil {
		return nil, err
	}
	set := new(Set)
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			set.add("", path)
			continue
		}
		top, err := set.walk(path, globs)
		if err != nil {
			return nil, err
		}
		set.add("", top.allImages()...)
	}
	return set, nil
}

func (s *Set) add(person string, paths ...string) {
	for _, path := range paths {
		s.Files = append(s.Files, File{Path: path, Person: person})
	}
}

func (s *Set) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func ambiguousf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrAmbiguous, fmt.Sprintf(format, args...))
}
