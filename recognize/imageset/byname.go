package imageset

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// fileName is the stem of a file's name, cut at its first number.
type fileName struct {
	path               string
	text, number, rest string
}

// stem returns a file's name in NFC without its image extension. Any other
// ending, as in subject01.happy, is part of the name.
func stem(path string) string {
	name := norm.NFC.String(filepath.Base(path))
	if hasImageExtension(name) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

func parseFileName(path string) fileName {
	name := fileName{path: path, text: stem(path)}
	if at := strings.IndexAny(name.text, digits); at >= 0 {
		name.number, name.rest = cutNumber(name.text[at:])
		name.text = name.text[:at]
	}
	return name
}

// bareText is the text without separators around it or a description of the shot.
func (n fileName) bareText() string {
	return shotWords().ReplaceAllString(strings.Trim(n.text, separators), "")
}

// joined reports whether the number follows the text directly, as in s1.
func (n fileName) joined() bool { return n.text == strings.TrimRight(n.text, separators) }

func (s *Set) labelByFileName(paths []string) error {
	families := map[string][]fileName{} // files that share their text
	for _, path := range paths {
		if isAnonymous(stem(path)) {
			return errNamesNobody(path)
		}
		name := parseFileName(path)
		key := spelling(name.bareText())
		families[key] = append(families[key], name)
	}

	for _, key := range slices.Sorted(maps.Keys(families)) {
		numberIsPerson, err := numbersCountPeople(families[key], len(families) == 1)
		if err != nil {
			return err
		}
		firstSpelt := map[string]string{}
		for _, name := range families[key] {
			person := name.bareText()
			if numberIsPerson {
				person = strings.Trim(name.text+name.number, separators)
			}
			if person == "" {
				return errNamesNobody(name.path)
			}
			id := spelling(person)
			firstSpelt[id] = cmp.Or(firstSpelt[id], person)
			s.add(firstSpelt[id], name.path)
		}
	}
	s.noteFileNames()
	return nil
}

func errNamesNobody(path string) error {
	return ambiguousf("the name of %s does not say whom it shows; use a folder per person, or names such as ann_1.jpg", path)
}

// numbersCountPeople reports whether the first number in names that share their
// text tells people apart (s1_3, s2_3) or one person's shots (ann_1, ann_2).
func numbersCountPeople(family []fileName, alone bool) (bool, error) {
	family = slices.DeleteFunc(slices.Clone(family), func(n fileName) bool { return n.number == "" })
	if len(family) == 0 {
		return false, nil
	}
	first := family[0]
	text := first.bareText()
	stems, numbers := map[string]bool{}, map[string]bool{}
	for _, name := range family {
		numbers[name.number], stems[name.number+name.rest] = true, true
	}
	shotsFollow := len(stems) > len(numbers)
	numbersFollow := every(family, func(n fileName) bool { return strings.ContainsAny(n.rest, digits) })
	joined := every(family, fileName.joined)

	switch {
	case text == "":
		// 1.jpg, 2.jpg, … is what one person's folder looks like.
		if first.rest == "" && !shotsFollow && len(strings.TrimLeft(first.number, "0")) <= 1 {
			return false, errNamesNobody(first.path)
		}
		return true, nil
	case isRole(text):
		return true, nil
	case every(family, func(n fileName) bool { return isDate(n.number) }):
		return false, nil
	case joined && (alone || shotsFollow || numbersFollow):
		return true, nil
	case !shotsFollow || len(numbers) == 1:
		return false, nil
	case alone || len(text) == 1:
		return true, nil
	}
	return false, ambiguousf("%s could show %q or %q; use a folder per person", first.path, text, first.text+first.number)
}

// noteFileNames shows how the names were read, since no rule fits every habit.
func (s *Set) noteFileNames() {
	people := peopleIn(s.Files)
	s.notef("read %d name(s) from %d file name(s), such as %q from %s", len(people), len(s.Files), s.Files[0].Person, filepath.Base(s.Files[0].Path))

	byFirstWord := map[string]string{}
	for _, person := range people {
		first, _, _ := strings.Cut(spelling(person), " ")
		if other, shared := byFirstWord[first]; shared {
			s.notef("took names such as %q and %q for different people", other, person)
			return
		}
		byFirstWord[first] = person
	}
}

func peopleIn(files []File) []string {
	people := make([]string, len(files))
	for i, file := range files {
		people[i] = file.Person
	}
	slices.Sort(people)
	return slices.Compact(people)
}
