//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// available lists the sets that this processor can run, fastest first.
func available() (sets []set) {
	avx2 := cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2
	if avx2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		s := set{name: "avx512", Slowdown: 1, BlockPanels: 8}
		s.useAVX512()
		if !cpu.X86.HasAVX512VNNI { // only Screen needs VNNI
			var fallback set
			fallback.useAVX2()
			s.screens = fallback.screens
		}
		sets = append(sets, s)
	}
	if avx2 {
		s := set{name: "avx2", Slowdown: 1, BlockPanels: 8, BundleRows: 6}
		s.useAVX2()
		sets = append(sets, s)
	}
	return append(sets, portable())
}
