package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
)

const (
	epochs, batchSize = 12, 256
	learningRate      = 2e-3
	weightDecay       = 0.05
	// The loss of a correction is Huber's, with this corner, times this weight. That of a score is logistic.
	huberCorner, correctionWeight = 0.03, 6
)

// train fits a network by AdamW (Loshchilov and Hutter, 2019) with a cosine schedule, and describes the result.
// Its products run on one thread, so that their rounding is always the same.
func train(n *cascade.Network, examples []example) string {
	random, hiddenUnits := rand.New(rand.NewPCG(1, 1)), n.First.Cols
	for i := range n.First.Data {
		n.First.Data[i] = float32(random.NormFloat64() * 3 / math.Sqrt(float64(n.First.Rows)))
	}
	for i := range n.Second.Data {
		n.Second.Data[i] = float32(random.NormFloat64() * 0.03)
	}
	clear(n.FirstBias)
	clear(n.SecondBias)
	gradient, mean, variance := cascade.NewNetwork(n.First.Rows, hiddenUnits), cascade.NewNetwork(n.First.Rows, hiddenUnits), cascade.NewNetwork(n.First.Rows, hiddenUnits)
	b := batch{
		features: dense.New[float32](batchSize, n.First.Rows), outputs: dense.New[float32](batchSize, cascade.Outputs),
		hidden: dense.New[float32](batchSize, hiddenUnits), back: dense.New[float32](batchSize, hiddenUnits),
	}
	perEpoch := len(examples) / batchSize
	for step := range epochs * perEpoch {
		if step%perEpoch == 0 {
			random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
			b.tally = tally{}
		}
		b.backpropagate(gradient, n, examples[step%perEpoch*batchSize:][:batchSize])
		// A linear warm-up over 100 steps, times the cosine decay.
		rate := learningRate * min(1, float64(step+1)/100) * (1 + math.Cos(math.Pi*float64(step)/float64(epochs*perEpoch))) / 2
		for i, weights := range parameters(n) {
			adam(weights, parameters(gradient)[i], parameters(mean)[i], parameters(variance)[i], float32(rate))
		}
	}
	t := b.tally
	return fmt.Sprintf("in the last epoch, %d of %d faces missed, %d of %d others passed, and corrections off by %.3f",
		t.wrong[2], t.seen[2], t.wrong[0], t.seen[0], t.correctionError/float64(4*(t.seen[1]+t.seen[2])))
}

func parameters(n *cascade.Network) [4][]float32 {
	return [...][]float32{n.First.Data, n.Second.Data, n.FirstBias, n.SecondBias}
}

// adam is one AdamW step with β₁ = 0.9 and β₂ = 0.99, without bias correction. It updates weights, mean and variance.
func adam(weights, gradient, mean, variance []float32, rate float32) {
	for i, g := range gradient {
		// The small terms keep an idle unit's averages clear of subnormal numbers, which are slow.
		mean[i] += 0.1 * (g - mean[i] + 1e-20)
		variance[i] += 0.01 * (g*g - variance[i] + 1e-12)
		weights[i] -= rate * (mean[i]/float32(math.Sqrt(float64(variance[i]))) + weightDecay*weights[i])
	}
}

// tally counts examples, indexed by label+1: non-faces, ambiguous windows and faces.
type tally struct {
	seen, wrong     [3]int
	correctionError float64
}

// batch is the work space of backpropagation, with a row for each example.
type batch struct {
	features, hidden, outputs, back cascade.Plane
	tally                           tally
}

// backpropagate sets gradient to that of the examples' loss.
func (b *batch) backpropagate(gradient, n *cascade.Network, examples []example) {
	for i, e := range examples {
		copy(b.features.Row(i), e.features)
		copy(b.hidden.Row(i), n.FirstBias)
		copy(b.outputs.Row(i), n.SecondBias)
	}
	linalg.Gemm(b.hidden, b.features, n.First, dense.Add|dense.Serial)
	for i, v := range b.hidden.Data {
		b.hidden.Data[i] = max(0, v)
	}
	linalg.Gemm(b.outputs, b.hidden, n.Second, dense.TransB|dense.Add|dense.Serial)
	for i, e := range examples {
		b.toLossGradient(b.outputs.Row(i), e)
	}
	linalg.Gemm(gradient.Second, b.outputs, b.hidden, dense.TransA|dense.Serial)
	linalg.Gemm(b.back, b.outputs, n.Second, dense.Serial)
	for i, v := range b.hidden.Data {
		if v == 0 {
			b.back.Data[i] = 0
		}
	}
	linalg.Gemm(gradient.First, b.features, b.back, dense.TransA|dense.Serial)
	ones := slices.Repeat([]float32{1}, len(examples))
	linalg.Gemv(gradient.FirstBias, b.back, ones, dense.TransA|dense.Serial)
	linalg.Gemv(gradient.SecondBias, b.outputs, ones, dense.TransA|dense.Serial)
}

// toLossGradient replaces each output by the derivative of the loss with respect to it.
func (b *batch) toLossGradient(outputs []float32, e example) {
	margin := float64(e.label) * float64(outputs[0])
	b.tally.seen[e.label+1]++
	if margin < 0 {
		b.tally.wrong[e.label+1]++
	}
	outputs[0] = float32(-float64(e.label) / (1 + math.Exp(min(margin, 20))))
	for k, wanted := range e.correction {
		off := outputs[1+k] - wanted
		outputs[1+k] = 0
		if e.near {
			outputs[1+k] = correctionWeight * max(-1, min(1, off/huberCorner)) / 4
			b.tally.correctionError += math.Abs(float64(off))
		}
	}
}
