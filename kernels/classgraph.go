package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// ClassGraph joins every two samples that share a label, so its time and memory grow as the square of a
// class's size. The edge between x and y weighs exp(−‖x−y‖²/heat). A heat of zero asks for twice the mean
// squared distance along the edges, which suits data of any scale, and a heat of +Inf makes every weight 1.
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrTooLarge, and ErrSetting for a heat that is negative
// or so small that every weight underflows.
func ClassGraph(x mat.Matrix, labels []int, heat float64) (*Graph, error) {
	return classGraph(x, labels, heat, math.MaxInt)
}

const (
	// largestCompleteClass keeps the classes of the usual face sets exact.
	largestCompleteClass = 128
	// groupSize trades edges for accuracy: at 32, the error in the Laplacian forms is a sixth of their sampling error.
	groupSize = 32
)

// SparseClassGraph is [ClassGraph] in time and memory that are linear in the samples. It is the same graph
// for classes of up to 128. A larger class is split at random into groups of about 32, whose members are
// joined, with weights raised so that the Laplacian forms are an unbiased estimate of ClassGraph's.
// The groups depend on the samples' values, and not on their order.
func SparseClassGraph(x mat.Matrix, labels []int, heat float64) (*Graph, error) {
	return classGraph(x, labels, heat, largestCompleteClass)
}

// clique is a set of samples that are all joined. Each of its edges stands for multiplier edges of the complete class.
type clique struct {
	members    []int // rising
	multiplier float64
}

func classGraph(x mat.Matrix, labels []int, heat float64, largestComplete int) (*Graph, error) {
	points, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	classes, err := samples.Group(labels, points.Rows)
	if err != nil {
		return nil, err
	}
	type membership struct {
		*clique
		place int
	}
	memberships := make([]membership, points.Rows)
	parallel.For(len(classes.Members), 1, 50*float64(points.Rows), func(lo, hi int) {
		for _, members := range classes.Members[lo:hi] {
			cliques := []clique{{members, 1}}
			if len(members) > largestComplete {
				cliques = randomGroups(&points, members)
			}
			for c := range cliques {
				for place, i := range cliques[c].members {
					memberships[i] = membership{&cliques[c], place}
				}
			}
		}
	})
	g, err := newGraph(points.Rows, func(i int) int { return len(memberships[i].members) - 1 }, "use SparseClassGraph")
	if err != nil {
		return nil, err
	}
	var failed atomic.Bool
	parallel.For(points.Rows, 1, points.Nanos()+float64(len(g.arcs))*(3+points.Nanos()/float64(4*points.Rows)), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		ours, theirs := scratch.Take[float64](&arena, points.Cols), scratch.Take[float64](&arena, points.Cols)
		for _, i := range classes.Order[lo:hi] {
			row, own := points.Row(ours, i), memberships[i].place
			if !simd.Finite(row) || points.Err() != nil {
				failed.Store(true)
				return
			}
			// Each sample's arcs list the rest of its clique in order.
			for place, j := range memberships[i].members[:own] {
				square := simd.SqDist(row, points.Row(theirs, j))
				g.from(i)[place], g.from(j)[own-1] = arc{j, square}, arc{i, square}
			}
		}
	})
	if failed.Load() {
		return nil, points.NonFiniteError()
	}
	return g.applyHeatKernel(&points, heat, func(i int) float64 { return memberships[i].multiplier })
}

// randomGroups reorders a class into groups. It first sorts along a random direction, so that the groups
// do not depend on the caller's order. Unlike a hash of the values, that is stable under rounding.
func randomGroups(x *samples.Matrix, members []int) []clique {
	random := rand.New(rand.NewPCG(1, 1))
	direction, spare := make([]float64, x.Cols), make([]float64, x.Cols)
	for j := range direction {
		direction[j] = random.Float64() - 0.5
	}
	keyed := make([]Neighbor, len(members))
	for at, i := range members {
		keyed[at] = Neighbor{i, simd.Dot(x.Row(spare, i), direction)}
	}
	slices.SortFunc(keyed, compareNeighbors)
	for at, from := range random.Perm(len(members)) {
		members[at] = keyed[from].Index
	}
	cliques := make([]clique, (len(members)+groupSize-1)/groupSize)
	for c := range cliques {
		lo, hi := parallel.Span(len(members), 1, c, len(cliques))
		slices.Sort(members[lo:hi])
		cliques[c] = clique{members[lo:hi], float64(len(members)-1) / float64(hi-lo-1)}
	}
	return cliques
}
