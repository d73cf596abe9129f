package imageset_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/facekern/facekern/recognize/imageset"
)

const (
	listed    = "a/2.jpg, a/10.jpg, b/é.happy"
	cleanList = "a/2.jpg;Ann Lee\na/10.jpg;Ann Lee\nb/é.happy;Zoë\n"
)

func scanList(t testing.TB, dir, text string, exclude ...string) (*imageset.Set, error) {
	write(t, dir, "list.csv", text)
	return imageset.Scan(filepath.Join(dir, "list.csv"), exclude...)
}

func TestAListReadsTheSameHoweverItWasSaved(t *testing.T) {
	dir := tree(t, listed)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanList, ";", "\t"))
	require.NoError(t, err)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanList) }
	for name, text := range map[string]string{
		"clean":            cleanList,
		"commas":           with(";", ","),
		"UTF-16 and tabs":  utf16,
		"byte-order mark":  "\ufeff" + with("\n", "\r\n"),
		"Windows-1252":     with("é", "\xe9", "ë", "\xeb"),
		"decomposed":       with("é", "e\u0301", "ë", "e\u0308"),
		"CR":               with("\n", "\r"),
		"no last line end": strings.TrimSpace(cleanList),
		"backslashes":      with("a/", `.\a\`, "b/", `b\`),
		"absolute":         with("a/", dir+"/a/"),
		"spaces":           with(";", " ;  ", "\n", "\u00a0\n "),
		"quotes":           with("a/", ` "a/`, "b/", `"b/`, ";", `" , "`, "\n", "\" \n"),
		"empty rows":       ";;\n" + with("\n", "\n\n;;\n,,\n"),
		"empty columns":    with("\n", ";;\n"),
		"sep line":         "sep=|\n" + with(";", "|"),
		"heading":          "path;label\n" + cleanList,
		"title":            "Our faces, 2019;\nBild;Wer\n" + cleanList,
		"comments":         "# made by hand\n" + cleanList + "#a/3.jpg;Ann Lee\n",
		"joined twice":     strings.Repeat("path;label\n"+cleanList, 2),
		"person first":     "Zoë,b/é.happy\nAnn Lee,a/10.jpg\nAnn Lee,a/2.jpg\n",
		"more columns":     ",file,age,person\n0,a/2.jpg,30,Ann Lee\n1,a/10.jpg,,Ann Lee\n2,b/é.happy,9,Zoë\n",
	} {
		set, err := scanList(t, dir, text)
		if assert.NoError(t, err, name) {
			assert.Equal(t, listed, paths(dir, set), name)
			assert.Equal(t, "Ann Lee, Ann Lee, Zoë", people(set), name)
		}
	}
}

func TestNamesInAListMayHoldADelimiter(t *testing.T) {
	dir := tree(t, "a,b.jpg")
	for _, text := range []string{"a,b.jpg;Lee, Ann", `"a,b.jpg","Lee, Ann"`} {
		set, err := scanList(t, dir, text)
		require.NoError(t, err)
		assert.Equal(t, "Lee, Ann", people(set))
	}
}

func TestAnUnclearListNamesTheCauseAndTheLine(t *testing.T) {
	dir := tree(t, listed)
	for text, want := range map[string]string{
		"a/2.jpg;0\n\na/10.jpg;\n":           "line 3: cannot tell who is who: there is no person",
		"a/2.jpg;0\n;1\n":                    "line 2: there is no path",
		"a/2.jpg\na/10.jpg\n":                "line 1: cannot tell who is who: the path needs",
		"a/2.jpg,Bob\na/10.jpg,Lee, Ann\n":   `line 2: cannot tell who is who: "Ann" is in a third column`,
		"a/2.jpg;0\na/../a/2.jpg;1\n":        `"1" here and "0" on line 1`,
		"a/2.jpg;1\na/10.jpg;01\n":           `line 2: cannot tell who is who: "01" could be "1" of line 1`,
		"a/2.jpg;Ann\na/10.jpg;ann\n":        `"ann" could be "Ann"`,
		"a/2.jpg;1.23457E+11\n":              "format the column as text",
		"a/2.jpg;0\na/10.jpg;\"Ann\nb;c\n":   "line 2: a quote is not closed",
		"a/2.jpg;O'Neil\na/10.jpg;O’Neil\n":  `could be "O'Neil"`,
		"path,label\na/2.jpg,\"Ann\nLee\"\n": "line 2: a quote is not closed",
		"a/2.jpg;\x1b[2J\n":                  `line 1: "\x1b[2J" holds a character`,
		"subject01.sad;0\na/2.jpg;1\n":       `line 1: "subject01.sad"`,
		"subject01.sad;Ann\na/2.jpg;Ann\n":   `line 1: "subject01.sad"`,
		"These are the faces, of 40 people.": "not a list of images",
		"":                                   "not a list of images",
	} {
		_, err := scanList(t, dir, text)
		assert.ErrorContains(t, err, want, text)
		assert.ErrorContains(t, err, "list.csv", text)
	}
}

func TestMissingFilesAreReportedTogether(t *testing.T) {
	text := cleanList
	for i := range 1000 {
		text += fmt.Sprintf("lost/%d.jpg;Bob\n", i)
	}
	dir := tree(t, listed)
	_, err := scanList(t, dir, text)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Regexp(t, `(?s)1000 of the 1003 .*line 4: "lost/0.jpg".*line 23: .*and 980 more$`, err.Error())
	assert.Less(t, len(err.Error()), 1000)

	set, err := scanList(t, dir, text, "lost", "10.*")
	require.NoError(t, err)
	assert.Equal(t, "a/2.jpg, b/é.happy", paths(dir, set))
	assert.Equal(t, 1001, set.Excluded)
}

func TestPathsMayAllStartFromTheWorkingDirectory(t *testing.T) {
	t.Chdir(tree(t, "faces/1.jpg, both.jpg, lists/both.jpg"))
	set, err := scanList(t, "lists", "faces/1.jpg;0")
	require.NoError(t, err)
	assert.Equal(t, "faces/1.jpg", paths(".", set))

	set, err = scanList(t, "lists", "both.jpg;0")
	require.NoError(t, err)
	assert.Equal(t, "lists/both.jpg", paths(".", set))

	_, err = scanList(t, "lists", "both.jpg;0\nfaces/1.jpg;0")
	assert.ErrorIs(t, err, imageset.ErrAmbiguous)
	assert.ErrorContains(t, err, "line 2")
}

func TestOtherFilesGetAdvice(t *testing.T) {
	dir := t.TempDir()
	for _, c := range [][3]string{
		{"ORL_32x32.mat", "MATLAB 5.0", "loadmat"}, {"faces.zip", "PK\x03\x04", "unpack"}, {"faces.tar.gz", "\x1f\x8b", "unpack"},
		{"faces.xlsx", "PK\x03\x04", "save it as CSV"}, {"faces.npz", "PK\x03\x04", "NumPy"}, {"download", "PK\x03\x04", "unpack"},
	} {
		write(t, dir, c[0], c[1])
		path := filepath.Join(dir, c[0])
		_, scanned := imageset.Scan(path)
		_, listed := imageset.List([]string{path})
		_, opened := imageset.Open(path)
		for _, err := range []error{scanned, listed, opened} {
			assert.ErrorContains(t, err, c[2], c[0])
			assert.ErrorContains(t, err, path)
		}
	}
	for text, want := range map[string]string{tinyImage: "one image", "\x7fELF\x00\x00": "not text"} {
		_, err := scanList(t, dir, text)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, os.Truncate(filepath.Join(dir, "list.csv"), 0))
	require.NoError(t, os.Truncate(filepath.Join(dir, "list.csv"), imageset.MaxListBytes+1))
	_, err := imageset.Scan(filepath.Join(dir, "list.csv"))
	assert.ErrorContains(t, err, "64 MiB")
}

func FuzzList(f *testing.F) {
	dir := tree(f, listed)
	f.Add(cleanList)
	f.Add("sep=,\n,file,person\n0,\"a/2.jpg\",Ann\n")
	f.Fuzz(func(t *testing.T, text string) {
		if set, err := scanList(t, dir, text); err == nil {
			for _, file := range set.Files {
				require.FileExists(t, file.Path)
				require.NotEmpty(t, file.Person)
			}
		}
	})
}
