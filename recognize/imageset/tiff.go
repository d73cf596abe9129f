package imageset

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/tiff"
)

// TIFF tags, and the values of theirs that matter here.
const (
	tagWidth, tagBits, tagCompression, tagPhotometric = 256, 258, 259, 262
	tagSamples, tagPlanar, tagPredictor, tagTileWidth = 277, 284, 317, 322
	tagExtraSamples                                   = 338

	faxGroup3, faxGroup4   = 3, 4
	blackIsZero, separated = 1, 5
	differenced            = 2
	associatedAlpha        = 1
	typeLong               = 4
)

// directory is the first of a TIFF file. Its entries share the file's storage.
type directory struct {
	file    []byte
	order   binary.ByteOrder
	entries map[uint16][]byte
}

func readDirectory(file []byte) directory {
	d := directory{file, binary.LittleEndian, map[uint16][]byte{}}
	if file[0] == 'M' {
		d.order = binary.BigEndian
	}
	if head := d.at(4, 4); head != nil {
		start := uint64(d.order.Uint32(head))
		if count := d.at(start, 2); count != nil {
			for entry := range slices.Chunk(d.at(start+2, 12*uint64(d.order.Uint16(count))), 12) {
				d.entries[d.order.Uint16(entry)] = entry
			}
		}
	}
	return d
}

// at returns nil for bytes past the end of the file.
func (d directory) at(start, n uint64) []byte {
	if start+n > uint64(len(d.file)) {
		return nil
	}
	return d.file[start : start+n]
}

// first returns a tag's first value, or 0 if it has none.
func (d directory) first(tag uint16) int {
	entry := d.entries[tag]
	if entry == nil {
		return 0
	}
	value := entry[8:]
	if d.order.Uint16(entry[2:]) == typeLong {
		return int(d.order.Uint32(value))
	} else if d.order.Uint32(entry[4:]) > 2 {
		value = d.at(uint64(d.order.Uint32(value)), 2)
	}
	if value == nil {
		return 0
	}
	return int(d.order.Uint16(value))
}

func (d directory) set(tag uint16, value int) {
	if entry := d.entries[tag]; entry != nil {
		d.order.PutUint16(entry[2:], typeLong)
		d.order.PutUint32(entry[4:], 1)
		d.order.PutUint32(entry[8:], uint32(value))
	}
}

// asGrey returns the file with its samples side by side as one wide grey picture, and how many make a
// pixel. That is how the decoder can be made to unpack grey with alpha and CMYK, which it does not know.
// Any other file is returned as it is.
func (d directory) asGrey() (file []byte, samples int) {
	samples, kind, bits := d.first(tagSamples), d.first(tagPhotometric), d.first(tagBits)
	unknown := samples == 2 && kind == blackIsZero || samples == 4 && kind == separated
	if !unknown || bits != 8 && bits != 16 || d.first(tagPlanar) > 1 || d.first(tagTileWidth) != 0 || d.first(tagWidth) > MaxPixels {
		return d.file, 1
	}
	wide := readDirectory(slices.Clone(d.file))
	for tag, value := range map[uint16]int{tagWidth: samples * d.first(tagWidth), tagBits: bits, tagPhotometric: blackIsZero, tagSamples: 1, tagPredictor: 1} {
		wide.set(tag, value)
	}
	return wide.file, samples
}

func tiffConfig(data []byte) (image.Config, error) {
	file, samples := readDirectory(data).asGrey()
	config, err := tiff.DecodeConfig(bytes.NewReader(file))
	config.Width /= samples
	return config, err
}

func decodeTIFF(data []byte) (image.Image, error) {
	d := readDirectory(data)
	file, samples := d.asGrey()
	picture, err := tiff.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	} else if samples > 1 {
		return d.interleave(picture, samples), nil
	}
	// The decoder reads a fax that says BlackIsZero as its negative.
	fax := d.first(tagCompression) == faxGroup3 || d.first(tagCompression) == faxGroup4
	if grey, ok := picture.(*image.Gray); ok && fax && d.first(tagPhotometric) == blackIsZero {
		for i := range grey.Pix {
			grey.Pix[i] ^= 0xff
		}
	}
	return picture, nil
}

// interleave makes pixels of what asGrey laid side by side, over white.
func (d directory) interleave(wide image.Image, samples int) image.Image {
	picture := image.NewGray16(image.Rect(0, 0, wide.Bounds().Dx()/samples, wide.Bounds().Dy()))
	most, differences, weighted := uint32(1)<<d.first(tagBits)-1, d.first(tagPredictor) == differenced, d.first(tagExtraSamples) == associatedAlpha
	for y := range picture.Rect.Dy() {
		var stored [4]uint32
		for x := range picture.Rect.Dx() {
			var s [4]float64
			for i := range samples {
				value := uint32(wide.(image.RGBA64Image).RGBA64At(samples*x+i, y).R)
				if differences {
					value += stored[i]
				}
				stored[i] = value & most
				s[i] = float64(stored[i]) / float64(most)
			}
			level := s[0]*s[1] + 1 - s[1]
			if samples == 4 {
				level = (1 - s[3]) * (1 - 0.299*s[0] - 0.587*s[1] - 0.114*s[2])
			} else if weighted {
				level = min(1, s[0]+1-s[1])
			}
			picture.SetGray16(x, y, color.Gray16{Y: uint16(level*0xffff + 0.5)})
		}
	}
	return picture
}
