package recognize

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/classic"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/standard"
)

// Recipe says how images become features and features become names. The zero value is the standard
// recipe, which takes only a size and a crop. With a Method, the other zero fields mean pixels, the
// nearest neighbour, and the image size and way of resizing of that method's paper.
type Recipe struct {
	// Features is "pixels" or "gabor". Given without a Method, the features are not reduced.
	Features string `json:"features"`
	// Method is one of [Methods], or a chain of them such as "rp+lda".
	Method string `json:"method"`
	// Dims is how much the method keeps: "39", "7x7" for a two-sided one, or "95%" of the variance for
	// PCA. A chain takes one for each step, such as "1000+39", and any may be left out.
	Dims string `json:"dims,omitempty"`
	// Classifier is "nearest", "cosine" or "bayes".
	Classifier string `json:"classifier"`

	// Rows and Cols are the size that images are brought to, after Crop. The limit is MaxFramePixels.
	Rows int           `json:"rows"`
	Cols int           `json:"cols"`
	Crop imageset.Crop `json:"crop,omitzero"`

	// Heat and Neighbors are LPP's, Ridge is LDA's, and Seed is for ICA and random projections. Other
	// methods ignore them. See package subspace for their defaults.
	Heat      float64 `json:"heat,omitempty"`
	Neighbors int     `json:"neighbors,omitempty"`
	Ridge     float64 `json:"ridge,omitempty"`
	Seed      uint64  `json:"seed,omitempty"`
}

// MaxFramePixels is the largest size, Rows×Cols, that a recipe may work at.
const MaxFramePixels = 1 << 20

const standardMethod = "standard"

// Methods returns the names that Recipe.Method accepts.
func Methods() []string { return append([]string{standardMethod}, classic.Methods()...) }

// String describes the recipe in a line.
func (r Recipe) String() string {
	text := fmt.Sprintf("%dx%d %s, %s", r.Rows, r.Cols, r.Features, r.Method)
	if r.Dims != "" {
		text += " " + r.Dims
	}
	if text += ", " + r.Classifier; r.Crop != (imageset.Crop{}) {
		text += ", crop " + r.Crop.String()
	}
	return text
}

// IsStandard reports whether this is the standard recipe, at whatever size.
func (r Recipe) IsStandard() bool {
	return r.Method == standardMethod || r.Method == "" && r.Features == ""
}

// NeedsImages reports whether the recipe depends on how the pixels lie, and so cannot take plain vectors.
func (r Recipe) NeedsImages() bool {
	steps, _ := classic.ParseSteps(r.Method, "")
	return r.IsStandard() || r.Features == "gabor" || r.Crop != (imageset.Crop{}) || len(steps) > 0 && steps[0].OnImages()
}

// pipeline is a recipe with its defaults filled in, ready to run.
type pipeline struct {
	recipe    Recipe
	frame     imageset.Frame
	extractor gallery.Extractor
	classic   *classic.Features // the extractor again, unless the recipe is the standard one
}

func newPipeline(r Recipe) (*pipeline, error) {
	switch {
	case !slices.Contains([]string{"", "pixels", "gabor"}, r.Features):
		return nil, fault.New(fault.ErrSetting, "features %q; there are pixels and gabor", r.Features)
	case !slices.Contains([]classic.Classifier{"", classic.Nearest, classic.Cosine, classic.Bayes}, classic.Classifier(r.Classifier)):
		return nil, fault.New(fault.ErrSetting, "classifier %q; there are nearest, cosine and bayes", r.Classifier)
	case r.Rows < 0 || r.Cols < 0 || (r.Rows == 0) != (r.Cols == 0):
		return nil, fault.New(fault.ErrSetting, "size %dx%d", r.Rows, r.Cols)
	case r.Rows > 0 && r.Cols > MaxFramePixels/r.Rows:
		return nil, fault.New(fault.ErrTooLarge, "size %dx%d has over %d pixels; faces need far fewer", r.Rows, r.Cols, MaxFramePixels)
	case !(r.Heat >= 0 && r.Heat <= math.MaxFloat64 && math.Abs(r.Ridge) <= math.MaxFloat64) || r.Neighbors < 0:
		return nil, fault.New(fault.ErrSetting, "heat %v, ridge %v, neighbors %d; they must be finite, and not negative", r.Heat, r.Ridge, r.Neighbors)
	case r.IsStandard():
		return standardPipeline(r)
	}
	return classicPipeline(r)
}

func standardPipeline(r Recipe) (*pipeline, error) {
	r.Method, r.Features, r.Classifier = standardMethod, cmp.Or(r.Features, "gabor"), cmp.Or(r.Classifier, string(classic.Cosine))
	r.Rows, r.Cols = cmp.Or(r.Rows, standard.Side), cmp.Or(r.Cols, standard.Side)
	if r.Features != "gabor" || r.Classifier != string(classic.Cosine) || r.Dims != "" {
		return nil, fault.New(fault.ErrSetting, "the standard recipe has its own features, dims and classifier; choose a method to set them")
	}
	if min(r.Rows, r.Cols) < standard.LeastSide {
		return nil, fault.New(fault.ErrSetting, "size %dx%d; the standard recipe needs %d on a side", r.Rows, r.Cols, standard.LeastSide)
	}
	features, err := standard.NewFeatures(r.Rows, r.Cols)
	return &pipeline{recipe: r, frame: imageset.Frame{Rows: r.Rows, Cols: r.Cols, Crop: r.Crop}, extractor: features}, err
}

func classicPipeline(r Recipe) (*pipeline, error) {
	r.Method, r.Features, r.Classifier = cmp.Or(r.Method, classic.None), cmp.Or(r.Features, "pixels"), cmp.Or(r.Classifier, string(classic.Nearest))
	steps, err := classic.ParseSteps(r.Method, r.Dims)
	if err != nil {
		return nil, err
	}
	frame := imageset.Frame{Rows: 32, Cols: 32, Crop: r.Crop, Resampling: imageset.Bilinear}
	if len(steps) > 0 && steps[0].OnImages() {
		frame.Rows, frame.Cols, frame.Resampling = 56, 48, imageset.Nearest
	}
	r.Rows, r.Cols = cmp.Or(r.Rows, frame.Rows), cmp.Or(r.Cols, frame.Cols)
	frame.Rows, frame.Cols = r.Rows, r.Cols
	features, err := classic.NewFeatures(classic.Settings{
		Gabor: r.Features == "gabor", Rows: r.Rows, Cols: r.Cols, Steps: steps, Classifier: classic.Classifier(r.Classifier),
		Heat: r.Heat, Ridge: r.Ridge, Neighbors: r.Neighbors, Seed: r.Seed,
	})
	return &pipeline{r, frame, features, features}, err
}
