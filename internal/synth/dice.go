package synth

import "math/rand/v2"

// dice is a random stream that lives on the stack, so that drawing a face
// allocates nothing.
type dice struct{ rand.PCG }

func newDice(person int, stream uint64) dice {
	// Odd multipliers spread neighbouring numbers over the whole state.
	return dice{*rand.NewPCG(uint64(person)*0x9e3779b97f4a7c15+1, stream*0xd1342543de82ef95+1)}
}

func (d *dice) between(low, high float64) float64 {
	return low + (high-low)*float64(int64(d.Uint64()>>11))*0x1p-53
}

func (d *dice) within(limit float64) float64 { return d.between(-limit, limit) }

func (d *dice) chance(p float64) bool { return d.between(0, 1) < p }
