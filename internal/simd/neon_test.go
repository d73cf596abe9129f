package simd

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func neonSource(t *testing.T) string {
	source, err := os.ReadFile("neon_arm64.s")
	require.NoError(t, err)
	return string(source)
}

// R18 belongs to macOS and Windows, and the rest to Go.
func TestNEONLeavesReservedRegistersAlone(t *testing.T) {
	assert.Empty(t, regexp.MustCompile(`\b[Rx](18|2[7-9]|30)\b`).FindString(neonSource(t)))
}

func TestNEONWordsDisassembleToTheirComments(t *testing.T) {
	tool := os.Getenv("LLVM_MC")
	if tool == "" {
		t.Skip("set LLVM_MC to llvm-mc, as make test-arm64 does")
	}
	words := regexp.MustCompile(`WORD \$0x(..)(..)(..)(..) // (.*)`).FindAllStringSubmatch(neonSource(t), -1)
	require.Len(t, words, strings.Count(neonSource(t), "WORD"))
	var bytes strings.Builder
	for _, w := range words {
		fmt.Fprintf(&bytes, "0x%s 0x%s 0x%s 0x%s\n", w[4], w[3], w[2], w[1])
	}
	disassemble := exec.CommandContext(t.Context(), tool, "--disassemble", "-triple=aarch64", "-mattr=+dotprod")
	disassemble.Stdin = strings.NewReader(bytes.String())
	text, err := disassemble.CombinedOutput()
	require.NoError(t, err, "%s", text)
	lines := strings.Split(strings.TrimSpace(strings.TrimPrefix(string(text), "\t.text")), "\n")
	require.Len(t, lines, len(words))
	for i, line := range lines {
		require.Equal(t, words[i][5], strings.Join(strings.Fields(line), " "), words[i][0])
	}
}
