// Package markdown builds the pages that the experiments write.
package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Page is a document being built. Its methods take Markdown; text from a user goes through [Literal] first.
type Page struct{ bytes.Buffer }

// Printf adds a paragraph or a heading.
func (p *Page) Printf(format string, args ...any) {
	fmt.Fprintf(&p.Buffer, format+"\n\n", args...)
}

// Table adds a table whose first row is its header.
func (p *Page) Table(rows [][]string) {
	var lines []string
	for _, row := range slices.Insert(slices.Clone(rows), 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	p.Printf("%s", strings.Join(lines, "\n"))
}

// Image returns the markup that shows a file beside the page.
func Image(description, file string) string { return "![" + description + "](" + file + ")" }

// Literal returns a code span that shows text as it is, outside a table. Nothing inside one becomes
// markup or a link.
func Literal(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
