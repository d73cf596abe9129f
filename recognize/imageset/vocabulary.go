package imageset

import (
	"regexp"
	"strings"
	"sync"
)

// separators stand between the words of a name.
const separators = " _-.,()[]#+"

const (
	year = `(19|20)\d\d`
	date = year + `([-_. ]?(0[1-9]|1[0-2])[-_. ]?[0-3]\d|[-_. ]\d\d)?`
)

// The patterns are compiled on first use, since most runs need none of them.
var (
	// isDate matches 2019, 2019-03, 20190301 and "2019-03-01 wedding".
	isDate = matcher(`^` + date + `([-_ ]\D.*)?$`)

	// isOccasionWord matches folders that divide images by something other than person.
	isOccasionWord = matcher(`(?i)^(train(ing)?|test(ing)?|val(id|idation)?|gallery|probes?|` +
		`session|day|take|visit|video|clip|cam(era)?|images?|imgs?|photos?|pictures?|pics|` +
		`old|new|raw|originals?|crops?|cropped|aligned|indoors?|outdoors?|front(al)?|profile|left|right)[-_ ]?\d*$`)

	// isRole matches words after which a number counts people, not shots.
	isRole = matcher(`(?i)^(person|subject|subj|user|id|participant|student|employee|patient)$`)

	// isAnonymous matches the names that cameras and programs give to files.
	isAnonymous = matcher(`(?i)^((img|image|dsc[nf]?|pxl|photo|pic|picture|frame|scan|screenshot|whatsapp image)[-_ (]*\d|` +
		year + `[-_]?[01]\d[-_]?[0-3]\d[-_ T]\d\d[-_.:]?\d\d|[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4})`)

	// shotWords end a file's name to describe the shot. They are in lower case,
	// so that they are not taken from surnames.
	shotWords = lazyRegexp(`([-_. ]+(happy|sad|angry|smile|smiling|neutral|normal|sleepy|surprised|wink|(no|sun)?glasses|` +
		`(left|right|center|centre)(light)?|front(al)?|side|profile|crop(ped)?|old|new|train|test|[cC]opy))+$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func matcher(pattern string) func(string) bool {
	compiled := lazyRegexp(pattern)
	return func(text string) bool { return compiled().MatchString(text) }
}

// words splits a name so that case and the choice of separator do not matter.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// spelling is the same for two ways of writing one name.
func spelling(name string) string { return strings.Join(words(name), " ") }

func every[T any](items []T, holds func(T) bool) bool {
	for _, item := range items {
		if !holds(item) {
			return false
		}
	}
	return true
}
