package main

// rotate applies Givens rotations from the last row up. The row common to two rotations stays in registers.
func (t target) rotate() {
	t.specific("rotate", "(panel, givens []T)")
	row, rotation, n, rowBytes := pointer("panel"), pointer("givens"), length("givens"), t.panel*t.bytes
	cpu.loadAddress(rotation, at(rotation, 0).Idx(n, 8))
	advanceBy(times(clone(n), rowBytes/2), row)
	var carry []vector
	for j := range t.panel {
		carry = append(carry, t.load(at(row, j*t.bytes), nil))
	}
	while(n, 2, func() {
		advance(-16, rotation)
		advance(-rowBytes, row)
		cos, sin := t.factor(at(rotation, 0)), t.factor(at(rotation, 8))
		for j, below := range carry {
			above := t.load(at(row, j*t.bytes), nil)
			t.store(t.fma(t.mul(above, sin), below, cos), at(row, rowBytes+j*t.bytes), nil)
			cpu.subtractProductFrom(t, below, sin, t.mul(above, cos))
		}
	})
	for j, v := range carry {
		t.store(v, at(row, j*t.bytes), nil)
	}
	end()
}
