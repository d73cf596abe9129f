package simd

// Transpose writes the transpose of the rows×cols matrix src to dst, which it must not overlap.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	dst, src = dst[:(cols-1)*dstStride+rows], src[:(rows-1)*srcStride+cols]
	r, side := of[T](), 16/Size[T]()
	if rows < r.strip || cols < side {
		for i := range rows {
			for j, v := range src[i*srcStride:][:cols] {
				dst[j*dstStride+i] = v
			}
		}
		return
	}
	// The last strip and the last columns overlap their neighbours, so that no block is partial.
	for i := 0; i < rows; i += r.strip {
		i := min(i, rows-r.strip)
		r.transpose(dst[i:], dstStride, src[i*srcStride:], srcStride, cols-cols%side)
		if j := cols - side; cols%side != 0 {
			r.transpose(dst[j*dstStride+i:], dstStride, src[i*srcStride+j:], srcStride, side)
		}
	}
}

func transposeGo[T Float](dst []T, dstStride int, src []T, srcStride, cols int) {
	r0, r1, r2, r3 := src[:cols], src[srcStride:][:cols], src[2*srcStride:][:cols], src[3*srcStride:][:cols]
	for j := range r0 {
		*(*[4]T)(dst[j*dstStride:]) = [4]T{r0[j], r1[j], r2[j], r3[j]}
	}
}
