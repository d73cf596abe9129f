// Package spell escapes the parts of users' text that cannot be stored or shown as they are.
package spell

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Out writes invalid UTF-8 bytes, and characters of the given classes, as Go escapes such as \xff. Replacing
// invalid bytes with U+FFFD, as JSON and NumPy do, could merge two names.
func Out(text string, classes ...*unicode.RangeTable) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if r == utf8.RuneError && size == 1 || unicode.In(r, classes...) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		safe.WriteString(char)
		text = text[size:]
	}
	return safe.String()
}
