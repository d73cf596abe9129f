package bench

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/facekern/facekern/kernels"
)

// TestMain heads benchmark results with the back end, as a line that benchstat can compare by.
func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() != "" {
		fmt.Println("backend:", kernels.Backend())
	}
	os.Exit(m.Run())
}
