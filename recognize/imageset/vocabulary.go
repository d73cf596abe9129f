package imageset

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// separators stand between the words of a name.
const separators = " _-.,()[]#+"

const year, monthAndDay = `(19|20)\d\d`, `[-_. ]?(0[1-9]|1[0-2])[-_. ]?[0-3]\d`

var (
	// date matches 2019, 2019-03, 20190301 and "2019-03-01 wedding".
	date = lazyRegexp(`^` + year + `(` + monthAndDay + `|[-_. ]\d\d)?([-_ ]\D.*)?$`)

	// occasion matches folders that divide images by something other than person.
	occasion = lazyRegexp(`(?i)^(train(ing)?|test(ing)?|val(id|idation)?|gallery|probes?|` +
		`session|day|take|visit|video|clip|cam(era)?|images?|imgs?|photos?|pictures?|pics|` +
		`old|new|raw|originals?|crops?|cropped|aligned|indoors?|outdoors?|front(al)?|profile|left|right)[-_ ]?\d*$`)

	// role matches words after which a number identifies a person, not a shot.
	role = lazyRegexp(`(?i)^(person|subject|subj|user|id|participant|student|employee|patient)$`)

	// anonymous matches the names that cameras and programs give to files.
	anonymous = lazyRegexp(`(?i)^((img|image|dsc[nf]?|pxl|photo|pic|picture|frame|scan|screenshot|whatsapp image)[-_ (]*\d|` +
		year + monthAndDay + `(\D|$)|[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4})`)

	// shotWords end a file's name to describe the shot. They are in lower case, unlike surnames.
	shotWords = lazyRegexp(`([-_. ]+(happy|sad|angry|smile|smiling|neutral|normal|sleepy|surprised|wink|(no|sun)?glasses|` +
		`(left|right|center|centre)(light)?|front(al)?|side|profile|crop(ped)?|old|new|train|test|[cC]opy))+$`)
)

// lazyRegexp compiles on first use, since most runs need no pattern.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// words splits a name so that case and the choice of separator do not matter.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// nameKey normalises a name's case and separators, for comparison.
func nameKey(name string) string { return strings.Join(words(name), " ") }

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
