package imageset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// row is a non-empty line of a list. Its cells have no spaces around them, and the last is not empty.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// readText returns a list as UTF-8 with LF line ends, or advice if the file is something else.
func (s *Set) readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	head, err := readHead(file)
	if err != nil {
		return "", err
	}
	if sniff(head) != nil {
		return "", errNotList(path, "it is one image; name a folder with a folder of images for each person")
	} else if advice := adviceFor(path, head); advice != "" {
		return "", errNotList(path, advice)
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxListBytes+1))
	if err != nil {
		return "", err
	} else if len(data) > MaxListBytes {
		return "", errNotList(path, fmt.Sprintf("it is over the limit of %d MiB for a list", MaxListBytes>>20))
	}
	var withoutBOM transform.Transformer = transform.Nop
	if !utf8.Valid(data) {
		withoutBOM = charmap.Windows1252.NewDecoder()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(withoutBOM), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", errNotList(path, "it is not text; save a list as UTF-8, with a path;person on each line")
	}
	if !utf8.Valid(data) && !magic(0, "\xff\xfe", "\xfe\xff")(data) {
		s.notef("read %s as Windows-1252, since it is not UTF-8", path)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

func errNotList(path, advice string) error {
	return fmt.Errorf("%s is not a folder or a list of images: %s", path, advice)
}

var excelSeparator = lazyRegexp(`(?i)^"?sep=(.)"?[;,\t]*\n`)

// splitTable returns the rows of a list. Unless Excel's sep= line says otherwise, the delimiter is the one
// under which the cells of the first rows score highest.
func splitTable(text string, score func(cell string) int) ([]row, error) {
	delimiters := ";\t,"
	if stated := excelSeparator().FindStringSubmatch(text); stated != nil {
		delimiters, text = stated[1], text[len(stated[0])-1:]
	}
	chosen, best := ';', -1
	for _, delimiter := range delimiters {
		rows, _ := splitRows(text[:min(len(text), 1<<13)], delimiter)
		total := 0
		for _, r := range rows[:min(len(rows), sampleRows)] {
			if len(r.cells) > 1 {
				total = max(total, 1) // a heading alone beats nothing
				for _, cell := range r.cells {
					total += 2 * score(cell)
				}
			}
		}
		if total > best {
			chosen, best = delimiter, total
		}
	}
	return splitRows(text, chosen)
}

func splitRows(text string, delimiter rune) (rows []row, err error) {
	// encoding/csv sees a quote only where it touches the delimiter.
	edge := regexp.QuoteMeta(string(delimiter))
	if strings.Contains(text, `"`) {
		text = regexp.MustCompile(`(?m)(^|`+edge+`) +"`).ReplaceAllString(text, `$1"`)
		text = regexp.MustCompile(`(?m)" +($|`+edge+`)`).ReplaceAllString(text, `"$1`)
	}
	reader := csv.NewReader(strings.NewReader(text + "\n"))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		var r row
		r.line, _ = reader.FieldPos(0)
		for i, cell := range cells {
			if strings.Contains(cell, "\n") {
				return rows, fmt.Errorf("line %d: a quote is not closed on its line", r.line)
			}
			if cells[i] = strings.TrimSpace(cell); strings.Trim(cells[i], ";,") != "" {
				r.cells = cells[:i+1]
			}
		}
		if r.cells != nil {
			rows = append(rows, r)
		}
	}
}
