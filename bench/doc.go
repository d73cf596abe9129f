// Package bench holds facekern's benchmarks, which run on generated faces and need no data set:
//
//	go test -short -run '^$' -bench . ./bench
//
// Names are made of key=value parts, for benchstat. The slow forms that the papers describe exist only
// here, beside tests that check them against the library's. Without -short, BenchmarkMillion runs too.
//
// The command bench/growth runs the benchmarks of growth on each back end, and plots them.
package bench
