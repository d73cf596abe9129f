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

int openblas_get_num_threads(void);
void openblas_set_num_threads(int);
char *openblas_get_config(void);
char *openblas_get_corename(void);

// Only builds with a pool of threads have this routine.
#ifdef __ELF__
int blas_thread_shutdown_(void) __attribute__((weak));
static void end_workers(void) { if (blas_thread_shutdown_) blas_thread_shutdown_(); }
#else
static void end_workers(void) {}
#endif
*/
import "C"

import (
	"strings"
	"sync"
)

// Linked reports whether this build calls OpenBLAS.
const Linked = true

// Describe names the library's version and the kernels that it chose.
func Describe() string { return description() }

// The library builds its answer in a static buffer, so ask once.
var description = sync.OnceValue(func() string {
	words := strings.Fields(C.GoString(C.openblas_get_config()))
	return strings.Join(append(words[:min(2, len(words))], C.GoString(C.openblas_get_corename())), " ")
})

// OpenBLAS has a fixed table of buffers, at least 50, and crashes when callers outnumber them.
var admitted = make(chan struct{}, 32)

var threads struct {
	sync.Mutex
	callers int
	before  int
}

func threadCount() int { return int(C.openblas_get_num_threads()) }

func setThreadCount(n int) {
	if n != threadCount() { // setting it restarts workers that have been ended
		C.openblas_set_num_threads(C.int(n))
	}
}

// EndWorkers stops the threads that OpenBLAS starts as it loads. We never use them, and they spin for
// the first 0.1 s, which is all that a short command lasts. Only a program's main may call it, first.
func EndWorkers() {
	setThreadCount(1)
	C.end_workers()
}

// enter admits a caller and keeps OpenBLAS on the calling thread: our loops are already parallel, and
// its own workers would spin for 0.1 s afterwards. The thread count belongs to the whole process, so
// the last caller to leave puts it back.
func enter() {
	admitted <- struct{}{}
	threads.Lock()
	defer threads.Unlock()
	if threads.callers++; threads.callers == 1 {
		threads.before = threadCount()
		setThreadCount(1)
	}
}

func leave() {
	threads.Lock()
	defer threads.Unlock()
	if threads.callers--; threads.callers == 0 {
		setThreadCount(threads.before)
	}
	<-admitted
}
