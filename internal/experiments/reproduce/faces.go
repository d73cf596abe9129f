package reproduce

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/facekern/facekern/internal/experiments/markdown"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/imageset"
)

// faces is the part of a set that the experiments use. No two of its images are the same.
type faces struct {
	*protocol
	names []string
	// members lists the images of each person.
	members [][]int
	// pixels holds the images in each frame that a paper uses.
	pixels map[imageset.Frame][]float64
	// seen maps the digest of each image to the first file that had it.
	seen               map[[32]byte]string
	copies, unreadable []string
}

func (f *faces) images(frame imageset.Frame) *kernels.Stack {
	return kernels.NewStack(len(f.seen), frame.Rows, frame.Cols, f.pixels[frame])
}

// load reads a set and describes it in the report. An absent set is nil.
func (r *run) load(p *protocol, dir string) (*faces, error) {
	if dir == "" {
		r.Printf("**%s** is absent.", p.name)
		return nil, nil
	}
	found, err := imageset.Scan(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	set, people := &faces{protocol: p, pixels: map[imageset.Frame][]float64{}, seen: map[[32]byte]string{}}, p.choose(found.Files)
	if err := r.stage("Reading "+p.name, len(people), 1, func(i int) error { return set.addPerson(people[i]) }); err != nil {
		return nil, err
	}
	r.Printf("%s", strings.TrimSpace(fmt.Sprintf("**%s** (%s): %d images of %d people, from the %d images in %s. The papers take %d each of %d people. %s",
		p.name, p.credit, len(set.seen), len(set.names), len(found.Files), markdown.Literal(dir), p.shots, p.people, p.caveat)))
	r.list("Left out as copies, so that no picture is both trained and tested on", set.copies)
	r.list("Left out as unreadable", set.unreadable)
	r.list("Noted while reading the folder", found.Notes)
	return set, nil
}

// choose returns the files of as many people as the papers use: the first who have enough images, and
// after them those who have most.
func (p *protocol) choose(files []imageset.File) (people [][]imageset.File) {
	for _, file := range files {
		if p.unwanted != nil && p.unwanted(filepath.Base(file.Path)) {
			continue
		}
		if len(people) == 0 || people[len(people)-1][0].Person != file.Person {
			people = append(people, nil)
		}
		people[len(people)-1] = append(people[len(people)-1], file)
	}
	slices.SortStableFunc(people, func(a, b []imageset.File) int { return min(len(b), p.shots) - min(len(a), p.shots) })
	return people[:min(len(people), p.people)]
}

// addPerson reads up to shots of one person's files, and skips copies and unreadable ones.
func (f *faces) addPerson(files []imageset.File) error {
	var own []int
	for _, file := range files {
		if len(own) == f.shots {
			break
		}
		image, err := imageset.Open(file.Path)
		if err != nil {
			f.unreadable = append(f.unreadable, err.Error())
			continue
		}
		digest, name := image.Digest(), filepath.Join(filepath.Base(filepath.Dir(file.Path)), filepath.Base(file.Path))
		if original, ok := f.seen[digest]; ok {
			f.copies = append(f.copies, name+" = "+original)
			continue
		}
		own, f.seen[digest] = append(own, len(f.seen)), name
		for _, frame := range []imageset.Frame{f.frame, thumbnail} {
			if frame.Rows == 0 {
				continue
			}
			fitted := make([]float64, frame.Rows*frame.Cols)
			if err := frame.Fit(fitted, image); err != nil {
				return fmt.Errorf("%s: %w", file.Path, err)
			}
			f.pixels[frame] = append(f.pixels[frame], fitted...)
		}
	}
	if own != nil {
		f.names, f.members = append(f.names, files[0].Person), append(f.members, own)
	}
	return nil
}
