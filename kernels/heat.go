package kernels

import (
	"cmp"
	"math"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// applyHeatKernel overwrites the squared distance d² on each arc from sample i with multiplier(i)·exp(−d²/heat).
func (g *Graph) applyHeatKernel(points *samples.Matrix, heat float64, multiplier func(i int) float64) (*Graph, error) {
	if !(heat >= 0) {
		return nil, fault.New(ErrSetting, "Heat is %v; it must be positive, or zero for the default", heat)
	}
	var total, mean float64
	for i := range g.Len() {
		total += multiplier(i) * float64(len(g.from(i)))
	}
	least := math.Inf(1)
	for i := range g.Len() {
		fraction := multiplier(i) / total
		for _, a := range g.from(i) {
			mean += a.weight * fraction
			if a.weight < least {
				least = a.weight
			}
		}
	}
	g.heat = cmp.Or(heat, 2*mean)
	if math.IsInf(2*mean, 0) {
		return nil, points.NonFiniteError()
	}
	// Past this, the weights' products with the data underflow, if the weights themselves do not.
	if len(g.arcs) > 0 && least > 500*g.heat {
		return nil, fault.New(fault.ErrWeightUnderflow, "Heat %g is so small that every weight underflows; zero would choose %.3g", heat, 2*mean)
	}
	parallel.For(g.Len(), 1, 6*float64(len(g.arcs)), func(lo, hi int) {
		for i := lo; i < hi && points.Err() == nil; i++ {
			for at, arcs, multiplier := 0, g.from(i), multiplier(i); at < len(arcs); at++ {
				arcs[at].weight = multiplier * math.Exp(-arcs[at].weight/cmp.Or(g.heat, 1))
			}
		}
	})
	if err := points.Err(); err != nil {
		return nil, err
	}
	return g, nil
}
