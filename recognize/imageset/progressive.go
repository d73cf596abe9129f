package imageset

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/jpeg"
	"slices"
)

// JPEG markers.
const (
	progressiveFrame = 0xc2
	firstRestart     = 0xd0
	lastRestart      = 0xd7
	startOfImage     = "\xff\xd8"
	endOfImage       = "\xff\xd9"
	startOfScan      = 0xda
	restartInterval  = 0xdd
)

// decodeJPEG also reads the progressive files with restart markers and subsampled colour that image/jpeg
// cannot, because it miscounts the markers in scans of luma alone. Those scans are sound as a grey file of
// their own, and the transform is linear, so the picture is that file's plus the one from the other scans.
func decodeJPEG(data []byte) (image.Image, error) {
	picture, failure := jpeg.Decode(bytes.NewReader(data))
	if failure == nil {
		return picture, nil
	}
	lumaScans, jointScans := splitScans(data)
	if lumaScans == nil {
		return nil, failure
	}
	fine, err := jpeg.Decode(bytes.NewReader(lumaScans))
	luma, isGrey := fine.(*image.Gray)
	if err != nil || !isGrey {
		return nil, failure
	} else if jointScans == nil {
		return luma, nil
	}
	coarse, err := jpeg.Decode(bytes.NewReader(jointScans))
	blocks, isYCbCr := coarse.(*image.YCbCr)
	if err != nil || !isYCbCr || blocks.Rect != luma.Rect {
		return nil, cmp.Or(err, failure)
	}
	for y := range luma.Rect.Dy() {
		for x, row := 0, luma.Pix[y*luma.Stride:]; x < luma.Rect.Dx(); x++ {
			row[x] = byte(max(0, min(255, int(row[x])+int(blocks.Y[y*blocks.YStride+x])-128)))
		}
	}
	return luma, nil
}

// splitScans returns a grey file of the scans that hold luma alone, and a colour file of those that hold
// several components, if there are any. Both are nil unless the file is whole, progressive and has restarts.
func splitScans(data []byte) (lumaScans, jointScans []byte) {
	lumaScans, jointScans = []byte(startOfImage), []byte(startOfImage)
	luma, restarts, joint := -1, false, false
	for data = data[len(startOfImage):]; !bytes.HasPrefix(data, []byte(endOfImage)); {
		segment := nextSegment(data)
		if segment == nil {
			return nil, nil
		}
		data, restarts = data[len(segment):], restarts || segment[1] == restartInterval
		switch marker, body := segment[1], segment[4:]; {
		case marker == progressiveFrame && len(body) == 15: // three components
			luma = int(body[6])
			lumaScans = append(lumaScans, slices.Concat([]byte{0xff, marker, 0, 11}, body[:5], []byte{1, body[6], 0x11, body[8]})...)
			jointScans = append(jointScans, segment...)
		case marker != startOfScan || len(body) < 2:
			lumaScans, jointScans = append(lumaScans, segment...), append(jointScans, segment...)
		case body[0] > 1:
			jointScans, joint = append(jointScans, segment...), true
		case int(body[1]) == luma:
			lumaScans = append(lumaScans, segment...)
		}
	}
	if luma < 0 || !restarts {
		return nil, nil
	} else if !joint {
		return append(lumaScans, endOfImage...), nil
	}
	return append(lumaScans, endOfImage...), append(jointScans, endOfImage...)
}

// nextSegment returns a marker and all that belongs to it, or nil if that is cut short.
func nextSegment(data []byte) []byte {
	if len(data) < 4 || data[0] != 0xff {
		return nil
	}
	for end := max(4, 2+int(binary.BigEndian.Uint16(data[2:]))); end+1 < len(data); end++ {
		if next := data[end+1]; data[1] != startOfScan || data[end] == 0xff && next != 0 && (next < firstRestart || next > lastRestart) {
			return data[:end]
		}
	}
	return nil
}
