package cascade

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// Outputs is the number of a network's outputs: the log-odds of a face, and the four of a [Correction].
const Outputs = 5

// Network is a perceptron with one hidden layer of rectified linear units.
type Network struct {
	// First and Second are the layers' weights. First is features×hidden, and Second is outputs×hidden.
	First, Second         Plane
	FirstBias, SecondBias []float32
}

// NewNetwork returns a network of zeros.
func NewNetwork(features, hidden int) *Network {
	return &Network{dense.New[float32](features, hidden), dense.New[float32](Outputs, hidden), make([]float32, hidden), make([]float32, Outputs)}
}

// addProducts computes hidden = X·First[first:first+k], where row i of X is features[i·step:][:k].
// If add is set, it adds the product to hidden instead.
func (n *Network) addProducts(hidden Plane, features []float32, step, first, k int, add bool) {
	for j, panel := 0, simd.Panel[float32](); j < hidden.Cols; j += panel {
		simd.Tile(hidden.Rows, min(panel, hidden.Cols-j), k, 1, features, step, 1, n.First.From(first, j), n.First.Stride, hidden.Data[j:], hidden.Stride, add)
	}
}

// output returns output i, given the products of the first layer.
func (n *Network) output(i int, products []float32) float32 {
	sum, bias := n.SecondBias[i], n.FirstBias[:len(products)]
	for j, weight := range n.Second.Row(i)[:len(products)] {
		// x + |x| is twice the rectified x, and needs no branch.
		x := products[j] + bias[j]
		sum += weight / 2 * (x + math.Float32frombits(math.Float32bits(x)&^(1<<31)))
	}
	return sum
}

func (n *Network) outputs(products []float32) (score float64, c Correction) {
	for i := range c {
		c[i] = n.output(1+i, products)
	}
	return float64(n.output(0, products)), c
}

// stored lists the fields of the file in order. First is quantised to 8-bit codes, with a step for each hidden unit.
// The rest is float32.
func (n *Network) stored(codes []int8, steps []float32) []any {
	return []any{codes, steps, n.FirstBias, n.Second.Data, n.SecondBias}
}

// Write writes the network, with First quantised.
func (n *Network) Write(w io.Writer) (err error) {
	codes, steps := make([]int8, len(n.First.Data)), make([]float32, n.First.Cols)
	for j, unit := 0, n.First.Transposed(); j < len(steps); j++ {
		steps[j] = float32(max(1e-20, simd.MaxAbs(unit.Row(j))) / math.MaxInt8)
	}
	for i, weight := range n.First.Data {
		codes[i] = int8(math.Round(float64(weight / steps[i%len(steps)])))
	}
	for _, field := range n.stored(codes, steps) {
		err = cmp.Or(err, binary.Write(w, binary.LittleEndian, field))
	}
	return err
}

// Read fills the network with what Write wrote of one of its shape.
func (n *Network) Read(r io.Reader) (err error) {
	codes, steps := make([]int8, len(n.First.Data)), make([]float32, n.First.Cols)
	for _, field := range n.stored(codes, steps) {
		err = cmp.Or(err, binary.Read(r, binary.LittleEndian, field))
	}
	for i := range n.First.Rows {
		for j, row := 0, n.First.Row(i); j < len(row); j++ {
			row[j] = float32(codes[i*len(row)+j]) * steps[j]
		}
	}
	return err
}
