/* The tables that the race prints. */
#ifndef BENCH_RACE_RACE_H
#define BENCH_RACE_RACE_H

#include "race/workload.h"

typedef struct race_settings {
    hotfft_backend backend;
    int threads;
    double budget;   /* seconds for each contender of a case */
    double deadline; /* no case starts after it */
    bool no_peer, explain;
} race_settings;

bool out_of_time(const race_settings *s);
/* Ends the program unless the two results agree to their precision. */
void require_agreement(const char *name, const array *theirs, const array *ours);

/* hotfft against the vendor and a copy. */
void race(const race_settings *s, const char *title, const workloads *list);
void compare_backends(const race_settings *s, const workloads *list);
void scale_threads(const race_settings *s, const workloads *list);
/* `count` lengths between the two, each seen for the first time. */
void stream_new_lengths(const race_settings *s, uint64_t seed, int count, int64_t low,
                        int64_t high);
/* Every `step`th length up to 4096, and samples above it. */
void tabulate_accuracy(const race_settings *s, int step, int64_t shortest, int64_t longest);

#endif
