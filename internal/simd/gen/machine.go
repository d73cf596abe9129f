package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Both architectures use avo's virtual registers and operands. A routine may use any number of registers, as long as
// those that are live together fit the processor; nothing is spilled.
type (
	register = reg.GPVirtual
	vector   = reg.VecVirtual
	// mask selects the first lanes of a vector, at least one. A nil mask selects them all.
	mask reg.Register
)

// cpu is the architecture that is being written.
var cpu machine

// machine is what differs between architectures.
type machine interface {
	integers
	vectors
	begin(symbol string, signature *gotypes.Signature)
	// end returns from the routine, which it may do in several places.
	end()
	// archRoutines writes those whose algorithm is particular to the architecture.
	archRoutines(t target)
	// write allocates the registers, and writes all the routines to a file.
	write(path string)
}

// integers are 64 bits wide. An Op is a register, a constant or an address, and a dst is a register or an address.
type integers interface {
	move(dst, src Op)
	update(op operation, dst, x Op) // with add, sub or mul
	// loadInt32 extends the sign, and loadUint32 does not.
	loadInt32(from Mem) register
	loadUint32(from Mem) register
	loadAddress(dst register, m Mem)
	// entry returns the address base + 2^logSize·field, where field is bits [first, first+bits) of word.
	entry(base, word register, first, bits, logSize int) Mem
	// offsettable returns an equivalent address to which offsets can be added at no cost.
	offsettable(m Mem) Mem
	// scalesIndex reports whether an address can have a scaled index and an offset at no cost.
	scalesIndex() bool
	// prefetch fetches a line into the first- or second-level cache.
	prefetch(m Mem, level int)
	// shiftIn doubles bits, and adds 1 unless x is zero. It overwrites x.
	shiftIn(bits, x register)

	label(name string)
	jump(to string)
	jumpIf(a Op, c condition, b Op, to string)
	jumpUnless(flag Mem, to string)
	// repeat subtracts step from count, and jumps if count is still at least step.
	repeat(count register, step int, to string)
}

type vectors interface {
	zero(t target) vector
	// binary sets dst to a op b, where b is a vector or an address.
	binary(t target, op operation, dst, a vector, b Op)
	unary(t target, op operation, dst, a vector)
	// multiplyAdd sets sum to sum op a·b, for add or sub.
	multiplyAdd(t target, op operation, sum, a vector, b Op)
	// subtractProductFrom sets v to c − v·a, and may overwrite c.
	subtractProductFrom(t target, v, a, c vector)
	// shift moves the bits of each lane left, or right if n is negative.
	shift(t target, v vector, n int) vector
	// rightShift returns a function that shifts lanes right by the integer at an address.
	rightShift(t target, by Mem) func(v vector)
	// acrossLanes is a horizontal reduction by op, into the first lane.
	acrossLanes(t target, op operation, v vector) vector
	// lanesAbove returns a bit mask of the lanes where v > threshold, or where v is NaN if countsNaN is set. It tests
	// the first count lanes, or all if count is nil. It may overwrite v.
	lanesAbove(t target, v, threshold vector, countsNaN bool, count register) register
	// firstLane overwrites a mask from lanesAbove with the index of its first lane.
	firstLane(lanes register)

	firstLanes(t target, count register) mask
	// load zeroes the lanes that are not selected. Neither it nor store touches the memory under them.
	load(t target, from Mem, only mask) vector
	store(t target, v vector, to Mem, only mask)
	// replaceRest takes the lanes of v that are not selected from other. There must be at least one.
	replaceRest(v, other vector, only mask)
	loadFirst(t target, from Mem) vector
	storeFirst(t target, v vector, to Mem)
	broadcast(t target, from Mem) vector
	// factor is broadcast for a value that is only multiplied by.
	factor(t target, from Mem) vector
	constant(t target, bits uint64) vector
	// loadWidened reads half a vector of uint32 into 64-bit lanes.
	loadWidened(t target, from Mem) vector
	// gather fills each 16 bytes of a vector from an address of its own.
	gather(t target, from func(part int) Mem) vector
}

type operation int

const (
	add operation = iota
	sub
	mul
	div
	minimum
	maximum
	and
	andNot // of the first operand
	or
	addInt64
	shiftLeftInt64
	// zipLow and zipHigh interleave the lanes from one half of each 16 bytes of the operands.
	zipLow
	zipHigh

	duplicate
	sqrt
	int32ToFloat
	float32To64 // from half a vector
	float64To32 // to half a vector
)

// A condition compares signed integers. Its opposite is its number with the last bit flipped.
type condition int

const (
	equal condition = iota
	notEqual
	less
	atLeast
	greater
	atMost
)
