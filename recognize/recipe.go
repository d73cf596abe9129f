package recognize

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/match"
)

// Recipe says how images become features and features become names. The zero value is the standard
// recipe, which takes only a size, a crop and the kind of images. With a Method, the other zero fields mean pixels, the
// nearest neighbour, and the image size and way of resizing of that method's paper.
type Recipe struct {
	// Features is "pixels" or "gabor". Given without a Method, the features are not reduced. It is [External]
	// where they come from [Face.Vector] or an [Extractor], and training sets that itself.
	Features string `json:"features"`
	// Method is one of [Methods], or a chain of them such as "rp+lda".
	Method string `json:"method"`
	// Dims is how much the method keeps: "39", "7x7" for a two-sided one, or "95%" of the variance for
	// PCA. A chain takes one for each step, such as "1000+39", and any may be left out.
	Dims string `json:"dims,omitempty"`
	// Classifier is "nearest", "cosine", "bayes", or "mean" for the cosine to each person's mean. That is the
	// default for external features with no Method.
	Classifier string `json:"classifier"`

	// Rows and Cols are the size that images are brought to, after Crop. The limit is MaxFramePixels.
	Rows int           `json:"rows"`
	Cols int           `json:"cols"`
	Crop imageset.Crop `json:"crop,omitzero"`

	// Images is [Photographs], in which the face is found and aligned, or [Crops], which are used as they are. By default
	// the standard recipe without a Crop decides from the training images, and any other takes Crops.
	Images string `json:"images,omitempty"`

	// Heat and Neighbors are LPP's, Ridge is LDA's, and Seed is for ICA and random projections. Other
	// methods ignore them. See package subspace for their defaults.
	Heat      float64 `json:"heat,omitempty"`
	Neighbors int     `json:"neighbors,omitempty"`
	Ridge     float64 `json:"ridge,omitempty"`
	Seed      uint64  `json:"seed,omitempty"`
}

// MaxFramePixels is the largest size, Rows×Cols, that a recipe may work at.
const MaxFramePixels = 1 << 20

// External is the Recipe.Features of vectors from elsewhere.
const External = "external"

const standardMethod = "standard"

// Methods returns the names that Recipe.Method accepts.
func Methods() []string { return append([]string{standardMethod}, chain.Methods()...) }

// String describes the recipe in a line.
func (r Recipe) String() string {
	text := r.Features + ", " + r.Method
	if r.Features != External {
		text = fmt.Sprintf("%dx%d %s", r.Rows, r.Cols, text)
	}
	if r.Dims != "" {
		text += " " + r.Dims
	}
	if text += ", " + r.Classifier; r.Crop != (imageset.Crop{}) {
		text += ", crop " + r.Crop.String()
	}
	if r.Images == Photographs {
		text += ", faces found in photographs"
	}
	return text
}

// IsStandard reports whether this is the standard recipe, at whatever size.
func (r Recipe) IsStandard() bool {
	return r.Method == standardMethod || r.Method == "" && r.Features == ""
}

// NeedsImages reports whether the recipe depends on how the pixels lie, and so cannot take plain vectors.
func (r Recipe) NeedsImages() bool {
	steps, _ := chain.ParseSteps(r.Method, "")
	return r.IsStandard() || r.Features == "gabor" || r.Crop != (imageset.Crop{}) || r.Images != "" || startsOnImages(steps)
}

// complete checks a recipe and fills in its defaults. It also returns the steps that the method names.
func (r Recipe) complete() (Recipe, []chain.Step, error) {
	switch {
	case !slices.Contains([]string{"", "pixels", "gabor", External}, r.Features):
		return r, nil, fault.New(fault.ErrSetting, "features %q; there are pixels and gabor", r.Features)
	case !slices.Contains([]match.Classifier{"", match.Nearest, match.Cosine, match.Mean, match.Bayes}, match.Classifier(r.Classifier)):
		return r, nil, fault.New(fault.ErrSetting, "classifier %q; there are nearest, cosine, mean and bayes", r.Classifier)
	case r.Images != "" && r.Images != Crops && r.Images != Photographs:
		return r, nil, fault.New(fault.ErrSetting, "images %q; there are %s and %s", r.Images, Crops, Photographs)
	case r.Images == Photographs && r.Crop != (imageset.Crop{}):
		return r, nil, fault.New(fault.ErrSetting, "a photograph is cropped to the face that is found, so it takes no crop")
	case r.Rows < 0 || r.Cols < 0 || (r.Rows == 0) != (r.Cols == 0):
		return r, nil, fault.New(fault.ErrSetting, "size %dx%d", r.Rows, r.Cols)
	case r.Rows > 0 && r.Cols > MaxFramePixels/r.Rows:
		return r, nil, fault.New(fault.ErrTooLarge, "size %dx%d has over %d pixels; faces need far fewer", r.Rows, r.Cols, MaxFramePixels)
	case !(r.Heat >= 0 && r.Heat <= math.MaxFloat64 && math.Abs(r.Ridge) <= math.MaxFloat64) || r.Neighbors < 0:
		return r, nil, fault.New(fault.ErrSetting, "heat %v, ridge %v, neighbors %d; they must be finite, and not negative", r.Heat, r.Ridge, r.Neighbors)
	case r.Features == External && (r.NeedsImages() || r.Rows != 0):
		return r, nil, fault.New(fault.ErrSetting, "features from elsewhere take no size, no crop, no kind of images and no method that works on images")
	case r.IsStandard():
		return r.completeStandard()
	}
	usual := match.Nearest
	if r.Features == External && r.Method == "" {
		usual = match.Mean
	}
	r.Method, r.Features, r.Classifier = cmp.Or(r.Method, chain.None), cmp.Or(r.Features, "pixels"), cmp.Or(r.Classifier, string(usual))
	steps, err := chain.ParseSteps(r.Method, r.Dims)
	if r.Rows == 0 && r.Features != External {
		if r.Rows, r.Cols = 32, 32; startsOnImages(steps) {
			r.Rows, r.Cols = 56, 48
		}
	}
	return r, steps, err
}

func startsOnImages(steps []chain.Step) bool { return len(steps) > 0 && steps[0].OnImages() }

func (r Recipe) completeStandard() (Recipe, []chain.Step, error) {
	r.Method, r.Features, r.Classifier = standardMethod, cmp.Or(r.Features, "gabor"), cmp.Or(r.Classifier, string(match.Cosine))
	r.Rows, r.Cols = cmp.Or(r.Rows, features.PooledSide), cmp.Or(r.Cols, features.PooledSide)
	if r.Features != "gabor" || r.Classifier != string(match.Cosine) || r.Dims != "" {
		return r, nil, fault.New(fault.ErrSetting, "the standard recipe has its own features, dims and classifier; choose a method to set them")
	}
	if min(r.Rows, r.Cols) < features.MinPooledSide {
		return r, nil, fault.New(fault.ErrSetting, "size %dx%d; the standard recipe needs %d on a side", r.Rows, r.Cols, features.MinPooledSide)
	}
	return r, []chain.Step{chain.Mirrored}, nil
}
