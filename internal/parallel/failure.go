package parallel

import "sync"

// Failure keeps the error with the lowest index, so that the report does not depend on scheduling.
type Failure struct {
	mu    sync.Mutex
	index int
	err   error
}

// Set records err, unless it is nil or an earlier index has failed.
func (f *Failure) Set(index int, err error) {
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil || index < f.index {
		f.index, f.err = index, err
	}
}

// Err returns the recorded error once the loop has ended.
func (f *Failure) Err() error { return f.err }
