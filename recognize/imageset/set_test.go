package imageset_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize/imageset"
)

const tinyImage = "P2 1 1 255 7"

func write(t testing.TB, dir, name, content string) {
	file := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
}

// tree makes a folder with an image at each of the comma-separated paths.
func tree(t testing.TB, paths string) string {
	dir := t.TempDir()
	for name := range strings.SplitSeq(paths, ", ") {
		write(t, dir, name, tinyImage)
	}
	return dir
}

func scan(t testing.TB, dir string, exclude ...string) *imageset.Set {
	set, err := imageset.Scan(dir, exclude...)
	require.NoError(t, err)
	return set
}

func people(set *imageset.Set) string {
	var names []string
	for _, file := range set.Files {
		names = append(names, file.Person)
	}
	return strings.Join(names, ", ")
}

func paths(dir string, set *imageset.Set) string {
	var names []string
	for _, file := range set.Files {
		names = append(names, filepath.ToSlash(strings.TrimPrefix(file.Path, dir+string(filepath.Separator))))
	}
	return strings.Join(names, ", ")
}

func TestScanFindsThePeople(t *testing.T) {
	for _, c := range [][2]string{
		{"s10/1.pgm, s2/1.pgm, s2/2.pgm", "s2, s2, s10"},
		{"ann/1.jpg, ann/2.jpg", "ann, ann"},
		{"ann/1.jpg, ann/old/2.jpg", "ann, ann"},
		{"2001/1.jpg, 2002/1.jpg", "2001, 2002"},
		{"ann/1.jpg, val/1.jpg, test/1.jpg", "ann, test, val"},
		{"00001/00001_930831_fa_a.ppm, 00002/00002_930831_fa_a.ppm", "00001, 00002"},
		{"Zoe\u0308/1.jpg, 李明/1.jpg", "Zo\u00eb, 李明"},
		{"group.jpg, ann/1.jpg, bob/1.jpg", "ann, bob"},

		{"female/zoe/zoe.1.jpg, female/zoe/zoe.2.jpg, male/9326871/9326871.1.jpg, male/bob/bob.1.jpg", "9326871, bob, zoe, zoe"},
		{"female/logo.png, female/ann/ann.1.jpg, female/ann/ann.2.jpg, male/bob/bob.1.jpg", "ann, ann, bob"},
		{"a/s1/1.pgm, a/s2/1.pgm, b/s3/1.pgm", "s1, s2, s3"},
		{"a/001/1.pgm, a/002/1.pgm, b/003/1.pgm", "001, 002, 003"},
		{"s1/1.pgm, more/s2/1.pgm, more/s3/1.pgm", "s1, s2, s3"},
		{"set/logo.png, set/ann/1.jpg, set/bob/1.jpg", "ann, bob"},
		{"set/ann_1.jpg, set/ann_2.jpg, set/bob_1.jpg, set/bob_2.jpg", "ann, ann, bob, bob"},
		{"train/ann/1.jpg, train/bob/1.jpg, test/ann/1.jpg", "ann, ann, bob"},
		{"train/ann_1.jpg, train/bob_1.jpg, test/ann_2.jpg", "ann, ann, bob"},
		{"ann/2019/x.jpg, ann/2020/y.jpg, bob/2019/z.jpg", "ann, ann, bob"},
		{"staff/ann/1.jpg, guests/bob/1.jpg", "ann, bob"},
		{"ann/session1/1.jpg, ann/session2/1.jpg, bob/session1/1.jpg", "ann, ann, bob"},
		{"ann/1.jpg, ann/beach/2.jpg, bob/1.jpg", "ann, ann, bob"},
		{"ann/beach/ann_1.jpg, ann/work/ann_2.jpg, bob/work/bob_1.jpg", "ann, ann, bob"},

		{"subject01.gif, subject01.happy, subject01.glasses.gif, subject02.sad", "subject01, subject01, subject01, subject02"},
		{"00001fa010_930831.tif, 00001fb010_930831.tif, 00002fa010_930831.tif", "00001, 00001, 00002"},
		{"Ann_Lee_0001.jpg, Ann_Lee_0002.jpg, Ann_Ray_0001.jpg", "Ann_Lee, Ann_Lee, Ann_Ray"},
		{"ann (2).jpg, ann-1.png, ann.jpg, ann - Copy.jpg, bob.jpg", "ann, ann, ann, ann, bob"},
		{"Ann Lee 1.jpg, ann_lee_2.jpg, bob.jpg", "Ann Lee, Ann Lee, bob"},
		{"ann.lee.1.jpg, ann.ray.1.jpg", "ann.lee, ann.ray"},
		{"s1_3.pgm, s1_4.pgm, s10_1.pgm, s2_1.pgm", "s1, s1, s2, s10"},
		{"1_1.pgm, 1_2.pgm, 2_1.pgm", "1, 1, 2"},
		{"ann.jpg, bob.jpg", "ann, bob"},
		{"person1.jpg, person2.jpg", "person1, person2"},
		{"s1.pgm, s2.pgm", "s1, s2"},
		{"ann.jpg, Ann_Lee_0001.jpg, s1_3.pgm", "Ann_Lee, ann, s1"},
		{"s1/1.pgm, more/s2/1.pgm", "s1, s2"},
		{"00001fa010_930831.tif, 00002fa010_930831.tif", "00001, 00002"},
		{"ann.jpg, ann (2).jpg, ann_2019_1.jpg, Bob_Lee_0001.jpg", "Bob_Lee, ann, ann, ann"},
		{"ann.jpg, ann (2).jpg, ann_2019_1.jpg, Ann_Lee_0001.jpg", "Ann_Lee, ann, ann, ann"},
		{"ann1.jpg, ann2.jpg, bob1.jpg", "ann, ann, bob"},
		{"User.1.1.jpg, User.1.2.jpg, User.2.1.jpg", "User.1, User.1, User.2"},
		{"m-001-01.bmp, m-001-02.bmp, m-002-01.bmp, w-001-01.bmp, w-001-02.bmp, w-002-01.bmp", "m-001, m-001, m-002, w-001, w-001, w-002"},
		{"ann_2019_1.jpg, ann_2019_2.jpg, ann_2020_1.jpg, bob_2019_1.jpg", "ann, ann, ann, bob"},
		{"ann_happy.jpg, ann.sad, bob_left_1.jpg", "ann, ann, bob"},
		{"yaleB01_P00A+000E+00.pgm, yaleB01_P00A-005E-10.pgm, yaleB02_P00A+000E+00.pgm", "yaleB01, yaleB01, yaleB02"},
		{"Иван_1.jpg, Иван_2.jpg, 李明1.jpg, 李明2.jpg", "Иван, Иван, 李明, 李明"},
	} {
		set, err := imageset.Scan(tree(t, c[0]))
		if assert.NoError(t, err, c[0]) {
			assert.Equal(t, c[1], people(set), c[0])
		}
	}
}

