package imageset

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/testkit"
)

func TestNaturalOrderIsTotal(t *testing.T) {
	name := rapid.StringMatching(`[a.019]{0,5}`)
	testkit.Property(t, func(t *rapid.T, _ *rand.Rand) {
		names := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "names")
		slices.SortFunc(names, compareNatural)
		for i, a := range names {
			for _, b := range names[i+1:] {
				require.Negative(t, compareNatural(a, b))
				require.Positive(t, compareNatural(b, a))
			}
		}
	})
}

// FuzzLabel checks that no layout silently drops an image or repeats one.
func FuzzLabel(f *testing.F) {
	f.Add("ann_1.jpg,s1_3.pgm,subject01.happy,00001fa010.tif")
	f.Add("ann/2019/x.jpg,ann/1.jpg,train/bob/bob.1.jpg,x.jpg")
	f.Fuzz(func(t *testing.T, layout string) {
		top := new(folder)
		files := slices.Compact(slices.Sorted(strings.SplitSeq(layout, ",")))
		for _, file := range files {
			branch := &folder{images: []string{file}}
			for _, name := range slices.Backward(strings.FieldsFunc(path.Dir(file), func(r rune) bool { return r == '/' })) {
				if name != "." {
					branch.name = name
					branch = &folder{folders: []*folder{branch}}
				}
			}
			top.absorb(branch)
		}
		var set Set
		if err := set.label(top); err != nil {
			require.ErrorIs(t, err, ErrAmbiguous)
			return
		}
		seen := map[string]bool{}
		for _, file := range set.Files {
			require.NotEmpty(t, file.Person)
			require.False(t, seen[file.Path])
			seen[file.Path] = true
		}
		require.True(t, len(seen) == len(files) || strings.Contains(strings.Join(set.Notes, ""), "passed over"))
	})
}
