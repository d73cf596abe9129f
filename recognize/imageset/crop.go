package imageset

import (
	"errors"
	"fmt"
	"image"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Crop selects part of an upright image. The zero value is the whole image,
// and the others are made from text:
//
//	200x160+20+80  200 rows and 160 columns, 20 from the top and 80 from the left
//	200x160        the same size, centred
//	80%            the central 80% of the rows and of the columns
type Crop struct {
	rows, cols int
	hasOffset  bool
	top, left  int
	percent    float64
}

var cropSyntax = regexp.MustCompile(`^(?:(\d{1,9})[xX×](\d{1,9})(?:\+(\d{1,9})\+(\d{1,9}))?|(\d+(?:\.\d+)?)%)$`)

// ParseCrop reads a crop in one of the three forms. Empty text is the whole image.
func ParseCrop(text string) (Crop, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Crop{}, nil
	}
	parts := cropSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Crop{}, fmt.Errorf("crop %q is not ROWSxCOLS+TOP+LEFT, ROWSxCOLS or a percentage such as 80%%", text)
	}
	// The pattern admits only numbers, and a part that is absent reads as 0.
	var n [5]float64
	for i := range n {
		n[i], _ = strconv.ParseFloat(parts[i+1], 64)
	}
	c := Crop{rows: int(n[0]), cols: int(n[1]), hasOffset: parts[3] != "", top: int(n[2]), left: int(n[3]), percent: n[4]}
	switch {
	case c.percent > 100:
		return Crop{}, fmt.Errorf("crop %q is more than the whole image", text)
	case c.percent == 0 && (c.rows == 0 || c.cols == 0):
		return Crop{}, fmt.Errorf("crop %q is empty", text)
	}
	return c, nil
}

// String returns the text that [ParseCrop] reads.
func (c Crop) String() string {
	switch {
	case c == Crop{}:
		return ""
	case c.percent > 0:
		return strconv.FormatFloat(c.percent, 'f', -1, 64) + "%"
	case c.hasOffset:
		return fmt.Sprintf("%dx%d+%d+%d", c.rows, c.cols, c.top, c.left)
	}
	return fmt.Sprintf("%dx%d", c.rows, c.cols)
}

// MarshalText implements [encoding.TextMarshaler].
func (c Crop) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Crop) UnmarshalText(text []byte) error {
	parsed, err := ParseCrop(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}

// ErrCropOutside means that an image is too small for a [Crop].
var ErrCropOutside = errors.New("the crop reaches outside the image")

// window returns the part that c selects of an image of the given size.
func (c Crop) window(rows, cols int) (image.Rectangle, error) {
	if c == (Crop{}) {
		return image.Rect(0, 0, cols, rows), nil
	}
	if c.percent > 0 {
		c.rows = max(1, int(math.Round(float64(rows)*c.percent/100)))
		c.cols = max(1, int(math.Round(float64(cols)*c.percent/100)))
	}
	if !c.hasOffset {
		c.top, c.left = max(0, rows-c.rows)/2, max(0, cols-c.cols)/2
	}
	if c.top+c.rows > rows || c.left+c.cols > cols {
		return image.Rectangle{}, fmt.Errorf("%w: %v of %dx%d (rows x columns)", ErrCropOutside, c, rows, cols)
	}
	return image.Rect(c.left, c.top, c.left+c.cols, c.top+c.rows), nil
}
