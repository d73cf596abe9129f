package simd

import "math"

// SparseTile sets the m×n matrix C to S·B, or adds that to it. S is in CSR form, with row i from
// starts[i] to starts[i+1], and n is at most the Panel of float64. The caller must ensure that every column
// of S is a row of B: checking would cost as much as multiplying.
//
// C may be B. Its rows are written one at a time, from the last up if backward is set, so a row of S can
// use those before it. That is a triangular solve.
func SparseTile[T Float](n int, starts []int, columns []int32, values []float64, b []T, bRow int, c []float64, cRow int, add, backward bool) {
	m := len(starts) - 1
	if n > active.f64.panel {
		panic("simd: tile wider than a panel")
	}
	if m > 0 && n > 0 {
		of[T]().sparseTile(n, starts, columns[:starts[m]], values[:starts[m]], b, bRow, c[:(m-1)*cRow+n], cRow, add, backward)
	}
}

func sparseTileGo[T Float](n int, starts []int, columns []int32, values []float64, b []T, bRow int, c []float64, cRow int, add, backward bool) {
	for i := range starts[1:] {
		if backward {
			i = len(starts) - 2 - i
		}
		var panel [goPanel]float64
		sums, row := panel[:n], c[i*cRow:][:n]
		if add {
			copy(sums, row)
		}
		for at := starts[i]; at < starts[i+1]; at++ {
			value := values[at]
			for j, v := range b[int(columns[at])*bRow:][:n] {
				sums[j] += value * float64(v)
			}
		}
		copy(row, sums)
	}
}

// AddCoded adds ±2·value or nothing to each of the sums, as one code of its word says. The words come in
// blocks of CodeBlock, stride apart, and sums is whole blocks. The code c at the given bit picks the c-th
// pair of bits of table, from the top: 01 adds, 11 subtracts and 00 does neither. Those pairs are the
// leading bits of 2, −2 and 0 in float64.
func AddCoded(sums []float64, codes []uint32, stride, bit int, table uint64, value float64) {
	if len(sums)%CodeBlock != 0 || len(sums) == 0 {
		panic("simd: len(sums) is not a positive multiple of CodeBlock")
	}
	active.addCoded(sums, codes[:(len(sums)/CodeBlock-1)*stride+CodeBlock], stride, bit, table, value)
}

func addCodedGo(sums []float64, codes []uint32, stride, bit int, table uint64, value float64) {
	var terms [TableSize]float64
	for code := range terms {
		terms[code] = value * math.Float64frombits(table<<(2*code)&(3<<62))
	}
	for block := range len(sums) / CodeBlock {
		out := (*[CodeBlock]float64)(sums[block*CodeBlock:])
		for j, word := range (*[CodeBlock]uint32)(codes[block*stride:]) {
			out[j] += terms[word>>(bit&31)%TableSize]
		}
	}
}
