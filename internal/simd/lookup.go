package simd

// A code picks one entry of a table, and a word packs the codes for consecutive tables from its low
// bits up. Codes are laid out in blocks of outputs: block, then word, then output within the block.
const (
	CodeBits     = 5
	CodesPerWord = 6
	TableSize    = 1 << CodeBits
	CodeBlock    = 64

	// LookupStep divides the number of outputs that Lookup takes.
	LookupStep = 16
)

// LookupRows is how many rows Lookup handles in one pass over the codes.
func LookupRows() int {
	if active.lookup4 != nil {
		return 4
	}
	return 1
}

// Tabulate makes a table from each group of three or five values of x: their sum, each weighted by its
// row of patterns, which is group×TableSize. Of five rows, the first four must have equal halves, as the
// low bits of a code do.
func Tabulate(tables, x, patterns []float32) {
	group := len(patterns) / TableSize
	run := [...]func(tables, x, patterns []float32){3: active.tabulate3, 5: active.tabulate5}[group]
	run(tables[:len(x)/group*TableSize], x, patterns)
}

func tabulateGo(tables, x, patterns []float32) {
	group := len(patterns) / TableSize
	tileGo(len(x)/group, TableSize, group, 1, x, group, 1, patterns, TableSize, tables, TableSize, false)
}

// Lookup adds to each output of each row the entries that its codes pick from the row's tables.
// sums is rows×outputs, and tables is rows×(words·CodesPerWord)×TableSize. It may overwrite the tables.
func Lookup(sums []float32, rows, outputs int, tables []float32, codes []uint32, words int) {
	if outputs%LookupStep != 0 {
		panic("simd: the number of outputs is not a multiple of LookupStep")
	}
	codes = codes[:(outputs+CodeBlock-1)/CodeBlock*CodeBlock*words]
	for rows > 0 {
		height, run := 1, active.lookup1
		if rows >= 4 && active.lookup4 != nil {
			height, run = 4, active.lookup4
		}
		n, m := height*outputs, height*words*CodesPerWord*TableSize
		run(sums[:n], outputs, tables[:m], codes, words)
		sums, tables, rows = sums[n:], tables[m:], rows-height
	}
}

// ShortCodeBits is the size of a code for LookupShort.
const ShortCodeBits = 3

// PrefersShortCodes reports whether LookupShort is available. It is on AVX2, where a vector holds only eight entries.
func PrefersShortCodes() bool { return active.lookupShort != nil }

// LookupShort is Lookup for one row, with each word read as ten codes of ShortCodeBits. Their tables are still
// TableSize apart.
func LookupShort(sums, tables []float32, codes []uint32, words int) {
	if len(sums)%LookupStep != 0 {
		panic("simd: the number of outputs is not a multiple of LookupStep")
	}
	tables = tables[:words*CodesPerWord*CodeBits/ShortCodeBits*TableSize]
	active.lookupShort(sums, len(sums), tables, codes[:(len(sums)+CodeBlock-1)/CodeBlock*CodeBlock*words], words)
}

func lookupGo(sums []float32, outputs int, tables []float32, codes []uint32, words int) {
	for first := 0; first < outputs; first += CodeBlock {
		block := sums[first:min(first+CodeBlock, outputs)]
		for w := range words {
			t := (*[CodesPerWord * TableSize]float32)(tables[w*CodesPerWord*TableSize:])
			for j, c := range codes[first*words+w*CodeBlock:][:len(block)] {
				block[j] += (t[c&31] + t[32+c>>5&31] + t[64+c>>10&31]) + (t[96+c>>15&31] + t[128+c>>20&31] + t[160+c>>25&31])
			}
		}
	}
}

// Bundle returns the length of a bundle: 128 bytes that hold one feature of that many samples, a sample in
// each vector lane. SumCoded and AddPairs add whole bundles.
func Bundle[T Float]() int { return 128 / Size[T]() }

// TabulateBundles makes a table of bundles from each group of three or five bundles of x. Entry c is their sum, each
// weighted by a digit of c from the lowest up: in base 3 the digits stand for 0, 1 and −1, and in base 2 for 1 and −1.
// A table of three has 27 entries, and the rest of it is left alone.
func TabulateBundles[T Float](tables, x []T, group int) {
	r := of[T]()
	run := [...]func(tables, x []T){3: r.tabulateBundles3, 5: r.tabulateBundles5}[group]
	run(tables[:len(x)/group*TableSize], x)
}

func tabulateBundlesGo[T Float](group int, symbols ...T) func(tables, x []T) {
	return func(tables, x []T) {
		for n := Bundle[T](); len(x) >= group*n; x, tables = x[group*n:], tables[TableSize*n:] {
			clear(tables[:n])
			for digit, filled := 0, 1; digit < group; digit, filled = digit+1, filled*len(symbols) {
				for code := filled*len(symbols) - 1; code >= 0; code-- {
					symbol, to, from := symbols[code/filled], tables[code*n:][:n], tables[code%filled*n:][:n]
					for s, v := range x[digit*n:][:n] {
						to[s] = from[s] + symbol*v
					}
				}
			}
		}
	}
}

// SumCoded adds to the j-th bundle of sums the bundles that the j-th word picks from CodesPerWord tables.
// It prefetches a line for each word.
func SumCoded[T Float](sums, tables []T, codes []uint32, ahead *Ahead) {
	n := Bundle[T]()
	ahead.keep(of[T]().sumCoded(sums[:len(codes)*n], tables[:CodesPerWord*TableSize*n], codes, ahead.next, ahead.runStride, ahead.lines, ahead.runs))
}

func sumCodedGo[T Float](sums, tables []T, codes []uint32, _ uintptr, _, _, _ int) (left int) {
	n := Bundle[T]()
	for j, word := range codes {
		entry := func(group int) []T {
			return tables[(group*TableSize+int(word>>(group*CodeBits))%TableSize)*n:][:n]
		}
		a, b, c, d, e, f := entry(0), entry(1), entry(2), entry(3), entry(4), entry(5)
		sum := sums[j*n:][:n]
		for s := range sum {
			sum[s] += (a[s] + b[s] + c[s]) + (d[s] + e[s] + f[s])
		}
	}
	return 0
}

// PairSources is how many bundles AddPairs can read from.
const PairSources = 256

// Pair packs a source below PairSources and a destination below 2²⁴.
func Pair(from, to int) uint32 { return uint32(to<<8 | from) }

// Unpair undoes Pair.
func Unpair(pair uint32) (from, to int) { return int(pair & 255), int(pair >> 8) }

// AddPairs adds each pair's bundle of x to its bundle of sums. The caller must ensure that every
// destination lies within sums: checking would cost as much as adding. It prefetches a line for each pair.
func AddPairs[T Float](sums, x []T, pairs []uint32, ahead Ahead) {
	of[T]().addPairs(sums, x[:PairSources*Bundle[T]()], pairs, ahead.next, ahead.runStride, ahead.lines, ahead.runs)
}

func addPairsGo[T Float](sums, x []T, pairs []uint32, _ uintptr, _, _, _ int) (left int) {
	n := Bundle[T]()
	for _, pair := range pairs {
		from, to := Unpair(pair)
		sum := sums[to*n:][:n]
		for s, v := range x[from*n:][:n] {
			sum[s] += v
		}
	}
	return 0
}
