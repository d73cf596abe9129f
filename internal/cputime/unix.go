//go:build unix

// Package cputime reads the processor time of the process, for benchmarks.
package cputime

import (
	"syscall"
	"time"
)

// Used returns the user and system time of all threads so far. It is 0 on systems other than Unix.
func Used() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
