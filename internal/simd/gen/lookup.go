package main

import (
	"fmt"
)

// These follow the constants of the same names in package simd.
const (
	codeBits     = 5
	codesPerWord = 6
	tableSize    = 1 << codeBits
	codeBlock    = 64
	bundleBytes  = 1 << bundleShift
	bundleShift  = 7
)

const lookupSignature = "(sums []T, outputs int, tables []T, codes []uint32, words int)"

// tabulate holds the patterns in registers, a few vectors of the table at a time.
func (t target) tabulate(group int) {
	t.specific(fmt.Sprintf("tabulate%d", group), "(tables, x, patterns []T)")
	width := min(t.panel, tableSize/t.lanes())
	for part := 0; part < 4*tableSize; part += width * t.bytes {
		tables, x, from := pointer("tables"), pointer("x"), pointer("patterns")
		var patterns []vector
		for i := range group * width {
			patterns = append(patterns, t.load(at(from, i/width*4*tableSize+part+i%width*t.bytes), nil))
		}
		while(length("x"), group, func() {
			cpu.prefetch(at(x, 1024), 2) // what the next call for this row reads
			first := t.factor(at(x, 0))
			sums := []vector{t.mul(first, patterns[0])}
			// If two vectors hold a table of signs, they differ only in the last sign.
			for j := 1; j < width && (group != codeBits || 2*t.lanes() < tableSize); j++ {
				sums = append(sums, t.mul(first, patterns[j]))
			}
			for i := 1; i < group; i++ {
				v := t.factor(at(x, 4*i))
				if i == group-1 && len(sums) < width {
					sums = append(sums, t.unary(duplicate, sums[0]))
				}
				for j, sum := range sums {
					t.fma(sum, v, patterns[i*width+j])
				}
			}
			for j, sum := range sums {
				t.store(sum, at(tables, part+j*t.bytes), nil)
			}
			advance(4*group, x)
			advance(4*tableSize, tables)
		})
	}
	end()
}

// tabulateBundles walks the tree of a code's digits, so that each entry takes one addition at most.
func (t target) tabulateBundles(group int, symbols ...int) {
	t.generic(fmt.Sprintf("tabulateBundles%d", group), "(tables, x []T)")
	tables, x := pointer("tables"), pointer("x")
	while(length("x"), group*bundleBytes/t.size, func() {
		for j := 0; j < bundleBytes; j += t.bytes {
			var values []vector
			for i := range group {
				values = append(values, t.load(at(x, i*bundleBytes+j), nil))
			}
			var fill func(sum vector, digit, code int)
			fill = func(sum vector, digit, code int) {
				if digit < 0 {
					t.store(sum, at(tables, code*bundleBytes+j), nil)
					return
				}
				for s, symbol := range symbols {
					next := sum
					if symbol > 0 {
						next = t.add(sum, values[digit])
					} else if symbol < 0 {
						next = t.sub(sum, values[digit])
					}
					fill(next, digit-1, code*len(symbols)+s)
				}
			}
			// Zeros times the values, so that a NaN reaches every entry.
			start := t.zero()
			for _, v := range values {
				t.fma(start, t.zero(), v)
			}
			fill(start, group-1, 0)
		}
		advance(group*bundleBytes, x)
		advance(tableSize*bundleBytes, tables)
	})
	end()
}

// sumCoded keeps the tables in memory, with a sample in each lane.
func (t target) sumCoded() {
	t.generic("sumCoded", "(sums, tables []T, codes []uint32, "+aheadSignature)
	sums, tables, codes := pointer("sums"), pointer("tables"), pointer("codes")
	whilePrefetching(length("codes"), func() {
		word := cpu.loadUint32(at(codes, 0))
		var totals []vector
		for j := 0; j < bundleBytes; j += t.bytes {
			totals = append(totals, t.load(at(sums, j), nil))
		}
		for group := range codesPerWord {
			entry := cpu.entry(tables, word, group*codeBits, codeBits, bundleShift)
			for j, total := range totals {
				t.addTo(total, entry.Offset(group*tableSize*bundleBytes+j*t.bytes))
			}
		}
		for j, total := range totals {
			t.store(total, at(sums, j*t.bytes), nil)
		}
		advance(bundleBytes, sums)
		advance(4, codes)
	})
	returnRuns()
	end()
}

func (t target) addPairs() {
	t.generic("addPairs", "(sums, x []T, pairs []uint32, "+aheadSignature)
	sums, x, pairs := pointer("sums"), pointer("x"), pointer("pairs")
	whilePrefetching(length("pairs"), func() {
		pair := cpu.loadUint32(at(pairs, 0))
		from, to := cpu.entry(x, pair, 0, 8, bundleShift), cpu.entry(sums, pair, 8, 24, bundleShift)
		for j := 0; j < bundleBytes; j += t.bytes {
			t.store(t.add(t.load(to.Offset(j), nil), from.Offset(j)), to.Offset(j), nil)
		}
		advance(4, pairs)
	})
	returnRuns()
	end()
}
