package imageset

import (
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/imagemeta"

	"github.com/facekern/facekern/recognize/imageset/internal/jpegsplit"
	"github.com/facekern/facekern/recognize/imageset/internal/netpbm"
	"github.com/facekern/facekern/recognize/imageset/internal/tiff"
)

// sniffBytes is how much of a file decides its format.
const sniffBytes = 1024

// format is a kind of picture file. The table stands in for image.Decode, whose
// registry any other package in the program could change.
type format struct {
	name        string
	extensions  string
	matches     func(head []byte) bool
	header      func(data []byte) (header, error)
	decode      func(data []byte) (image.Image, error) // nil if the format is recognised but not supported
	orientation func(data []byte) uint16               // nil if it has no EXIF
	// pixelsPerByte is the most that the format's compression can achieve, or 0 if it has no bound.
	// For PNG it is 8 one-bit pixels times Deflate's limit of 1032 to 1.
	pixelsPerByte int64
}

var formats = []format{
	{
		name: "JPEG", extensions: ".jpg .jpeg .jpe .jfif", matches: magic(0, "\xff\xd8\xff"),
		header: measuredBy(jpegsplit.Measure), decode: jpegsplit.Decode, orientation: exifIn(imagemeta.JPEG), pixelsPerByte: 512,
	},
	{
		name: "PNG", extensions: ".png", matches: magic(0, "\x89PNG"),
		header: pngHeader, decode: decodePNG, orientation: exifIn(imagemeta.PNG), pixelsPerByte: 8 * 1032,
	},
	{
		name: "GIF", extensions: ".gif", matches: magic(0, "GIF87a", "GIF89a"),
		header: gifHeader, decode: decodeGIF,
	},
	{
		name: "BMP", extensions: ".bmp .dib", matches: isBMP,
		header: bmpHeader, decode: decodeBMP, pixelsPerByte: 128,
	},
	{
		name: "TIFF", extensions: ".tif .tiff", matches: magic(0, "II*\x00", "MM\x00*", "II+\x00", "MM\x00+"),
		header: measuredBy(tiff.Measure), decode: tiff.Decode, orientation: tiff.Orientation,
	},
	{name: "animated WebP", matches: isAnimatedWebP},
	{
		name: "WebP", extensions: ".webp", matches: magic(8, "WEBPVP8"),
		header: webpHeader, decode: decodeWebP, orientation: exifIn(imagemeta.WebP),
	},
	{
		name: "Netpbm", extensions: ".pbm .pgm .ppm .pnm .pam", matches: isNetpbm,
		header: netpbmHeader, decode: netpbm.Decode, pixelsPerByte: 8,
	},
	{name: "AVIF", extensions: ".avif", matches: magic(4, "ftypavif", "ftypavis")},
	{name: "HEIC", extensions: ".heic .heif", matches: magic(4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1")},
	{name: "JPEG XL", extensions: ".jxl", matches: magic(0, "\xff\x0a", "\x00\x00\x00\x0cJXL ")},
	{name: "JPEG 2000", extensions: ".jp2 .j2k", matches: magic(0, "\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  ")},
}

// sniff returns the format of a file that starts with data, or nil.
func sniff(data []byte) *format {
	head := data[:min(len(data), sniffBytes)]
	for i := range formats {
		if formats[i].matches(head) {
			return &formats[i]
		}
	}
	return nil
}

var imageExtensions = func() (all []string) {
	for _, f := range formats {
		all = append(all, strings.Fields(f.extensions)...)
	}
	return all
}()

func hasImageExtension(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(filepath.Ext(name)))
}

// magic returns a test for any of the signatures at the given offset.
func magic(offset int, choices ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(choices, func(choice string) bool {
			end := offset + len(choice)
			return end <= len(head) && string(head[offset:end]) == choice
		})
	}
}

func isNetpbm(head []byte) bool { return netpbm.Sniff(head, len(head) == sniffBytes) }

func isAnimatedWebP(head []byte) bool {
	const flags, animation = 20, 1 << 1
	return len(head) > flags && string(head[8:16]) == "WEBPVP8X" && head[flags]&animation != 0
}