func TestScanRefusesToGuess(t *testing.T) {
	for _, c := range [][2]string{
		{"female/alex/alex.1.jpg, male/alex/alex.1.jpg, male/bob/bob.1.jpg", "one person, two people"},
		{"ann/home/1.jpg, ann/work/1.jpg, bob/home/1.jpg", "albums of the folders above"},
		{"ann/1.jpg, staff/bob/1.jpg, staff/cy/1.jpg", "staff could be one person"},
		{"a/logo.png, a/ann/1.jpg, a/bea/1.jpg, b/cy/1.jpg", "a could be one person"},
		{"ann_1.jpg, bob_1.jpg, rejects/ann_2.jpg", "as many images of its own"},
		{"1.pgm, 2.pgm", "1.pgm does not say"},
		{"IMG_0001.jpg, DSC00002.jpg", "does not say"},
		{"20190301_120000.jpg, 20190302_120000.jpg", "does not say"},
		{"male_1_1.jpg, male_1_2.jpg, male_2_1.jpg, female_1_1.jpg", `"male" or "male_1"`},
		{"QA.AN1.39.tiff, QA.HA2.40.tiff, QB.AN1.41.tiff", `"QA.AN" or "QA.AN1"`},
		{"QA.AN1.39.tiff, QA.AN2.40.tiff, QB.AN1.41.tiff", `"QA.AN" or "QA.AN1"`},
		{"QA.AN1.39.tiff, QA.AN2.40.tiff", `"QA.AN" or "QA.AN1"`},
		{"QA.AN.39.tiff, QA.HA.40.tiff, QB.AN.41.tiff", "one person or two"},
		{"ann_beach.jpg, ann_work.jpg", "one person or two"},
		{"1041.jpg, 1077.jpg", "does not say"},
		{"001_ann.jpg, 002_ann.jpg, 003_bob.jpg", "does not say"},
		{"2019-03-01.jpg, 2019-03-02.jpg", "does not say"},
		{"ann/2019/x.jpg, ann/wedding/y.jpg, bob/2021-03-01/z.jpg", "ann could be one person"},
		{"ann/1.jpg, cy/work/1.jpg", "cy could be one person"},
	} {
		_, err := imageset.Scan(tree(t, c[0]))
		assert.ErrorIs(t, err, imageset.ErrAmbiguous, c[0])
		assert.ErrorContains(t, err, c[1], c[0])
		assert.ErrorContains(t, err, "list file", c[0])
	}
}

