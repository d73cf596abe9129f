package imageset

import "context"

// OpenShrunk is [Open] for a photograph that may be far larger than is needed. It averages squares of factor×factor
// pixels, for the smallest power of two that leaves at most mostPixels, and never holds the whole image as an [Image].
// It waits for the memory budget of [Frame.Read] until ctx ends.
func OpenShrunk(ctx context.Context, path string, mostPixels int) (im *Image, factor int, err error) {
	err = withFile(ctx, path, func(data []byte) error {
		return withPicture(ctx, data, mostPixels, func(p *picture) error {
			for factor = 1; factor < min(bandRows, p.rows/2, p.cols/2) && (p.rows/factor)*(p.cols/factor) > mostPixels; {
				factor *= 2
			}
			im = p.shrunk(factor)
			return nil
		})
	})
	return im, factor, err
}

// shrunk leaves out the last rows and columns if they do not fill a square. The factor divides bandRows.
func (p *picture) shrunk(factor int) *Image {
	if factor == 1 {
		return p.whole()
	}
	im, band := newImage(p.rows/factor, p.cols/factor), make([]float32, bandRows*p.cols)
	for y := range im.Rows {
		if y*factor%bandRows == 0 {
			p.band(band, y*factor, min(bandRows, p.rows-y*factor))
		}
		rows := band[y*factor%bandRows*p.cols:]
		sums := rows[:p.cols]
		for i := 1; i < factor; i++ {
			for x, v := range rows[i*p.cols:][:len(sums)] {
				sums[x] += v
			}
		}
		for x := range im.Cols {
			var sum float32
			for _, v := range sums[x*factor:][:factor] {
				sum += v
			}
			im.Pix[y*im.Cols+x] = sum / float32(factor*factor)
		}
	}
	return im
}
