package synth

import "math/rand/v2"

// stream is a random number generator that can live on the stack, unlike rand.Rand, so that drawing a face
// allocates nothing.
type stream struct{ rand.PCG }

func newStream(person int, sequence uint64) stream {
	// Odd multipliers spread neighbouring numbers over the whole state.
	return stream{*rand.NewPCG(uint64(person)*0x9e3779b97f4a7c15+1, sequence*0xd1342543de82ef95+1)}
}

func (r *stream) uniform(low, high float64) float64 {
	return low + (high-low)*float64(int64(r.Uint64()>>11))*0x1p-53
}

// jitter is uniform on [−limit, limit).
func (r *stream) jitter(limit float64) float64 { return r.uniform(-limit, limit) }

func (r *stream) chance(p float64) bool { return r.uniform(0, 1) < p }
