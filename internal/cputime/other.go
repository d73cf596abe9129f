//go:build !unix

package cputime

import "time"

// Used returns 0, since processor time is read only on Unix.
func Used() time.Duration { return 0 }
