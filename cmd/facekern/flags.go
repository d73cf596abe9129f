package main

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

type recipeFlags struct {
	Features   string        `group:"Recipe" placeholder:"pixels|gabor" help:"What to describe an image by."`
	Method     string        `group:"Recipe" placeholder:"NAME" help:"How to reduce the features: ${methods}. Chain them with +, as in rp+lda. With a method, the defaults are pixels, the nearest neighbour and its paper's image size."`
	Dims       string        `group:"Recipe" placeholder:"39|7x7|95%" help:"How much the method keeps; for a chain, such as 1000+39."`
	Classifier string        `group:"Recipe" placeholder:"nearest|cosine|mean|bayes" help:"How to match reduced images to people."`
	Size       size          `group:"Recipe" placeholder:"ROWSxCOLS" help:"The size to bring images to."`
	Crop       imageset.Crop `group:"Recipe" placeholder:"CROP" help:"The part of each image to keep: ROWSxCOLS+TOP+LEFT, a centred ROWSxCOLS, or a percentage such as 80%."`
	Images     string        `group:"Recipe" placeholder:"photographs|crops" help:"Whether to find and align the face in each image, or to use the image as it is. The standard recipe decides by itself."`
	Heat       float64       `group:"Recipe" placeholder:"T" help:"The heat of LPP's weights. By default it follows the data."`
	Neighbors  int           `group:"Recipe" placeholder:"K" help:"Give LPP a K-nearest-neighbour graph in place of the class graph."`
	Ridge      float64       `group:"Recipe" placeholder:"0.1" help:"LDA's ridge; --ridge=-1 for none."`
	Seed       uint64        `group:"Recipe" placeholder:"0" help:"The seed of random projections, ICA and random splits."`
}

func methodList() string { return strings.Join(recognize.Methods(), ", ") }

func (f recipeFlags) recipe() recognize.Recipe {
	return recognize.Recipe{
		Features: f.Features, Method: strings.ToLower(f.Method), Dims: f.Dims, Classifier: f.Classifier,
		Rows: f.Size.rows, Cols: f.Size.cols, Crop: f.Crop, Images: f.Images,
		Heat: f.Heat, Neighbors: f.Neighbors, Ridge: f.Ridge, Seed: f.Seed,
	}
}

type excludeFlag struct {
	Exclude []string `sep:"none" placeholder:"GLOB" help:"Pass over files and folders that match. Repeat it for several."`
}

// trainingFlags are shared by the commands that learn from named faces.
type trainingFlags struct {
	Input       string `arg:"" help:"A folder for each person, a list of path;name lines, or X.npy with its names in X.labels.npy."`
	FalseAccept rate   `aliases:"far" default:"1%" help:"The fraction of strangers that may get a name, such as 0.001 or 5%; 100% names everyone."`
	excludeFlag
	recipeFlags
}

// load returns the faces and the options to train with. It refuses an output path that is one of the inputs.
// output may be empty.
func (f trainingFlags) load(c *console, output string) ([]recognize.Face, recognize.Options, error) {
	opts := recognize.Options{Recipe: f.recipe(), FalseAccept: float64(f.FalseAccept), Progress: c.progress}
	faces, err := c.labelled(f.Input, f.Exclude, &opts.Recipe)
	if err == nil {
		err = checkNotInput(output, faces, f.Input, sidecarPath(f.Input, "labels"))
	}
	return faces, opts, err
}

// verbatim reads a string as it was typed. Kong's own way replaces the bytes that are not UTF-8.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(token.String())
	}
	return err
}

type size struct{ rows, cols int }

func (s *size) UnmarshalText(text []byte) error {
	rows, cols, _ := strings.Cut(string(text), "x")
	var r, c positive
	if r.UnmarshalText([]byte(rows)) != nil || c.UnmarshalText([]byte(cols)) != nil {
		return fmt.Errorf("%q is not ROWSxCOLS, such as 56x48", text)
	}
	*s = size{int(r), int(c)}
	return nil
}

// positive refuses a zero, which the library would take for its default.
type positive int

func (p *positive) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	*p = positive(n)
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a positive whole number", text)
	}
	return nil
}

type rate float64

func (r *rate) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(string(text), "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent {
		value /= 100
	}
	// A bare 1 is more often meant as 1% than as everyone.
	if err != nil || !(value > 0 && value <= 1) || value == 1 && !percent {
		return fmt.Errorf("%q is neither a fraction between 0 and 1, such as 0.01, nor a percentage, such as 1%%", text)
	}
	*r = rate(value)
	return nil
}