func TestScanNotesWhatCouldBeMistaken(t *testing.T) {
	assert.Empty(t, scan(t, tree(t, "ann/1.jpg, bob/1.jpg")).Notes)
	for layout, want := range map[string]string{
		"group.jpg, ann/1.jpg, bob/1.jpg":                "group.jpg",
		"ann/beach/1.jpg, ann/work/1.jpg, bob/x/1.jpg":   "ann for different people",
		"ann/1.jpg, ann/bea/1.jpg, bob/1.jpg":            "ann for one person",
		"ann/2019/1.jpg, ann/2020/1.jpg, bob/2019/1.jpg": "for occasions",
		"ann_beach_1.jpg, ann_work_1.jpg":                `read 2 name(s) from 2 file name(s), such as "ann_beach"`,
	} {
		assert.Contains(t, strings.Join(scan(t, tree(t, layout)).Notes, "\n"), want)
	}
}

func TestScanPassesOverStrayFiles(t *testing.T) {
	dir := tree(t, "ann/10.jpg, ann/2.jpg, ann/02.jpg, ann/photo.txt, bob/1.jpg, "+
		"ann/._1.jpg, __MACOSX/ann/1.jpg, ann/@eaDir/1.jpg, .git/1.jpg")
	for _, name := range []string{"README", "ann/Thumbs.db", "ann/.DS_Store", "docs/notes", "bob/damaged.png"} {
		write(t, dir, name, "P1 comes first")
	}
	write(t, dir, "bob/phone", "\x00\x00\x00\x18ftypheic")
	set := scan(t, dir)
	assert.Equal(t, "ann/02.jpg, ann/2.jpg, ann/10.jpg, ann/photo.txt, bob/1.jpg, bob/damaged.png, bob/phone", paths(dir, set))
	assert.Equal(t, 5, set.Skipped)

	_, err := imageset.Scan(filepath.Join(dir, "docs"))
	assert.ErrorContains(t, err, "no images")
	_, err = imageset.Scan(filepath.Join(dir, "missing"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestScanExcludes(t *testing.T) {
	dir := tree(t, "ann/1.jpg, ann/2.jpg, ann/a_Ambient.pgm, bob/2.jpg, Zoe\u0308/1.jpg, Zoe\u0308/2.jpg")
	set := scan(t, dir, "*_Ambient*", "./ann/2.*", "Zo\u00eb/")
	assert.Equal(t, "ann/1.jpg, bob/2.jpg", paths(dir, set))
	assert.Equal(t, 3, set.Excluded)
	_, err := imageset.Scan(dir, "a*[")
	assert.ErrorIs(t, err, path.ErrBadPattern)
}

func TestList(t *testing.T) {
	dir := tree(t, "in/10.jpg, in/2.jpg, in/deep/1.jpg, in/skip.jpg, skip.jpg")
	write(t, dir, "in/README", "text")
	var named []string
	for _, name := range []string{"missing", "in", "in/README", "skip.jpg"} {
		named = append(named, filepath.Join(dir, name))
	}
	set, err := imageset.List(named, "skip.*")
	require.NoError(t, err)
	assert.Equal(t, "missing, in/2.jpg, in/10.jpg, in/deep/1.jpg, in/README, skip.jpg", paths(dir, set))
	assert.Equal(t, []int{1, 1}, []int{set.Skipped, set.Excluded})
}

func dataSet(t testing.TB, name string) string {
	data := os.Getenv("FACEKERN_DATA")
	if data == "" {
		t.Skip("set FACEKERN_DATA to the folder of public face sets")
	}
	return filepath.Join(data, name)
}

func loadAll(t testing.TB, set *imageset.Set) (imagesOf map[string]int) {
	imagesOf = map[string]int{}
	dst := make([]float64, 32*32)
	for _, file := range set.Files {
		im, err := imageset.Open(file.Path)
		require.NoError(t, err)
		require.NoError(t, imageset.Frame{Rows: 32, Cols: 32}.Fit(dst, im))
		imagesOf[file.Person]++
	}
	return imagesOf
}

func TestPublicSetsLoadAsTheyLie(t *testing.T) {
	kit.Long(t)
	for name, want := range map[string][3]int{
		"orl": {40, 400, 1}, "yale": {15, 166, 1}, "yale-aligned": {15, 165, 0}, "yaleb": {10, 650, 10},
		"caltech": {9, 192, 1}, "lfw": {31, 620, 0},
	} {
		set := scan(t, dataSet(t, name))
		assert.Equal(t, want, [3]int{len(loadAll(t, set)), len(set.Files), set.Skipped}, "people, images and other files in %s", name)
	}
}

func BenchmarkLoadORL(b *testing.B) {
	dir := dataSet(b, "orl")
	for b.Loop() {
		loadAll(b, scan(b, dir))
	}
}
