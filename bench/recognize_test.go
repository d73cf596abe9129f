package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

// BenchmarkRecognizer runs the standard recipe on PNG files of 112×92, ten to a person.
func BenchmarkRecognizer(b *testing.B) {
	for _, n := range []int{200, 2_000, 20_000} {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			if testing.Short() && n > 2_000 {
				b.Skip("writing the files is slow")
			}
			ctx, dir := b.Context(), b.TempDir()
			require.NoError(b, synth.WriteFolder(dir, n/10, 0, 10, 112, 92))
			faces, err := recognize.Folder(dir)
			require.NoError(b, err)
			model, err := recognize.Train(ctx, faces, recognize.Options{})
			require.NoError(b, err)
			path := filepath.Join(dir, "model")
			image, err := imageset.Open(faces[0].Path)
			require.NoError(b, err)
			require.NoError(b, model.Save(path))

			run := func(name string, f func() (any, error)) {
				b.Run("op="+name, func(b *testing.B) { measure(b, func() error { _, err := f(); return err }) })
			}
			run("train", func() (any, error) { return recognize.Train(ctx, faces, recognize.Options{}) })
			run("identify", func() (any, error) { return model.Identify(image) })
			run("enroll", func() (any, error) {
				return model.Enroll(ctx, []recognize.Face{recognize.InMemory("newcomer", image)}, nil)
			})
			run("save", func() (any, error) { return nil, model.Save(path) })
			run("load", func() (any, error) { return recognize.Load(path) })
		})
	}
}
