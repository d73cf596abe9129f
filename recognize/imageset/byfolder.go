package imageset

import (
	"slices"
	"strings"
)

// label fills s.Files from a tree that holds at least one image.
func (s *Set) label(top *folder) error {
	// With no folder above to be the person, 2001/ and 2002/ are people's numbers.
	numbered := every(top.folders, func(f *folder) bool { return f.isLeaf() && isDate(f.name) })
	if !numbered {
		if example := top.lookThroughOccasions(); example != "" {
			s.notef("took folders such as %s for occasions, not people", example)
		}
	}
	if top.isLeaf() {
		return s.labelByFileName(top.images)
	}
	if len(top.images) == 0 && len(top.folders) == 1 {
		if only := top.folders[0]; only.isWrapper() {
			s.notef("looked for the people inside %s", only.path)
			return s.label(only)
		}
	}
	if len(top.images) > 0 && 2*len(top.images) >= len(top.allImages()) {
		return ambiguousf("%s has as many images of its own (%s) as in its folders (%s); exclude or move one kind",
			top.path, top.images[0], top.folders[0].path)
	}
	people, err := s.findPeople(top)
	if err != nil {
		return err
	}
	return s.labelByFolder(people)
}

func (s *Set) labelByFolder(people []*folder) error {
	byName := map[string]*folder{}
	for _, person := range people {
		if twin, taken := byName[person.name]; taken {
			return ambiguousf("%s and %s could be one person, two people, or albums of the folders above them; "+
				"put each person's images in one folder with a name of its own", twin.path, person.path)
		}
		byName[person.name] = person
		s.add(person.name, person.allImages()...)
	}
	return nil
}

// findPeople returns the people's folders beneath a folder that is no person.
func (s *Set) findPeople(group *folder) ([]*folder, error) {
	if len(group.images) > 0 {
		s.notef("passed over %d image(s) outside the people's folders, such as %s", len(group.images), group.images[0])
	}
	var people []*folder
	for _, f := range group.folders {
		person, err := s.isPerson(f, group.folders)
		if err != nil {
			return nil, err
		}
		found := []*folder{f}
		if !person {
			if found, err = s.findPeople(f); err != nil {
				return nil, err
			}
		}
		people = append(people, found...)
	}
	return people, nil
}

// isPerson tells a person's folder from a group of people, by the strongest
// evidence that there is.
func (s *Set) isPerson(f *folder, siblings []*folder) (bool, error) {
	besidePeople := func() bool { return slices.ContainsFunc(siblings, (*folder).holdsOwnImages) }
	switch {
	case f.isLeaf():
		return true, nil
	case f.holdsNamedPeople():
		return false, nil
	case f.namesItsImages():
		return true, nil
	case f.holdsOwnImages(), f.holdsDatedAlbum(), len(f.folders) == 1 && f.folders[0].isLeaf() && besidePeople():
		s.notef("took everything in %s for one person", f.path)
		return true, nil
	case f.continuesSeries(siblings), len(f.images) == 0 && !besidePeople():
		s.notef("took the folders in %s for different people", f.path)
		return false, nil
	}
	return false, ambiguousf("%s could be one person with albums or a group of people; "+
		"move its images up if it is a person, or its folders if it is a group", f.path)
}

func (f *folder) isLeaf() bool { return len(f.folders) == 0 }

// holdsOwnImages is false of the odd logo among many folders.
func (f *folder) holdsOwnImages() bool { return len(f.images) >= len(f.folders) }

// namesItsImages reports whether most files beneath f start with f's name, as
// in ann/ann.1.jpg.
func (f *folder) namesItsImages() bool {
	images, name, named := f.allImages(), spelling(f.name), 0
	for _, image := range images {
		rest, ok := strings.CutPrefix(spelling(stem(image)), name)
		if ok && (rest == "" || rest[0] == ' ' || isDigit(rest[0])) {
			named++
		}
	}
	return 2*named > len(images)
}

// holdsNamedPeople reports whether most of f's images are in folders that name them.
func (f *folder) holdsNamedPeople() bool {
	named := 0
	for _, sub := range f.folders {
		if !isDate(sub.name) && (sub.namesItsImages() || sub.holdsNamedPeople()) {
			named += len(sub.allImages())
		}
	}
	return 2*named > len(f.allImages())
}

// holdsDatedAlbum is true of ann/{2019,wedding}, but not of staff/{1899,1900}.
func (f *folder) holdsDatedAlbum() bool {
	return slices.ContainsFunc(f.folders, func(sub *folder) bool { return isDate(sub.name) }) &&
		every(f.folders, func(sub *folder) bool { return isDate(sub.name) || !isDigit(sub.name[0]) })
}

// continuesSeries is true of more/{s3,s4} beside s1.
func (f *folder) continuesSeries(siblings []*folder) bool {
	series := func(f *folder) string { return strings.TrimRight(f.name, digits) }
	return slices.ContainsFunc(siblings, func(sibling *folder) bool {
		return sibling.isLeaf() && series(sibling) != "" &&
			every(f.folders, func(sub *folder) bool { return series(sub) == series(sibling) })
	})
}

// isWrapper reports whether a lone folder holds a whole set, as an unpacked
// archive does, and not one person.
func (f *folder) isWrapper() bool {
	if f.namesItsImages() {
		return false
	}
	if !f.isLeaf() {
		return !f.holdsOwnImages() && !f.holdsDatedAlbum()
	}
	var flat Set
	if flat.labelByFileName(f.images) != nil {
		return false
	}
	people := len(peopleIn(flat.Files))
	return 1 < people && 2*people <= len(f.images)
}

// lookThroughOccasions dissolves the sub-folders of any folder whose sub-folders
// are all dates or occasions. It returns the path of one, if there were any.
func (f *folder) lookThroughOccasions() (example string) {
	for !f.isLeaf() && every(f.folders, (*folder).isOccasion) {
		occasions := f.folders
		f.folders, example = nil, occasions[0].path
		for _, occasion := range occasions {
			f.absorb(occasion)
		}
	}
	for _, sub := range f.folders {
		if found := sub.lookThroughOccasions(); example == "" {
			example = found
		}
	}
	return example
}

func (f *folder) isOccasion() bool { return isDate(f.name) || isOccasionWord(f.name) }

// absorb takes over the contents of other, joining folders of the same name.
func (f *folder) absorb(other *folder) {
	f.images = append(f.images, other.images...)
	byName := make(map[string]*folder, len(f.folders))
	for _, sub := range f.folders {
		byName[sub.name] = sub
	}
	for _, sub := range other.folders {
		if twin := byName[sub.name]; twin != nil {
			twin.absorb(sub)
		} else {
			f.folders = append(f.folders, sub)
		}
	}
}
