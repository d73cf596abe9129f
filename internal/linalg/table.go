package linalg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/facekern/facekern/internal/simd"
)

// step is a routine whose back end is chosen by one size, which is named beside it.
type step int

const (
	stepSgemm       step = iota // the least of the three sides
	stepDgemm                   // the same
	stepGemv                    // the lesser side of the matrix
	stepSsyrk                   // the lesser side of A
	stepDsyrk                   // the same
	stepTrsm                    // the lesser side of B
	stepPotrf                   // the order
	stepPencilPotrf             // the order of a generalized eigenproblem for all pairs
	stepSygst                   // the order
	stepSyevAll                 // the order, for more than half of the pairs
	stepSyevRange               // the order, for the rest
	stepPacked                  // the columns of a Packed matrix: Gaussian projections and the search's screen
	stepCoded                   // the samples in a ±1 or ternary projection
	steps
)

var stepNames = [steps]string{
	"sgemm", "dgemm", "gemv", "ssyrk", "dsyrk", "trsm", "potrf", "pencil-potrf", "sygst", "syev-all", "syev-range", "packed", "signs",
}

// table holds, for each step, the sizes at which it switches back end. The smallest sizes are ours, so {32, 512}
// sends sizes 32 to 511 to OpenBLAS, and an empty list sends none.
type table [steps][]int

// A step goes to OpenBLAS wherever ours is not at least a quarter faster. These tables come from
// BenchmarkBackend in package bench, on a Zen 5 with OpenBLAS 0.3.21; docs/building.md has the figures.
// Whatever they are, LAPACK factors the B of a generalized eigenproblem for all pairs from order 256.
var (
	bothAVX512 = table{
		stepSgemm: {256}, stepDgemm: {4096}, stepGemv: {256}, stepSsyrk: {1024}, stepDsyrk: {4096}, stepTrsm: {4096},
		stepPotrf: {4096}, stepPencilPotrf: {256}, stepSygst: {4096}, stepSyevAll: {1, 12, 8192}, stepSyevRange: {1, 24, 4096},
	}
	bothAVX2 = table{
		stepSgemm: {256}, stepDgemm: {128}, stepGemv: {128}, stepSsyrk: {512}, stepDsyrk: {512}, stepTrsm: {32},
		stepPotrf: {32, 512, 3072}, stepPencilPotrf: {256}, stepSygst: {4096}, stepSyevAll: {1, 12, 4096}, stepSyevRange: {1, 24, 4096},
		stepPacked: {128},
	}
	oursWider = table{
		stepGemv: {128}, stepPotrf: {64, 512}, stepPencilPotrf: {256}, stepSyevAll: {1, 12}, stepSyevRange: {1, 24},
	}
	oursNarrower = table{
		stepSgemm: {16}, stepDgemm: {16}, stepGemv: {128}, stepSsyrk: {16}, stepDsyrk: {32}, stepTrsm: {64},
		stepPotrf: {32}, stepPencilPotrf: {256}, stepSygst: {512}, stepSyevAll: {1, 12, 3072}, stepSyevRange: {1, 24, 3072},
		stepPacked: {1},
	}
	// unmeasured serves NEON. It keeps the sizes at which a call into C, or LAPACK's set-up, costs the most on x86,
	// and the table lookups, which need a fifth or a third of a product's operations.
	unmeasured = table{
		stepSgemm: {32}, stepDgemm: {32}, stepGemv: {128}, stepSsyrk: {32}, stepDsyrk: {32}, stepTrsm: {32},
		stepPotrf: {64}, stepPencilPotrf: {256}, stepSygst: {256}, stepSyevAll: {512}, stepSyevRange: {512},
		stepPacked: {128},
	}
	// withoutAssembly was measured on the portable routines.
	withoutAssembly = table{
		stepSgemm: {2}, stepDgemm: {2}, stepGemv: {4}, stepSsyrk: {2}, stepDsyrk: {2}, stepTrsm: {1},
		stepPotrf: {12}, stepPencilPotrf: {256}, stepSygst: {12}, stepSyevAll: {1}, stepSyevRange: {1},
		stepPacked: {1}, stepCoded: {6},
	}
)

// minCallVolume is the number of multiplications below which a call into C costs more than the product.
const minCallVolume = 512

// OpenBLAS's names for its x86 kernels. It falls back to old ones on a processor that is newer than itself.
var (
	avx2Cores  = []string{"haswell", "zen"}
	olderCores = []string{
		"katmai", "prescott", "core2", "penryn", "dunnington", "nehalem", "sandybridge", "atom",
		"opteron", "opteron_sse3", "barcelona", "bobcat", "bulldozer", "piledriver", "steamroller", "excavator",
	}
)

// measuredTable returns the table for our instruction set paired with the kernels that OpenBLAS chose. Kernels
// with a name that is not listed are taken to use AVX-512.
func measuredTable(ours, core string) table {
	core = strings.ToLower(core)
	older, avx2 := slices.Contains(olderCores, core), slices.Contains(avx2Cores, core)
	switch {
	case ours == "avx512" && (older || avx2), ours == "avx2" && older:
		return oursWider
	case ours == "avx512":
		return bothAVX512
	case ours == "avx2" && avx2:
		return bothAVX2
	case ours == "avx2":
		return oursNarrower
	case ours == simd.Portable:
		return withoutAssembly
	}
	return unmeasured
}

// sends reports whether a step of this size goes to OpenBLAS.
func (t *table) sends(s step, size int) (sent bool) {
	for _, change := range t[s] {
		if size < change {
			break
		}
		sent = !sent
	}
	return sent
}

// String lists what goes to OpenBLAS, such as "sgemm from 256; potrf 32–511 and from 3072".
func (t *table) String() string {
	var listed []string
	for s, changes := range t {
		var spans []string
		for span := range slices.Chunk(changes, 2) {
			if len(span) == 1 {
				spans = append(spans, fmt.Sprint("from ", span[0]))
			} else {
				spans = append(spans, fmt.Sprintf("%d–%d", span[0], span[1]-1))
			}
		}
		if spans != nil {
			listed = append(listed, stepNames[s]+" "+strings.Join(spans, " and "))
		}
	}
	return strings.Join(listed, "; ")
}
