#include "backend/cuda/workers.h"

#include "base/integer.h"
#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_IN_BACKGROUND = 4, STACK_BYTES = 16 << 20 };

/* What C++ registers a thread_local's destructor with. */
extern int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
extern void *__dso_handle;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static bool (*next_step)();
static int running;
static unsigned wakes;
static bool exiting, watches_main_thread;
static int exit_handlers;

static void take_lock() { pthread_mutex_lock(&lock); }
static void drop_lock() { pthread_mutex_unlock(&lock); }

static void start_child() {
    running = 0;
    drop_lock();
}

static void stop() {
    take_lock();
    exiting = true;
    while (running)
        pthread_cond_wait(&ended, &lock);
    drop_lock();
}

static void stop_with_main_thread(void *) { stop(); }

/* Its destructors run before any exit handler, but only it can register one. */
static void watch_main_thread() {
    if (!watches_main_thread && gettid() == getpid())
        watches_main_thread =
            __cxa_thread_atexit_impl(stop_with_main_thread, nullptr, &__dso_handle) == 0;
}

/* For an exit by another thread. Exit handlers run newest first, and the compiler registers its own
 * as it first works, so ours is registered again after the first compiles. */
static void watch_for_exit() {
    if (exit_handlers < 8 && atexit(stop) == 0)
        exit_handlers++;
}

[[gnu::constructor]] static void set_up() {
    pthread_atfork(take_lock, drop_lock, start_child);
    watch_main_thread();
}

static void *work(void *unused) {
    take_lock();
    for (bool more = true; more && !exiting;) {
        const unsigned seen = wakes;
        bool (*const step)() = next_step;
        drop_lock();
        const bool worked = step();
        take_lock();
        if (worked && !exiting)
            watch_for_exit();
        more = worked || wakes != seen;
    }
    running--;
    pthread_cond_broadcast(&ended);
    drop_lock();
    return unused;
}

static bool start_worker() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, work, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    return started;
}

bool hf_workers_wake(bool (*step)(), bool caller_waits) {
    const int cores = hf_default_threads();
    take_lock();
    next_step = step;
    wakes++;
    watch_main_thread();
    if (!running && !exiting)
        watch_for_exit();
    const int64_t background = hf_max(1, hf_min(cores / 2, MOST_IN_BACKGROUND));
    const int64_t wanted = caller_waits ? cores : hf_min(running + 1, background);
    while (!exiting && running < wanted && start_worker())
        running++;
    const bool any = running > 0 && !exiting;
    drop_lock();
    return any;
}
