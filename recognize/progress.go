package recognize

// Progress is told how far a stage of long work has got. It is called on the goroutine that asked for the work.
type Progress func(stage string, done, total int)

// counter returns a function that reports one more of total as done.
func (p Progress) counter(stage string, total int) func() {
	if p == nil {
		return func() {}
	}
	done := 0
	p(stage, 0, total)
	return func() {
		done++
		p(stage, done, total)
	}
}
