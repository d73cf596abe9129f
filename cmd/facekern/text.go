package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// plain spells out whatever in a name or a path could steer a terminal or break a line.
func plain(text string) string {
	return spellOut(text, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// validUTF8 keeps names apart that JSON and NumPy would merge, by replacing their stray bytes alike.
func validUTF8(text string) string { return spellOut(text) }

// spellOut escapes the bytes that are not UTF-8, and the characters of the given classes.
func spellOut(text string, classes ...*unicode.RangeTable) string {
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
