package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/simd"
	kit "github.com/facekern/facekern/internal/testkit"
)

// routinesCalled runs a workload under a policy, and returns the OpenBLAS routines that it called.
func routinesCalled(t *testing.T, policy, name string) (routines []string) {
	defer linalg.SetPolicy(linalg.SetPolicy(policy))
	w := kit.Must(workload.New(name))
	before := openblas.Calls()
	require.NoError(t, w.Run())
	for routine, count := range openblas.Calls() {
		if count > before[routine] {
			routines = append(routines, routine)
		}
	}
	return routines
}

func TestWorkloadsCallOpenBLAS(t *testing.T) {
	if !openblas.Linked {
		t.Skip("this build has no OpenBLAS")
	}
	for name, routines := range map[string][]string{
		"eigen/49": {"dsyevd"}, "noise/64-3": {"dsyevr"},
		"pencil/49-49": {"dpotrf", "dsygst", "dsyevd", "dtrsm"}, "pencil/49-3": {"dpotrf", "dsygst", "dsyevr", "dtrsm"},
		"scatter/60x49": {"dsyrk"}, "laplacian/60x49": {"dsyrk", "dgemm"},
		"pca/20x640-5": {"ssyrk", "dsyevd", "sgemm"}, "lda/60x49": {"dsyrk", "dpotrf", "dtrsm"},
		"ldalpp/40x23x19-5": {"dsyrk", "dgemm", "dsygst"},
		"signs/30x200-20":   {"sgemm"}, "ternary/30x200-20": {"sgemm"},
		"gaussian/30x200-20": {"sgemm"}, "gaussian/1x200-20": {"sgemv"},
		"nearest/9x300x13": {"sgemm"}, "nearest/1x300x13": {"sgemv"},
	} {
		assert.Subset(t, routinesCalled(t, linalg.Always, name), routines, name)
		assert.Empty(t, routinesCalled(t, linalg.Never, name), name)
		if simd.Name() == simd.Portable {
			assert.Subset(t, routinesCalled(t, linalg.Measured, name), routines, "%s without assembly", name)
		}
	}
	assert.Contains(t, routinesCalled(t, linalg.Always, "signs/1x200-20"), "sgemv")
	assert.Contains(t, routinesCalled(t, linalg.Measured, "pencil/256-256"), "dpotrf")
}
