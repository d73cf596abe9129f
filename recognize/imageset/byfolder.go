package imageset

import (
	"cmp"
	"slices"
	"strings"
)

// label fills s.Files from a tree that holds at least one image.
func (s *Set) label(top *folder) error {
	// At the top level, leaf folders such as 2001/ and 2002/ are people's IDs, not years.
	if !every(top.folders, func(f *folder) bool { return f.isLeaf() && date().MatchString(f.name) }) {
		if example := top.flattenOccasions(); example != "" {
			s.notef("took folders such as %s for occasions, not people", example)
		}
	}
	switch {
	case top.isLeaf():
		return s.labelByFileName(top.images)
	case len(top.images) == 0 && len(top.folders) == 1 && top.folders[0].isWrapper():
		s.notef("looked for the people inside %s", top.folders[0].path)
		return s.label(top.folders[0])
	case 2*len(top.images) >= len(top.allImages()):
		return ambiguousf("%s has as many images of its own (%s) as in its folders (%s)", top.path, top.images[0], top.folders[0].path)
	}
	return s.labelGroup(top, map[string]*folder{})
}

// labelGroup finds the people beneath a folder that is not itself a person. people holds those found so far.
func (s *Set) labelGroup(group *folder, people map[string]*folder) error {
	if len(group.images) > 0 {
		s.notef("passed over %d image(s) outside the people's folders, such as %s", len(group.images), group.images[0])
	}
	for _, f := range group.folders {
		switch {
		case f.isPerson():
			if twin := people[f.name]; twin != nil {
				return ambiguousf("%s and %s could be one person, two people, or albums of the folders above them", twin.path, f.path)
			} else if !f.isLeaf() {
				s.notef("took everything in %s for one person", f.path)
			}
			people[f.name] = f
			s.add(f.name, f.allImages()...)
			continue
		case f.holdsNamedPeople():
		case f.isLikelyGroup(group.folders):
			s.notef("took the folders in %s for different people", f.path)
		default:
			return ambiguousf("%s could be one person with albums or a group of people", f.path)
		}
		if err := s.labelGroup(f, people); err != nil {
			return err
		}
	}
	return nil
}

// isPerson reports whether everything beneath f shows one person.
func (f *folder) isPerson() bool {
	return f.isLeaf() || !f.holdsNamedPeople() && (f.namesItsImages() || f.holdsOwnImages())
}

// isLikelyGroup reports whether f's sub-folders are people, judging by f's siblings. They are if they continue
// a sibling's numbering (more/s2 beside s1), or if no sibling is a person (staff/ann beside students/bob).
func (f *folder) isLikelyGroup(siblings []*folder) bool {
	if len(f.images) > 0 || slices.ContainsFunc(f.folders, (*folder).isOccasion) {
		return false
	}
	prefix := func(f *folder) string { return strings.TrimRight(f.name, digits) }
	continuesNumbering := func(sibling *folder) bool {
		return prefix(sibling) != "" && every(f.folders, func(sub *folder) bool { return prefix(sub) == prefix(sibling) })
	}
	return slices.ContainsFunc(siblings, continuesNumbering) || !slices.ContainsFunc(siblings, (*folder).holdsOwnImages)
}

// holdsOwnImages reports whether f has at least as many images as sub-folders, so that a stray logo does not count.
func (f *folder) holdsOwnImages() bool { return len(f.images) >= len(f.folders) }

// namesItsImages reports whether most files beneath f start with f's name, as in ann/ann.1.jpg.
func (f *folder) namesItsImages() bool {
	images, name, named := f.allImages(), nameKey(f.name), 0
	for _, image := range images {
		if rest, ok := strings.CutPrefix(nameKey(stem(image))+" ", name); ok && (rest[0] == ' ' || isDigit(rest[0])) {
			named++
		}
	}
	return 2*named > len(images)
}

// holdsNamedPeople reports whether most of f's images are in folders that name them.
func (f *folder) holdsNamedPeople() bool {
	named := 0
	for _, sub := range f.folders {
		if !date().MatchString(sub.name) && (sub.namesItsImages() || sub.holdsNamedPeople()) {
			named += len(sub.allImages())
		}
	}
	return 2*named > len(f.allImages())
}

// isWrapper reports whether a lone folder holds a whole set, as an unpacked archive does, and not one person.
func (f *folder) isWrapper() bool {
	if !f.isLeaf() {
		return !f.namesItsImages() && !f.holdsOwnImages() && !slices.ContainsFunc(f.folders, func(sub *folder) bool { return date().MatchString(sub.name) })
	}
	var flat Set
	if f.namesItsImages() || flat.labelByFileName(f.images) != nil {
		return false
	}
	people := map[string]bool{}
	for _, file := range flat.Files {
		people[file.Person] = true
	}
	return 1 < len(people) && 2*len(people) <= len(f.images)
}

// flattenOccasions merges sub-folders into their parent wherever they are all named for dates or
// occasions (2019, train, session2). It returns the path of one, if there were any.
func (f *folder) flattenOccasions() (example string) {
	for !f.isLeaf() && every(f.folders, (*folder).isOccasion) {
		occasions := f.folders
		f.folders, example = nil, occasions[0].path
		for _, occasion := range occasions {
			f.absorb(occasion)
		}
	}
	for _, sub := range f.folders {
		example = cmp.Or(example, sub.flattenOccasions())
	}
	return example
}

func (f *folder) isOccasion() bool {
	return date().MatchString(f.name) || occasion().MatchString(f.name)
}
