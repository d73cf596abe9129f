package main

import (
	"fmt"
	"unicode"

	"github.com/facekern/facekern/internal/files/spell"
)

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// printable spells out whatever in a name or a path could steer a terminal or break a line.
func printable(text string) string {
	return spell.Out(text, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
