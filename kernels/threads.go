package kernels

import "github.com/facekern/facekern/internal/parallel"

// SetMaxThreads limits the threads that one call of any facekern package works on, OpenBLAS's included, and returns
// the limit before. Zero or less means no limit but GOMAXPROCS, which is the default. It is safe at any time, and
// results do not depend on it beyond rounding.
//
// A program that calls from many goroutines need not set it: a call takes extra threads only while processors are idle.
func SetMaxThreads(n int) (previous int) { return parallel.SetMaxThreads(n) }
