#include "base/pool.h"
#include "support/test.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TASKS = 97 };

typedef struct tally {
    int threads;
    int runs[TASKS];
    atomic_int busy[HF_MAX_THREADS], faults;
} tally;

static void count_task(void *context, int64_t index, int worker) {
    tally *t = context;
    t->faults += worker >= t->threads || t->busy[worker]++ != 0;
    t->runs[index]++;
    t->busy[worker]--;
}

static void *count_rounds(void *faults) {
    for (int round = 0; round < 1000; round++) {
        tally t = {.threads = 1 + round % 5};
        const int count = round % TASKS;
        hf_parallel_for(t.threads, count, count_task, &t);
        for (int i = 0; i < TASKS; i++)
            t.faults += t.runs[i] != (i < count);
        *(atomic_int *)faults += t.faults;
    }
    return nullptr;
}

static void each_task_runs_once_however_many_callers_compete(void **) {
    atomic_int faults = 0;
    pthread_t callers[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&callers[i], nullptr, count_rounds, &faults), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(callers[i], nullptr);
    assert_int_equal(faults, 0);
}

typedef struct meeting {
    pthread_barrier_t everyone;
    int rounding[3];
} meeting;

static void meet(void *context, int64_t, int worker) {
    meeting *m = context;
    m->rounding[worker] = fegetround();
    pthread_barrier_wait(&m->everyone);
}

static void sleeping_workers_wake_and_round_as_the_caller_does(void **) {
    const int modes[] = {FE_UPWARD, FE_TONEAREST};
    for (int i = 0; i < 2; i++) {
        meeting m;
        pthread_barrier_init(&m.everyone, nullptr, 3);
        usleep(5000);
        fesetround(modes[i]);
        hf_parallel_for(3, 3, meet, &m);
        for (int worker = 0; worker < 3; worker++)
            assert_int_equal(m.rounding[worker], modes[i]);
        pthread_barrier_destroy(&m.everyone);
    }
}

static void idle_workers_use_no_processor_time(void **) {
    hf_parallel_for(4, TASKS, count_task, &(tally){.threads = 4});
    usleep(20000);
    const clock_t before = clock();
    usleep(200000);
    assert_in_range(clock() - before, 0, CLOCKS_PER_SEC / 20);
}

static int threads_in_a_child(const char *setting) {
    const pid_t child = fork();
    if (child == 0) {
        setenv("HOTFFT_THREADS", setting, 1);
        _exit(hf_default_threads());
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static void a_forked_child_takes_one_thread_unless_told(void **) {
    assert_true(hf_default_threads() >= 1);
    assert_int_equal(threads_in_a_child(""), 1);
    assert_int_equal(threads_in_a_child("5"), 5);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_however_many_callers_compete),
        cmocka_unit_test(sleeping_workers_wake_and_round_as_the_caller_does),
        cmocka_unit_test(idle_workers_use_no_processor_time),
        cmocka_unit_test(a_forked_child_takes_one_thread_unless_told)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
