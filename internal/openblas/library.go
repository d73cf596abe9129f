//go:build cgo && !noblas && !purego

package openblas

/*
#cgo !darwin LDFLAGS: -llapacke -lopenblas
#cgo darwin LDFLAGS: -lopenblas
#cgo darwin,arm64 CFLAGS: -I/opt/homebrew/opt/openblas/include
#cgo darwin,arm64 LDFLAGS: -L/opt/homebrew/opt/openblas/lib
#cgo darwin,amd64 CFLAGS: -I/usr/local/opt/openblas/include
#cgo darwin,amd64 LDFLAGS: -L/usr/local/opt/openblas/lib

#if !(__has_include(<openblas_config.h>) || __has_include(<openblas/openblas_config.h>)) || !(__has_include(<lapacke.h>) || __has_include(<lapacke/lapacke.h>))
#error "facekern needs OpenBLAS and LAPACKE. Debian, Ubuntu: apt install libopenblas-dev liblapacke-dev. Fedora: dnf install openblas-devel lapack-devel. macOS: brew install openblas. conda: openblas liblapacke. Or build without them: -tags noblas"
#endif

char *openblas_get_config(void);
char *openblas_get_corename(void);
*/
import "C"

import (
	"strings"
	"sync"
)

// Linked reports whether this build can call OpenBLAS.
const Linked = true

// Loaded describes the library.
func Loaded() Library { return loaded() }

// The library builds its answer in a static buffer, so ask once.
var loaded = sync.OnceValue(func() Library {
	words := strings.Fields(C.GoString(C.openblas_get_config()))
	return Library{strings.Join(words[:min(2, len(words))], " "), C.GoString(C.openblas_get_corename())}
})
