package imageset

import (
	"cmp"
	"strings"
)

const digits = "0123456789"

// compareNatural is natural sort order: runs of digits compare as numbers, so 2 is before 10.
// Names that differ only in leading zeros are ordered by their bytes.
func compareNatural(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		if x == "" || y == "" {
			return cmp.Compare(len(x), len(y))
		}
		var order int
		if isDigit(x[0]) && isDigit(y[0]) {
			var m, n string
			m, x = cutNumber(x)
			n, y = cutNumber(y)
			m, n = strings.TrimLeft(m, "0"), strings.TrimLeft(n, "0")
			order = cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n))
		} else {
			order, x, y = cmp.Compare(x[0], y[0]), x[1:], y[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(a, b)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// cutNumber splits text after the digits that it starts with.
func cutNumber(text string) (number, rest string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}
