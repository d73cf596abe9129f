package linalg

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/facekern/facekern/internal/openblas"
)

func TestTableFollowsBothSidesKernels(t *testing.T) {
	for _, c := range []struct {
		ours, core string
		want       table
	}{
		{"avx512", "Cooperlake", bothAVX512}, {"avx512", "Haswell", oursWider}, {"avx2", "ZEN", bothAVX2},
		{"avx2", "Prescott", oursWider}, {"avx2", "SkylakeX", oursNarrower},
		{"go", "Haswell", withoutAssembly}, {"NEON", "neoversen1", unmeasured},
	} {
		got := measuredTable(c.ours, c.core)
		assert.Equal(t, c.want, got, c)
		assert.True(t, got.sends(stepPencilPotrf, 256) && got.sends(stepPencilPotrf, 16384), c)
	}
}

func TestTableSpans(t *testing.T) {
	spans := table{stepPotrf: {32, 512, 3072}, stepCoded: {6}}
	for size, want := range map[int]bool{31: false, 32: true, 511: true, 512: false, 3072: true} {
		assert.Equal(t, want, spans.sends(stepPotrf, size), size)
	}
	assert.Equal(t, "potrf 32–511 and from 3072; signs from 6", spans.String())
}

func TestDescribe(t *testing.T) {
	defer SetPolicy(SetPolicy(Never))
	want := map[string]string{Measured: "^Go$", Never: "^Go$", Always: `^Go \(FACEKERN_BLAS="always" is ignored because this build has no OpenBLAS\)$`}
	if openblas.Linked {
		want = map[string]string{
			Measured: `^OpenBLAS \S+ \S+ \(.*pencil-potrf from 256.*; the rest in Go\)$`, Never: "^Go$",
			"Always": `^OpenBLAS \S+ \S+ \(every dense step\)$`, "yes": `the rest in Go; FACEKERN_BLAS="yes" is ignored`,
		}
	}
	for policy, pattern := range want {
		SetPolicy(policy)
		assert.Regexp(t, pattern, Describe())
	}
}
