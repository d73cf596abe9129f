package samples

import (
	"maps"
	"slices"

	"github.com/facekern/facekern/internal/fault"
)

// Classes groups samples by label.
type Classes struct {
	Labels  []int   // distinct and rising
	Members [][]int // the rows with each label, rising
	Order   []int   // all the members, class after class
}

// Group sorts n samples into classes.
func Group(labels []int, n int) (Classes, error) {
	if len(labels) != n {
		return Classes{}, fault.New(fault.ErrShape, "%d labels for %d samples", len(labels), n)
	}
	next := map[int]int{} // first each label's count, and then its next place in the order
	for _, label := range labels {
		next[label]++
	}
	c := Classes{Labels: slices.Sorted(maps.Keys(next)), Order: make([]int, n)}
	first := 0
	for _, label := range c.Labels {
		end := first + next[label]
		c.Members, next[label], first = append(c.Members, c.Order[first:end]), first, end
	}
	for i, label := range labels {
		c.Order[next[label]] = i
		next[label]++
	}
	return c, nil
}

// NeedTwo refuses fewer than two classes on behalf of a method that compares them.
func NeedTwo(method string, classes int) error {
	if classes >= 2 {
		return nil
	}
	return fault.New(fault.ErrClasses, "%s needs at least two, and the labels name %d", method, classes)
}
