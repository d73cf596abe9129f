//go:build unix

// Package cputime reads the processor time of the process, for benchmarks.
package cputime

import (
	"syscall"
	"time"
)

// Used returns the time that all threads have run for, or 0 where the system does not tell.
func Used() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
