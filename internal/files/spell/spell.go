// Package spell writes out the parts of users' text that cannot be stored or shown as they are.
package spell

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Out escapes the bytes that are not UTF-8, and the characters of the given classes. Replacing stray
// bytes instead, as JSON and NumPy do, could merge two names.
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
