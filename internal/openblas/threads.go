//go:build cgo && !noblas && !purego

package openblas

/*
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE

int openblas_get_num_threads(void);
void openblas_set_num_threads(int);
int openblas_get_parallel(void);

// These routines exist in some builds only, and Debian swaps builds after we are linked.
#ifdef _WIN32
static void *find(const char *name) { return 0; }
#else
#include <dlfcn.h>
static void *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }
#endif

static int (*get_openmp_threads)(void);
static void (*set_openmp_threads)(int);

static int find_openmp(void) {
	get_openmp_threads = (int (*)(void))find("omp_get_max_threads");
	set_openmp_threads = (void (*)(int))find("omp_set_num_threads");
	return openblas_get_parallel() == 2 && get_openmp_threads && set_openmp_threads;
}

static int openmp_threads(void) { return get_openmp_threads(); }
static void use_openmp_threads(int n) { set_openmp_threads(n); }

static void end_workers(void) {
	int (*shutdown)(void) = (int (*)(void))find("blas_thread_shutdown_");
	if (shutdown) shutdown();
}
*/
import "C"

import (
	"maps"
	"runtime"
	"sync"

	"github.com/facekern/facekern/internal/parallel"
)

// OpenBLAS runs on the calling thread, because our loops are already parallel and its idle workers spin
// for 0.1 s after each job. The exception is a long LAPACK call, which we cannot split: it gets
// OpenBLAS's threads for as long as it is the only call in the library.
//
// A build on pthreads has one thread count for the process, which the last caller to leave puts back.
// A build on OpenMP reads the count of the calling thread, so each call sets its own.
var usesOpenMP = C.find_openmp() != 0

// OpenBLAS has a fixed table of buffers, at least 50, and crashes when callers outnumber them.
var callerSlots = make(chan struct{}, 32)

var state = struct {
	sync.Mutex
	callers, threaded int // calls in the library, and those of them that want threads
	saved             int // the process's thread count before the first of them
	beforeEnd         int // the count before EndWorkers, or zero
	calls             map[string]int
}{calls: map[string]int{}}

// Calls returns how often each routine of the library has been called, by names such as "dgemm".
func Calls() map[string]int {
	state.Lock()
	defer state.Unlock()
	return maps.Clone(state.calls)
}

// EndWorkers stops the threads that OpenBLAS starts as it loads. They spin for the first 0.1 s, which is
// all that a short command lasts. A long LAPACK call starts them again. Only a program's main may call
// EndWorkers, before any other use of the library.
func EndWorkers() {
	if !usesOpenMP {
		state.beforeEnd = processThreads()
		setProcessThreads(1)
		C.end_workers()
	}
}

func processThreads() int { return int(C.openblas_get_num_threads()) }

// threadsOfCall is how many threads OpenBLAS would give a call from the current thread.
func threadsOfCall() int {
	if usesOpenMP {
		return int(C.openmp_threads())
	}
	return processThreads()
}

func setProcessThreads(n int) {
	if n != processThreads() { // setting it restarts workers that have been ended
		C.openblas_set_num_threads(C.int(n))
	}
}

// call runs one routine of the library.
func call(routine string, threaded bool, run func()) {
	callerSlots <- struct{}{}
	defer func() { <-callerSlots }()
	threads := enter(routine, threaded)
	defer leave(threaded)
	if usesOpenMP {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		before := threadsOfCall()
		C.use_openmp_threads(C.int(min(before, threads)))
		defer C.use_openmp_threads(C.int(before))
	}
	run()
}

func enter(routine string, threaded bool) (threads int) {
	state.Lock()
	defer state.Unlock()
	state.calls[routine]++
	if state.callers++; state.callers == 1 && !usesOpenMP {
		state.saved = processThreads()
	}
	if threaded {
		state.threaded++
	}
	return allotThreads()
}

func leave(threaded bool) {
	state.Lock()
	defer state.Unlock()
	state.callers--
	if threaded {
		state.threaded--
	}
	allotThreads()
}

// allotThreads returns how many threads the calls in the library may each use. On pthreads it sets
// that count, which a running LAPACK routine reads again at each of its BLAS calls.
func allotThreads() (threads int) {
	threads = 1
	if state.callers == 1 && state.threaded == 1 {
		threads = parallel.Threads()
	}
	switch {
	case usesOpenMP:
	case state.callers == 0:
		setProcessThreads(state.saved)
	default:
		setProcessThreads(min(threads, max(state.saved, state.beforeEnd)))
	}
	return threads
}
