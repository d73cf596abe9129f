package markdown

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLiteralEscapesMarkup(t *testing.T) {
	assert.Equal(t, "`<b>[a](b)`", Literal("<b>[a](b)"))
	assert.Equal(t, "``` `a``b ```", Literal("`a``b"))
	assert.Equal(t, "`a\uFFFD\uFFFD# b`", Literal("a\n\n# b"))
}

func TestTable(t *testing.T) {
	var page Page
	page.Table([][]string{{"a", "b"}, {"1%", "2"}})
	assert.Equal(t, "| a | b |\n| --- | --- |\n| 1% | 2 |\n\n", page.String())
}
