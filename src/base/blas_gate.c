/*
 * The host's system picks the BLAS, and OpenBLAS's three builds each need other care:
 * - serial: concurrent calls give wrong answers, so they take turns;
 * - pthreads: right, but many times slower beside our workers unless held to one thread;
 * - OpenMP: as slow, and its limit only binds the thread that sets it.
 */
#include "base/platform.h"

#include <pautoml/support.h>

enum threading {
    OTHER_BLAS = -1,
    SERIAL = 0,
    PTHREADS = 1,
    OPENMP = 2
};

static struct {
    enum threading threading;
    int (*get_threads)(void);
    void (*set_threads)(int);
    int threads_inside;
    int hosts_limit;
} gate = {.threading = OTHER_BLAS};

static pthread_once_t detected = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int depth;
static _Thread_local int own_openmp_limit;

static void lock_gate(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_gate(void)
{
    pthread_mutex_unlock(&lock);
}

static void detect(void)
{
    int (*get_parallel)(void) = (int (*)(void))pa_find_function("openblas_get_parallel");
    if (get_parallel == NULL) {
        return;
    }
    const enum threading threading = (enum threading)get_parallel();
    const int openmp = threading == OPENMP;
    gate.get_threads = (int (*)(void))pa_find_function(openmp ? "omp_get_max_threads"
                                                              : "openblas_get_num_threads");
    gate.set_threads = (void (*)(int))pa_find_function(openmp ? "omp_set_num_threads"
                                                              : "openblas_set_num_threads");
    if (gate.get_threads != NULL && gate.set_threads != NULL) {
        gate.threading = threading;
    }
    /* A forked child must not inherit the lock while another thread holds it. */
    pthread_atfork(lock_gate, unlock_gate, unlock_gate);
}

void pautoml_blas_enter(void)
{
    if (depth++ > 0) {
        return;
    }
    pthread_once(&detected, detect);
    if (gate.threading == SERIAL) {
        lock_gate();
    } else if (gate.threading == OPENMP) {
        own_openmp_limit = gate.get_threads();
        gate.set_threads(1);
    } else if (gate.threading == PTHREADS) {
        lock_gate();
        if (gate.threads_inside++ == 0) {
            gate.hosts_limit = gate.get_threads();
            gate.set_threads(1);
        }
        unlock_gate();
    }
}

void pautoml_blas_leave(void)
{
    if (depth == 0 || --depth > 0) {
        return;
    }
    if (gate.threading == SERIAL) {
        unlock_gate();
    } else if (gate.threading == OPENMP) {
        gate.set_threads(own_openmp_limit);
    } else if (gate.threading == PTHREADS) {
        lock_gate();
        if (--gate.threads_inside == 0) {
            gate.set_threads(gate.hosts_limit);
        }
        unlock_gate();
    }
}
