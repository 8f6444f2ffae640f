// What the replays of one machine loop say about each of its loads and stores. A stream is the
// addresses of one such instruction.
#pragma once

#include "aggregate/places/places.h"
#include "aggregate/raw/reader.h"

// What a process's replays need of it, after the rest is gone.
struct replayed_process {
	int id;
	GPtrArray *replays;
	GArray *modules; // struct loaded_module, by their index in the raw file
	struct raw_cache caches[IN_MEMORY];
};

struct loaded_module {
	int id; // NONE if it has no replay and is not the program
	uint64_t bias;
};

struct loop_replay {
	const struct replayed_process *process;
	const struct raw_replay *raw;
};

// A stream's address at one sample.
struct sighting {
	const struct loop_replay *replay;
	uint64_t address;
	uint64_t guide;           // where the loop's first strided load was then, or 0
	struct raw_extent extent; // the heap block or static variable around it, if known
};

struct stream {
	const struct code_step *instruction;
	int bytes;
	bool is_store, is_carried;
	enum raw_pattern pattern;
	int64_t step;      // from one trip of the machine loop to the next
	GArray *sightings; // by thread, then in order of time
	uint64_t address;  // in the one replay that all streams are compared in, or 0
	uint64_t footprint;
	uint64_t element; // by the type of its variable, or 0
	// The first stream of those that move together within a few steps, as an unrolled loop's
	// do; and of those that go through the same data, as a stencil's do.
	struct stream *group, *family;
	struct array_access access; // filled in step by step
};

struct loop_streams {
	struct places *places;
	struct binary *binary;
	const struct code_trip *trip;
	const GArray *replays; // struct loop_replay
	GArray *streams;
	int threads;
	double trips; // as in struct body
};

// The first four members must be set.
void streams_find(struct loop_streams *loop);
void streams_free(struct loop_streams *loop);

static inline bool stream_moves(const struct stream *stream)
{
	return stream->pattern == RAW_STRIDED && stream->step;
}

static inline bool sightings_share_thread(const struct sighting *a, const struct sighting *b)
{
	return a->replay->process == b->replay->process &&
	       a->replay->raw->thread == b->replay->raw->thread;
}

static inline uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

// The value below which that share of an array of doubles lies, which it sorts; 0 for an empty one.
double quantile(GArray *values, double share);
