// Package imageset reads face images, and labelled folders or lists of them, in the common formats and layouts.
//
// [Scan] finds the images in a folder or a "path;label" list and says whom each
// shows, and [List] finds images that have no labels. [Open] reads one as an
// upright grey [Image], and a [Frame] crops and resizes that to the size a model
// works at. [Frame.Read] does both, in less memory:
//
//	set, err := imageset.Scan("faces")
//	...
//	frame := imageset.Frame{Rows: 32, Cols: 32}
//	pixels := make([]float64, 32*32)
//	for _, file := range set.Files {
//		err := frame.Read(ctx, pixels, file.Path)
//		...
//	}
//
// # Formats
//
// Netpbm (P1 to P7), PNG, JPEG, GIF, BMP, TIFF and WebP are recognised by
// content, whatever the file's name. One picture gives the same pixels however
// it was saved, up to the loss of its compression: the EXIF orientation is
// applied, colour becomes Rec. 601 luma, transparency is composited over white, and
// every depth is put on the scale 0–255.
//
// Sizes are rows × columns throughout. Everything is safe for concurrent use.
package imageset
