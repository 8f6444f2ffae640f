// What a counted run found that code did (docs/internals/counting-rules.md), and how that is
// stored.
#pragma once

#include "profile/blob.h"

// In the order of their bits in a packed mask.
enum work_kind {
	WORK_EXECUTIONS, // of an instruction; in a sum, the most of any
	WORK_INSTRUCTIONS,
	WORK_LOADED, // bytes
	WORK_STORED,
	WORK_CALLS,
	WORK_FLOPS,
	WORK_DOUBLE_FLOPS,
	WORK_SINGLE_FLOPS,
	WORK_FLOPS_128, // those in vectors of that many bits
	WORK_FLOPS_256,
	WORK_FLOPS_512,
	WORK_DIVIDES,
	WORK_ROOTS,
	WORK_LOOP_ENTRIES, // of the location's innermost loop
	WORK_LOOP_TRIPS,
	WORK_MISSED_NS, // that the counted run spent there outside its counted copies
	WORK_KINDS,
};

// Amounts stop at INT64_MAX, and are never negative.
struct work {
	int64_t of[WORK_KINDS];
};

static inline int64_t amount_sum(int64_t sum, int64_t amount, int64_t times)
{
	return __builtin_mul_overflow(amount, times, &amount) ||
			       __builtin_add_overflow(sum, amount, &sum)
		       ? INT64_MAX
		       : sum;
}

// Adds other code's work; `work_add_times` adds more executions of the same code.
void work_add(struct work *sum, const struct work *work);
void work_add_times(struct work *sum, const struct work *work, int64_t times);
bool work_is_empty(const struct work *work);
double work_vector_flops(const struct work *work);
double work_flop_bits(const struct work *work); // as in struct sampled_work

extern const struct blob_format work_format, work_list_format;

// Empty work is NULL.
GBytes *work_pack(const struct work *work);
struct work work_unpack(GBytes *packed);

// A thread's work is a list of locations, each with its executions and with what it did besides
// that many times the location's own `work`. A function that is not kept in detail has one
// location, without executions.
struct work_entry {
	int64_t location, executions;
	struct work rest;
};

struct work_list {
	struct cursor cursor; // for reading
	GByteArray *bytes;    // for writing
	struct work_entry last;
};

struct work_list work_list_begin(GBytes *packed);
bool work_list_next(struct work_list *list, struct work *work);
void work_list_append(struct work_list *list, int location, const struct work *work);

// Work as samples and the machine code tell it. Where instructions were not counted, each
// nanosecond stands for one, and only ratios mean anything.
struct sampled_work {
	double samples, instructions, flops, vector_flops;
	double flop_bits; // the sum, over the flops in vectors, of their vectors' bits
	double loaded_bytes, stored_bytes;
};

// Of the mean instruction.
struct sampled_work sampled_work_of_mix(const struct work *mix);
struct sampled_work sampled_work_unpack(GBytes *packed);

static inline void sampled_work_add(struct sampled_work *sum, const struct sampled_work *work,
				    double times)
{
	sum->samples += times * work->samples;
	sum->instructions += times * work->instructions;
	sum->flops += times * work->flops;
	sum->vector_flops += times * work->vector_flops;
	sum->flop_bits += times * work->flop_bits;
	sum->loaded_bytes += times * work->loaded_bytes;
	sum->stored_bytes += times * work->stored_bytes;
}

// The time and the counts that a row's or a thread's rates come from.
struct rate_inputs {
	double work_s; // in code that is no MPI or OpenMP runtime
	double sure_s; // the part of that whose counts are known
	// These go together, and leave out functions that were not covered.
	double seconds, samples, cycles, instructions, flops, vector_flops;
};

void rate_inputs_add(struct rate_inputs *sum, const struct rate_inputs *rate_inputs, double times);
GBytes *rate_inputs_pack(const struct rate_inputs *rate_inputs);
struct rate_inputs rate_inputs_unpack(GBytes *packed);
