package samples

import (
	"cmp"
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
	c := Classes{Order: make([]int, n)}
	for i := range c.Order {
		c.Order[i] = i
	}
	slices.SortFunc(c.Order, func(i, j int) int { return cmp.Or(cmp.Compare(labels[i], labels[j]), i-j) })
	for first, end := 0, 1; end <= n; end++ {
		if label := labels[c.Order[first]]; end == n || labels[c.Order[end]] != label {
			c.Labels, c.Members = append(c.Labels, label), append(c.Members, c.Order[first:end])
			first = end
		}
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
