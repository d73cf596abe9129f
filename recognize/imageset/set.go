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
	// Notes should be shown to the user. Each reports an image or link that
	// was skipped, or a guess about the layout that could be wrong.
	Notes []string
}

// Scan finds the images in a folder or a list, and the person in each. People
// come in natural order (2 before 10), and each person's files come together in
// natural order. It is an error to find no image.
//
// A list is a text file with an image's path and its person on each line, as
// OpenCV's "path;label", or a CSV file from a spreadsheet. Relative paths start
// from the list's folder. Files that are missing are reported together, by an
// error that wraps [io/fs.ErrNotExist].
//
// In a folder, the person is the sub-folder that holds the image. Folders that
// group people (female/ann/ann.1.jpg) are searched, and a level named for a date
// or an occasion (ann/2019/1.jpg, train/ann/1.jpg) is ignored. With no
// sub-folders, the person is the start of the file's name: ann_1.jpg, s1_3.pgm,
// subject01.happy. A layout that could be misread gives [ErrAmbiguous].
//
// A file in a folder is an image if its extension or its first bytes say so;
// none is decoded. Hidden files and folders are skipped. Symbolic links are
// followed, and each folder is read once. Each exclude is a [path.Match] pattern
// for the name of a file or folder, or for its relative path.
func Scan(source string, exclude ...string) (*Set, error) {
	globs, err := parsePatterns(exclude)
	if err != nil {
		return nil, err
	}
	set := new(Set)
	read := set.readFolder
	if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
		read = set.readList
	}
	if err := read(source, globs); err != nil {
		return nil, err
	}
	if len(set.Files) == 0 {
		return nil, fmt.Errorf("no images in %s (%d other files, %d excluded)", source, set.Skipped, set.Excluded)
	}
	slices.SortStableFunc(set.Files, func(a, b File) int { return compareNatural(a.Person, b.Person) })
	return set, nil
}

func (s *Set) readFolder(dir string, exclude patterns) error {
	top, err := s.walk(dir, exclude)
	if err != nil || len(top.images)+len(top.folders) == 0 {
		return err
	}
	return s.label(top)
}

// List finds images without labelling them, in the order of paths. A folder is
// searched to any depth, as by [Scan]. Any other path is listed as it is, even
// if it is missing or no image, so that the caller can report the error from [Open]
// and go on to the rest. If the only path is an archive, a MATLAB file or
// the like, the error is [ErrNotImage] with advice.
func List(paths []string, exclude ...string) (*Set, error) {
	globs, err := parsePatterns(exclude)
	if err != nil {
		return nil, err
	}
	if len(paths) == 1 {
		if err := refuseContainer(paths[0]); err != nil {
			return nil, err
		}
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

// ambiguousf is the error for a folder's layout.
func ambiguousf(format string, args ...any) error {
	return fmt.Errorf("%w: %s; use one folder per person, or a list file with a path;person on each line", ErrAmbiguous, fmt.Sprintf(format, args...))
}
