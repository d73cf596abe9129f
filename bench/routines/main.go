// Command routines compares each vector routine with its portable Go version, and prints the speed-up.
//
//	go run ./bench/routines             measures this machine
//	go run ./bench/routines -mca TOOL   models arm64 processors on any Linux machine, with qemu-aarch64 and llvm-mca
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/facekern/facekern/internal/simd"
)

func main() {
	log.SetFlags(0)
	mca := flag.String("mca", "", "model arm64 processors with this llvm-mca, which has an llvm-objdump beside it")
	times, once := flag.Bool("times", false, "print the times alone"), flag.Bool("once", false, "make each call once, for a trace")
	flag.Parse()
	switch {
	case *once:
		callEachOnce()
	case *times:
		check(json.NewEncoder(os.Stdout).Encode(measure()))
	case *mca != "":
		model(*mca)
	default:
		compare()
	}
}

func compare() {
	var plain []float64
	portable := exec.Command(must(os.Executable()), "-times")
	portable.Env = append(os.Environ(), "FACEKERN_SIMD="+simd.Portable)
	check(json.Unmarshal(must(portable.Output()), &plain))
	fmt.Printf("| Routine | Precision | %s, ns | Speed-up |\n| --- | --- | --- | --- |\n", simd.Name())
	list := calls()
	for i, nanos := range measure() {
		fmt.Printf("| %s | %.0f | %.1f× |\n", list[i].name, nanos, plain[i]/nanos)
	}
}

// measure returns the best time of each call, in nanoseconds.
func measure() (nanos []float64) {
	const repeats = 20
	for _, c := range calls() {
		best := time.Hour
		for began := time.Now(); time.Since(began) < 30*time.Millisecond; {
			start := time.Now()
			for range repeats {
				c.run()
			}
			best = min(best, time.Since(start))
		}
		nanos = append(nanos, float64(best)/repeats)
	}
	return nanos
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
