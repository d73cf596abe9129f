//go:build !unix

package cputime

import "time"

// Used returns 0, since the system does not tell.
func Used() time.Duration { return 0 }
