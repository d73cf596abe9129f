package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/facekern/facekern/internal/simd"
)

// The model runs each call under qemu, which lists the instructions that it executes, and gives that list to llvm-mca.
// So it includes the set-up and the tails, and takes every load to hit the cache and every branch to be predicted.

// processors are the names of llvm-mca's models.
var processors = []string{"neoverse-n1", "neoverse-v1", "apple-m1"}

// The trace follows the first thread alone. Only a lock taken in init is sure to keep main on that thread.
func init() { runtime.LockOSThread() }

func callEachOnce() {
	for _, c := range calls() {
		boundary()
		c.run()
	}
	boundary()
}

// boundary marks the start and end of each call in the trace.
//
//go:noinline
func boundary() {}

// model prints the speed-ups that llvm-mca predicts for each of the processors.
func model(mca string) {
	folder := must(os.MkdirTemp("", "routines"))
	defer func() { check(os.RemoveAll(folder)) }()
	binary := filepath.Join(folder, "routines")
	build := exec.Command("go", "build", "-o", binary, "github.com/facekern/facekern/bench/routines")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	p := disassemble(strings.Replace(mca, "llvm-mca", "llvm-objdump", 1), binary)
	list, vector, plain := calls(), p.trace(binary, "neon"), p.trace(binary, simd.Portable)

	// Peak throughput, in each precision: the tile's multiply-adds with no other instruction.
	peaks := make([]string, 2)
	for i := range 24 {
		peaks[0] += fmt.Sprintf("fmla v%d.4s, v30.4s, v31.s[0]\n", i)
		peaks[1] += fmt.Sprintf("fmla v%d.2d, v30.2d, v31.d[0]\n", i)
	}
	peaks = []string{strings.Repeat(peaks[0], tileDepth), strings.Repeat(peaks[1], tileDepth)}
	rows := make([]string, len(list))
	for _, processor := range processors {
		ours, portable, peakCycles := cycles(mca, processor, vector), cycles(mca, processor, plain), cycles(mca, processor, peaks)
		for i, c := range list {
			rows[i] += fmt.Sprintf(" | %.1f×", portable[i]/ours[i])
			if strings.HasPrefix(c.name, "Tile") {
				rows[i] += fmt.Sprintf(", %.0f%% of peak", 100*peakCycles[0]/ours[i])
				peakCycles = peakCycles[1:]
			}
		}
	}
	fmt.Printf("| Routine | Precision | %s |\n|%s\n", strings.Join(processors, " | "), strings.Repeat(" --- |", 2+len(processors)))
	for i, c := range list {
		fmt.Printf("| %s%s |\n", c.name, rows[i])
	}
}

// program is a disassembled binary. Addresses are in hexadecimal.
type program struct {
	code     map[string]string // the instruction at each address
	boundary string            // the address of func boundary
}

func disassemble(objdump, binary string) program {
	p, text := program{code: map[string]string{}}, string(must(exec.Command(objdump, "-d", "--no-show-raw-insn", binary).Output()))
	// llvm-mca cannot read addresses, and charges a call 100 cycles, so all become plain branches.
	address, calls := regexp.MustCompile(`0x[0-9a-f]+ <.*`), regexp.MustCompile(`^(bl|blr|ret)\b.*`)
	// The scheduler interrupts a traced program often, and is no part of any call.
	counted := regexp.MustCompile(`<(main\.|math\.|runtime\.(mem|duff)|.*/simd\.)`)
	for function := range strings.SplitSeq(text, "\n\n") {
		heading, body, _ := strings.Cut(function, "\n")
		if start, ok := strings.CutSuffix(heading, " <main.boundary>:"); ok {
			p.boundary = strings.TrimLeft(start, "0")
		} else if !counted.MatchString(heading) {
			continue
		}
		for line := range strings.Lines(body) {
			at, instruction, _ := strings.Cut(strings.TrimSpace(line), ":")
			p.code[at] = calls.ReplaceAllString(address.ReplaceAllString(strings.TrimSpace(instruction), "."), "b .") + "\n"
		}
	}
	return p
}

// trace returns the instructions of each call under an instruction set.
func (p program) trace(binary, set string) (traces []string) {
	run := exec.Command("qemu-aarch64", "-d", "exec,nochain", binary, "-once")
	// qemu renamed the setting in 8.1.
	run.Env = append(os.Environ(), "QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", "FACEKERN_SIMD="+set, "GODEBUG=asyncpreemptoff=1", "GOGC=off")
	lines := bufio.NewScanner(must(run.StderrPipe()))
	check(run.Start())
	var trace strings.Builder
	for started := false; lines.Scan(); {
		fields := strings.Split(lines.Text(), "/") // "Trace 0: host [flags/address/…"
		if !strings.HasPrefix(fields[0], "Trace 0:") {
			continue
		}
		if at := strings.TrimLeft(fields[1], "0"); at == p.boundary {
			if started {
				traces = append(traces, trace.String())
			}
			started = true
			trace.Reset()
		} else if started {
			trace.WriteString(p.code[at])
		}
	}
	check(run.Wait())
	return traces
}

// cycles returns what llvm-mca predicts for each trace.
func cycles(mca, processor string, traces []string) (counts []float64) {
	run := exec.Command(mca, "-mtriple=aarch64", "-mcpu="+processor, "-iterations=1", "-all-views=false", "-summary-view")
	run.Stdin = strings.NewReader("# LLVM-MCA-BEGIN\n" + strings.Join(traces, "# LLVM-MCA-END\n# LLVM-MCA-BEGIN\n") + "# LLVM-MCA-END\n")
	run.Stderr = os.Stderr
	for _, found := range regexp.MustCompile(`Total Cycles: +(\d+)`).FindAllSubmatch(must(run.Output()), -1) {
		counts = append(counts, must(strconv.ParseFloat(string(found[1]), 64)))
	}
	if len(counts) != len(traces) {
		log.Fatalf("%s gave %d results for %d traces", mca, len(counts), len(traces))
	}
	return counts
}
