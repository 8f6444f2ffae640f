// How sample-run tells the preloaded library what to do.
#pragma once

// "RATE SOURCE JOB DIRECTORY": samples a second, the first raw_source to try, the run's key, and
// the absolute path of raw/.
#define ENV_SETTINGS "SAMPLE_RUN_SETTINGS"

// A directory on the host of sample-run, for processes that find raw/ gone. It holds a link that
// leads to raw/ after a rename, and a directory that stands in for a raw/ that was removed.
#define ENV_SPARE "SAMPLE_RUN_SPARE"
#define SPARE_RENAMED "/renamed"
#define SPARE_RAW "/raw"

// "BUILD_ID PATH" of the program on the command line, of which a launcher may run a copy.
#define ENV_PROGRAM "SAMPLE_RUN_PROGRAM"
// The inode of the mount namespace in which sample-run will merge.
#define ENV_MOUNTS "SAMPLE_RUN_MOUNTS"

// The bundle's libunwind, beside the preloaded library.
#define BUNDLED_LIBUNWIND "libsample-libunwind-x86_64.so"

// Set for the second run of --count, which loads libsample-count.so from beside the preloaded
// library.
#define ENV_COUNT "SAMPLE_RUN_COUNT"
// With --trace, how many bytes the traces of all ranks may have together.
#define ENV_TRACE "SAMPLE_RUN_TRACE"
// Set by --memory.
#define ENV_MEMORY "SAMPLE_RUN_MEMORY"
// Events beside the time source, each as "NAME TYPE CONFIG CONFIG1 CONFIG2 PERIOD HZ ROLE FLOPS;".
// PERIOD is where to start; it adapts to give HZ samples a second, or stays if HZ is 0.
#define ENV_EVENTS "SAMPLE_RUN_EVENTS"

// "CPU HYBRID MAX_RATE NOTES": the arch_cpu_model for which the events were encoded; 1 if the
// process may run on two kinds of core; the kernel's limit on samples a second; and lines for the
// report.
#define ENV_NODE "SAMPLE_RUN_NODE"

// What the sampler records, in place of an errno, for an event that ENV_NODE keeps it from opening.
enum {
	ERROR_HYBRID_CPU = 4001,
	ERROR_OTHER_CPU
};

enum {
	MIN_RATE_HZ = 1,
	DEFAULT_RATE_HZ = 250,
	MAX_RATE_HZ = 10000
};
