package recognize

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/files/spell"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

// Face is an image that is read when it is needed, and whom it shows, if that is known.
type Face struct {
	// Person is a name in any script. Names are compared in Unicode NFC.
	Person string
	// Path is the image's file, and its name in errors.
	Path string
	// Open, if set, supplies the image in place of the file. It may be called from any goroutine.
	// A panic in it reaches the goroutine that called this package.
	Open func() (*imageset.Image, error)
	// Eyes, if set, is where the face is, as another detector found it. The face is then aligned by them, and none is
	// looked for. It is for models of photographs.
	Eyes *detect.Eyes
	// Vector, if set, is the face's features from elsewhere, such as a neural network's embedding, and no image is
	// read. A model takes either images or vectors of one length.
	Vector []float32
}

// Extractor computes features of your own from an image, in place of a recipe's. It gets the image as it was
// read, returns the same number of values each time, and may be called from several goroutines at once.
type Extractor func(*imageset.Image) ([]float32, error)

// InMemory returns the face for an image that is already decoded.
func InMemory(person string, image *imageset.Image) Face {
	return Face{Person: person, Open: func() (*imageset.Image, error) { return image, nil }}
}

// Files returns the faces of a set from [imageset.Scan] or [imageset.List].
func Files(set *imageset.Set) []Face {
	faces := make([]Face, len(set.Files))
	for i, file := range set.Files {
		faces[i] = Face{Person: file.Person, Path: file.Path}
	}
	return faces
}

// Folder returns the faces under dir, or in a list of paths and names, labelled as [imageset.Scan] labels them.
// Call that directly to learn what was passed over.
func Folder(dir string, exclude ...string) ([]Face, error) {
	set, err := imageset.Scan(dir, exclude...)
	if err != nil {
		return nil, err
	}
	return Files(set), nil
}

// canonical returns a name in Unicode NFC, with any bytes that are not UTF-8 escaped.
func canonical(name string) string { return norm.NFC.String(spell.Out(name)) }

// numberPeople returns each face's person as an index into people, which it extends with the new names.
func numberPeople(faces []Face, people []string) (owners []int, all []string, err error) {
	index := make(map[string]int, len(people))
	for i, name := range people {
		index[name] = i
	}
	all, owners = append(all, people...), make([]int, len(faces))
	for i, face := range faces {
		name := canonical(face.Person)
		if strings.TrimSpace(name) == "" {
			return nil, nil, fault.New(fault.ErrClasses, "%s has no person's name", face.label(i))
		}
		if _, known := index[name]; !known {
			index[name], all = len(all), append(all, name)
		}
		owners[i] = index[name]
	}
	return owners, all, nil
}

// label names the i-th face in messages.
func (f Face) label(i int) string {
	if f.Path == "" {
		return fmt.Sprintf("image %d", i)
	}
	return f.Path
}
