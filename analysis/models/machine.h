// What a machine can do, as sample-machine measures it and a machine file holds it
// (docs/machines.md). A figure that is not known is 0.
#pragma once

#include "profile/loop_bodies.h"
#include "profile/work.h"

enum {
	MACHINE_FORMAT = 1 // the version of machine files
};

enum width {
	WIDTH_SCALAR,
	WIDTH_128,
	WIDTH_256,
	WIDTH_512,
	WIDTHS
};
enum precision {
	PRECISION_DOUBLE,
	PRECISION_SINGLE,
	PRECISIONS
};
enum arithmetic {
	ARITHMETIC_PLAIN,
	ARITHMETIC_FMA,
	ARITHMETICS
};
extern const char *const width_names[WIDTHS], *const precision_names[PRECISIONS],
						      *const arithmetic_names[ARITHMETICS];

// Of one core: with the others idle, and with all of the machine's `cores` doing the same.
struct core_rate {
	double alone, together;
};

enum pattern {
	PATTERN_ONE_WAY,  // half a round trip
	PATTERN_EXCHANGE, // two ranks each send a message and receive one
	PATTERN_SEND,     // the part of that in MPI_Isend
	PATTERN_ALLREDUCE,
	PATTERNS
};

struct message_times {
	double bytes, us[PATTERNS];
};

enum {
	MOST_SIZES = 64,
	LONGEST_MACHINE_TEXT = 200
};

struct machine {
	char cpu[LONGEST_MACHINE_TEXT + 1], mpi[LONGEST_MACHINE_TEXT + 1];
	double cores, clock_ghz;
	struct core_rate gflops[WIDTHS][PRECISIONS][ARITHMETICS], gb_per_s[CACHE_LEVELS];
	double ranks, hosts, barrier_us, poll_us;
	struct message_times sizes[MOST_SIZES]; // ascending; each has a one-way time
	int size_count;
};

// Sets `cpu` or `mpi` from any bytes, with single spaces and nothing that a file could not hold.
void machine_set_text(char field[LONGEST_MACHINE_TEXT + 1], const char *text);

// `busy` is how many cores of the host work at once.
double machine_rate(const struct machine *machine, struct core_rate rate, double busy);
// With or without FMA, whichever is faster.
double machine_gflops(const struct machine *machine, enum width width, enum precision precision,
		      double busy);
// The least time for these flops at their widths, none taken as narrower than `narrowest`. A
// width that the machine lacks goes at the next that it has below.
double machine_flop_seconds(const struct machine *machine, const struct work *work,
			    enum width narrowest, double busy);
// The time to load and store the work's bytes at that level; 0 if its bandwidth is not known.
double machine_byte_seconds(const struct machine *machine, const struct work *work,
			    enum cache_level level, double busy);
// Interpolated between the sizes that have the pattern; 0 if none does.
double machine_message_seconds(const struct machine *machine, enum pattern pattern, double bytes);

double work_flops_at(const struct work *work, enum width width);
