package simd

// The layout of 8-bit codes for Screen. Rows lie in strips of CodeStrip. A strip holds, for each group of four
// columns in turn, those four bytes of each of its rows. A byte is the code, from −127 to 127, plus CodeOffset.
const (
	CodeStrip  = 16
	CodeGroup  = 4
	CodeOffset = 128
	// ScreenBlock is the most rows that any routine takes at a time. Arrays are padded to a multiple of it.
	ScreenBlock = 64
)

// ScreenTerms is what Screen needs of one query besides its codes.
type ScreenTerms = struct {
	// Step is the query's quantisation step, and Radius multiplies each row's radius. Threshold is the threshold
	// that a score must exceed to be a hit.
	Step, Radius, Threshold float32
	// Start is −CodeOffset times the sum of the query's codes.
	Start int32
}

type screenRoutine func(scores []float32, codes []uint8, groups int, steps, radii, biases []float32, queries []int8, terms []ScreenTerms) (first int, hits int)

// screens is the routine for one query and that for a strip of them.
type screens struct {
	one, many            screenRoutine
	height, width, limit int
}

// ScreenShape returns the block that Screen works on, height queries by width rows, and the largest absolute value
// of a query's code. Screen also accepts a single query.
func ScreenShape() (height, width, limit int) {
	return active.screens.height, active.screens.width, active.screens.limit
}

// Screen scores quantised rows against queries, a block of rows at a time, as
//
//	Step·step·(the inner product of their codes) + Radius·radius + bias.
//
// It stops at the first block in which a score is above its query's Threshold, and returns that block's first row and a
// bit for each such query. scores then holds the block's, a query to a row. With no such block, hits is 0.
//
// queries holds, for each group in turn, the four codes of each query. There are as many rows as biases.
func Screen(scores []float32, codes []uint8, groups int, steps, radii, biases []float32, queries []int8, terms []ScreenTerms) (first int, hits int) {
	s, n := &active.screens, len(biases)
	routine := s.one
	if len(terms) != 1 {
		routine, terms = s.many, terms[:s.height]
	}
	if n%s.width != 0 || groups < 1 {
		panic("simd: Screen needs whole blocks")
	}
	return routine(scores[:len(terms)*s.width], codes[:n*groups*CodeGroup], groups, steps[:n], radii[:n], biases, queries[:len(terms)*groups*CodeGroup], terms)
}

func screenGo(scores []float32, codes []uint8, groups int, steps, radii, biases []float32, queries []int8, terms []ScreenTerms) (first int, hits int) {
	width := len(scores) / len(terms)
	for ; first < len(biases); first += width {
		for q, t := range terms {
			for row := first; row < first+width; row++ {
				sum, strip := t.Start, codes[(row-row%CodeStrip)*groups*CodeGroup:]
				for j := range groups * CodeGroup {
					group, lane := j/CodeGroup, j%CodeGroup
					sum += int32(strip[(group*CodeStrip+row%CodeStrip)*CodeGroup+lane]) * int32(queries[(group*len(terms)+q)*CodeGroup+lane])
				}
				score := t.Step*(steps[row]*float32(sum)) + (t.Radius*radii[row] + biases[row])
				if scores[q*width+row-first] = score; score > t.Threshold {
					hits |= 1 << q
				}
			}
		}
		if hits != 0 {
			break
		}
	}
	return first, hits
}
