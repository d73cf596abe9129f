package jpegsplit

// bitReader reads entropy-coded data, in which a zero follows each 0xff.
type bitReader struct {
	data     []byte
	buffer   uint32
	buffered int  // bits in the buffer
	count    int  // bits read so far
	failed   bool // it ran into a marker or the end, or met a code that is in no table
}

// read returns the next n ≤ 16 bits.
func (r *bitReader) read(n int) int {
	for r.buffered < n {
		switch {
		case len(r.data) > 0 && r.data[0] != 0xff:
			r.buffer, r.data = r.buffer<<8|uint32(r.data[0]), r.data[1:]
		case len(r.data) > 1 && r.data[1] == 0:
			r.buffer, r.data = r.buffer<<8|0xff, r.data[2:]
		default:
			r.failed = true
			return 0
		}
		r.buffered += 8
	}
	r.buffered, r.count = r.buffered-n, r.count+n
	return int(r.buffer>>r.buffered) & (1<<n - 1)
}

// symbol decodes one canonical Huffman code (F.2.2.3).
func (r *bitReader) symbol(table []byte) int {
	rank, first := 0, 16 // among the codes of this length, and of their symbols
	for _, count := range table[:min(len(table), 16)] {
		if rank = 2*rank + r.read(1); rank < int(count) {
			return int(table[first+rank])
		}
		rank, first = rank-int(count), first+int(count)
	}
	r.failed = true
	return 0
}

// restart moves past the next restart marker, which must have the given number.
func (r *bitReader) restart(number byte) {
	for len(r.data) > 1 && (r.data[0] != 0xff || !isRestart(r.data[1])) {
		r.data = r.data[1:]
	}
	if len(r.data) < 2 || r.data[1] != firstRestart+number {
		r.failed = true
		return
	}
	r.data, r.buffered = r.data[2:], 0
}

// bitWriter writes what bitReader reads.
type bitWriter struct {
	data     []byte
	buffer   uint32
	buffered int
}

// write appends the low n ≤ 16 bits of value.
func (w *bitWriter) write(value, n int) {
	w.buffer, w.buffered = w.buffer<<n|uint32(value)&(1<<n-1), w.buffered+n
	for w.buffered >= 8 {
		w.buffered -= 8
		b := byte(w.buffer >> w.buffered)
		if w.data = append(w.data, b); b == 0xff {
			w.data = append(w.data, 0)
		}
	}
}

// finish fills the last byte with ones.
func (w *bitWriter) finish() []byte {
	w.write(0x7f, 7)
	return w.data
}
