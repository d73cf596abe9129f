//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// available lists the sets that this processor can run, fastest first. Every arm64 processor has NEON.
//
// The tuning is not measured. A block of B takes 256 kB, half of the smallest L2 cache of a Neoverse N1, and
// the other two figures come from the model in bench/routines.
func available() []set {
	s := set{name: "NEON", Tuning: Tuning{Slowdown: 3, BlockPanels: 16, BundleRows: 9}}
	if s.useNEON(); cpu.ARM64.HasASIMDDP {
		s.useDotProduct()
	}
	return []set{s, portable()}
}
