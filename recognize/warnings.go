package recognize

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/internal/calibrate"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// WarningKind is what is wrong with some images of a gallery.
type WarningKind string

const (
	// Blank is an image with no picture in it, which was left out. There is one person and one file.
	Blank WarningKind = "blank"
	// NoFace and SeveralFaces are left out too: a photograph in which no face was found, and one with no clearly
	// dominant face.
	NoFace       WarningKind = "no-face"
	SeveralFaces WarningKind = "several-faces"
	// WidePhotograph is a photograph among crops, whose face was found and used. There is one person and one file.
	WidePhotograph WarningKind = "wide-photograph"
	// Duplicate is one picture under two names. There are two people, and the file or files that were just read.
	Duplicate WarningKind = "duplicate"
	// LookAlike is two people whom the model cannot tell apart, as when one is enrolled under two names.
	LookAlike WarningKind = "look-alike"
)

// Warning is something in a gallery that its owner should look at. It does not affect the other people.
type Warning struct {
	Kind   WarningKind `json:"kind"`
	People []string    `json:"people"`
	Files  []string    `json:"files,omitempty"`
}

var leftOutReasons = map[WarningKind]string{
	Blank: "is blank", NoFace: "has no face that could be found", SeveralFaces: "has several faces with none clearly the subject",
}

// String describes the warning in a sentence.
func (w Warning) String() string {
	switch {
	case leftOutReasons[w.Kind] != "" && len(w.People) == 1 && len(w.Files) == 1:
		return fmt.Sprintf("%s %s, and was left out of %s", w.Files[0], leftOutReasons[w.Kind], w.People[0])
	case w.Kind == WidePhotograph && len(w.People) == 1 && len(w.Files) == 1:
		return fmt.Sprintf("%s of %s is a wide photograph among cropped faces; its face was used, and may be framed unlike theirs", w.Files[0], w.People[0])
	case w.Kind == Duplicate && len(w.People) == 2 && len(w.Files) == 2:
		return fmt.Sprintf("%s of %s and %s of %s are the same picture", w.Files[0], w.People[0], w.Files[1], w.People[1])
	case w.Kind == Duplicate && len(w.People) == 2 && len(w.Files) == 1:
		return fmt.Sprintf("%s of %s is already enrolled as %s", w.Files[0], w.People[0], w.People[1])
	case w.Kind == LookAlike && len(w.People) == 2:
		return fmt.Sprintf("%s and %s look alike, and may be one person", w.People[0], w.People[1])
	}
	return fmt.Sprint(w.Kind, w.People, w.Files)
}

// duplicates returns the warnings on the rows that were just read, and on their people.
func (t training) duplicates(ctx context.Context, m *Model) ([]Warning, error) {
	if len(t.files) == 0 || len(t.people) == 1 {
		return nil, nil
	}
	warnings, err := t.copiesUnderTwoNames(ctx)
	if err != nil {
		return nil, err
	}
	changed := slices.Compact(slices.Sorted(slices.Values(t.gallery.Owners[len(t.gallery.Owners)-len(t.files):])))
	pairs, err := calibrate.LookAlikes(ctx, m.matcher, changed, m.calibration.IdentifyThresholds(len(t.people), 0.01))
	for _, pair := range pairs {
		warnings = append(warnings, Warning{Kind: LookAlike, People: []string{t.people[pair[0]], t.people[pair[1]]}})
	}
	return warnings, err
}

// copiesUnderTwoNames looks for each new row's neighbours in a sample of the columns, and then compares whole rows.
func (t training) copiesUnderTwoNames(ctx context.Context) (warnings []Warning, err error) {
	const sampledColumns, neighbors, batch = 47, 4, 2048
	g, first := t.gallery, len(t.gallery.Owners)-len(t.files)
	columns := gallery.EvenlySpaced(gallery.Sequence(g.Rows.Cols), sampledColumns)
	sample := dense.New[float32](g.Rows.Rows, len(columns))
	for i := range sample.Rows {
		for j, column := range columns {
			sample.Row(i)[j] = g.Rows.At(i, column)
		}
	}
	index, err := kernels.NewIndex(gallery.Dense(sample), kernels.Euclidean)
	if err != nil {
		return nil, err
	}
	for lo := first; lo < sample.Rows; lo += batch {
		found, err := index.Nearest(gallery.Dense(sample.RowRange(lo, min(lo+batch, sample.Rows))), min(neighbors, sample.Rows))
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		for i, nearest := range found {
			row := lo + i
			at := slices.IndexFunc(nearest, func(n kernels.Neighbor) bool {
				return n.Index < row && g.Owners[n.Index] != g.Owners[row] && !math.IsInf(t.copies.scoreAgainst(g.Rows.Row(row), g.Rows, []int{n.Index}), -1)
			})
			if at < 0 {
				continue
			}
			earlier := nearest[at].Index
			w := Warning{Duplicate, []string{t.people[g.Owners[row]], t.people[g.Owners[earlier]]}, []string{t.files[row-first]}}
			if earlier >= first {
				w.Files = append(w.Files, t.files[earlier-first])
			}
			warnings = append(warnings, w)
		}
	}
	return warnings, nil
}
