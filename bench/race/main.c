#include "race/race.h"
#include "race/vendor.h"
#include "support/arguments.h"
#include "support/device.h"
#include "support/require.h"
#include "timing.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

static const char *suites = "listed,fused", *names, *path = WORKLOADS;
static int64_t seed, count, step = 1, shortest = 2, longest = 1 << 20;

static race_settings parse(int argc, char **argv, const char **wisdom) {
    race_settings s = {};
    const char *backend = "native";
    int64_t threads = 1, seconds = 0, budget = vendor_device.kind == HOTFFT_CPU ? 40 : 14;
    arguments_parse(
        argc, argv, "Races hotfft against the vendor's library, and checks that they agree.",
        (argument[]){{"suite",
                      "a list of listed, fused, features, random, powers, lengths, backends, "
                      "threads, accuracy",
                      .text = &suites},
                     {"cases", "a list of names from the workloads", .text = &names},
                     {"workloads", "the file of cases", .text = &path},
                     {"backend", "which of hotfft's back ends runs", .text = &backend},
                     {"threads", "for hotfft alone", .number = &threads},
                     {"budget", "milliseconds for each contender of a case", .number = &budget},
                     {"seconds", "starts no case after this long", .number = &seconds},
                     {"seed", "for random problems and new lengths [the time]", .number = &seed},
                     {"count", "random problems [100], or new lengths [200]", .number = &count},
                     {"step", "between the short lengths of the accuracy table", .number = &step},
                     {"shortest", "length in the accuracy table", .number = &shortest},
                     {"longest", "length in the accuracy table", .number = &longest},
                     {"no-peer", "times hotfft alone, unchecked", .on = &s.no_peer},
                     {"explain", "prints how hotfft does each case, or each length's errors",
                      .on = &s.explain},
                     {"wisdom", "where FFTW's measured plans are kept", .text = wisdom},
                     {}});
    require(budget > 0 && step > 0, "--budget and --step must be positive");
    seed = seed ? seed : time(nullptr) % 1000000;
    s.backend = backend_named(backend);
    s.threads = (int)threads;
    s.budget = (double)budget * 1e-3;
    s.deadline = seconds ? seconds_now() + (double)seconds : INFINITY;
    return s;
}

static void race_and_free(const race_settings *s, const char *title, workloads list) {
    if (list.count)
        race(s, title, &list);
    free(list.items);
}

static workloads powers_of_two() {
    workloads list = {};
    for (int is_double = 0; is_double < 2; is_double++)
        for (int64_t n = 16; n <= 1 << 22; n *= 2)
            *workloads_add(&list) = workload_rows(FFT, is_double, 1, n);
    return list;
}

int main(int argc, char **argv) {
    const char *wisdom = WISDOM;
    const race_settings s = parse(argc, argv, &wisdom);
    const bool on_cpu = vendor_device.kind == HOTFFT_CPU;
    const char *set = on_cpu ? "cpu" : "gpu";
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (!device_open(vendor_device))
        return 0;
    vendor_start(wisdom);

    if (list_has(suites, "listed"))
        race_and_free(&s, "The listed cases", workloads_listed(path, set, names));
    if (list_has(suites, "fused"))
        race_and_free(&s,
                      "The fused cases, against hotfft's composition of the vendor's transforms",
                      workloads_listed(path, on_cpu ? "cpu-fused" : "gpu-fused", names));
    if (list_has(suites, "powers"))
        race_and_free(&s, "Single transforms at powers of two", powers_of_two());
    char title[64];
    if (list_has(suites, "features")) {
        snprintf(title, sizeof title, "Features at the shapes of --seed %" PRId64 ", [axes]", seed);
        race_and_free(&s, title, workloads_features(seed, on_cpu ? 200 : 6000));
    }
    if (list_has(suites, "random")) {
        snprintf(title, sizeof title, "Random problems of --seed %" PRId64 ", [axes]", seed);
        race_and_free(&s, title,
                      workloads_random(seed, count ? (int)count : 100, on_cpu ? 1 << 14 : 1 << 20,
                                       on_cpu ? 1 << 25 : 1 << 30));
    }
    if (list_has(suites, "lengths")) {
        stream_new_lengths(&s, seed, count ? (int)count : 200, 100, 4000);
        stream_new_lengths(&s, seed, count ? (int)count : 200, 16000, 160000);
    }
    if (list_has(suites, "backends")) {
        const workloads list =
            workloads_listed(path, set, names ? names : "one-small,whisper-frames,lama,prach");
        compare_backends(&s, &list);
        free(list.items);
    }
    if (list_has(suites, "threads") && on_cpu) {
        const workloads list = workloads_listed(path, set, names);
        scale_threads(&s, &list);
        free(list.items);
    }
    if (list_has(suites, "accuracy"))
        tabulate_accuracy(&s, (int)step, shortest, longest);
    return 0;
}
