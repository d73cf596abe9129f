package scratch

import "golang.org/x/sys/unix"

// adviseHuge is only advice, so a kernel that declines it does no harm.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
