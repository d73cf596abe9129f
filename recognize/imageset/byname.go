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
	bare               string // the text without separators around it or a description of the shot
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

// hasSeparatedNumber reports whether there is a number and a separator before it, as in ann_1 and not in s1.
func (n fileName) hasSeparatedNumber() bool {
	return n.number != "" && n.text != strings.TrimRight(n.text, separators)
}

// labelByFileName fills s.Files from a flat folder, taking the person from the start of each file name.
func (s *Set) labelByFileName(paths []string) error {
	families := map[string][]fileName{} // files with the same text before the number
	for _, path := range paths {
		whole := stem(path)
		n, at := fileName{path: path}, strings.IndexAny(whole+"0", digits)
		n.text = whole[:at]
		n.number, n.rest = cutNumber(whole[at:])
		n.bare = shotWords().ReplaceAllString(strings.Trim(n.text, separators), "")
		key := nameKey(n.bare)
		if anonymous().MatchString(whole) || key+n.number == "" {
			return ambiguousf("the name of %s does not say whom it shows", path)
		}
		families[key] = append(families[key], n)
	}
	firstSpelling := map[string]string{}
	keys := slices.Sorted(maps.Keys(families))
	for i, key := range keys {
		if i > 0 && couldBeOnePerson(families[keys[i-1]][0], families[key][0], len(keys) == len(paths)) {
			return ambiguousf("%s and %s could show one person or two", families[keys[i-1]][0].path, families[key][0].path)
		}
		numberIsPerson, err := numberIdentifiesPerson(families[key], len(families) == 1)
		if err != nil {
			return err
		}
		for _, n := range families[key] {
			person := n.bare
			if numberIsPerson {
				person = strings.Trim(n.text+n.number, separators)
			}
			firstSpelling[nameKey(person)] = cmp.Or(firstSpelling[nameKey(person)], person)
			s.add(firstSpelling[nameKey(person)], n.path)
		}
	}
	s.notef("read %d name(s) from %d file name(s), such as %q from %s", len(firstSpelling), len(paths), s.Files[0].Person, filepath.Base(s.Files[0].Path))
	return nil
}

// couldBeOnePerson reports whether two names have the same first word, as ann_beach and ann_work do, and no number
// marks where each ends, as in Ann_Lee_1 and Ann_Ray_1. If every file has a different name (namePerFile), the
// numbers count as such a mark only when they are equal.
func couldBeOnePerson(a, b fileName, namePerFile bool) bool {
	x, y := words(a.bare), words(b.bare)
	ended := b.hasSeparatedNumber() && (len(x) == 1 || a.hasSeparatedNumber() && (!namePerFile || a.number == b.number))
	return len(x) > 0 && x[0] == y[0] && !ended
}

// numberIdentifiesPerson reports whether the first number in names with the same text identifies
// the person (s1_3, s2_3) and not the shot (ann_1, ann_2). onlyFamily says that no file has any other text.
func numberIdentifiesPerson(family []fileName, onlyFamily bool) (bool, error) {
	stems, numbers := map[string]bool{}, map[string]bool{}
	// Of every numbered name: no separator comes before the number, it is a date, and another number follows.
	first, joined, dated, numbersFollow := family[0], true, true, true
	for _, n := range slices.Backward(family) {
		if n.number != "" {
			first, numbers[n.number], stems[n.number+n.rest] = n, true, true
			joined, dated = joined && !n.hasSeparatedNumber(), dated && date().MatchString(n.number)
			numbersFollow = numbersFollow && strings.ContainsAny(n.rest, digits)
		}
	}
	// shotsFollow: some number occurs with several endings, which must then be the shots.
	shotsFollow, oneWord := len(stems) > len(numbers), len(words(first.bare)) == 1
	switch {
	case first.bare == "" && !shotsFollow && !numbersFollow:
		return false, ambiguousf("the name of %s does not say whom it shows", first.path)
	case first.bare == "", role().MatchString(first.bare):
		return true, nil
	case dated:
		return false, nil
	case joined && oneWord && (onlyFamily || shotsFollow || numbersFollow && len(first.bare) == 1):
		return true, nil
	case joined && !shotsFollow && !numbersFollow, !joined && (!shotsFollow || len(numbers) == 1):
		return false, nil
	case !joined && (onlyFamily || len(first.bare) == 1):
		return true, nil
	}
	return false, ambiguousf("%s could show %q or %q", first.path, first.bare, first.text+first.number)
}
