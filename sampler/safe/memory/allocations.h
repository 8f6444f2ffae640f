// Samples the bytes that the program allocates, and follows the sampled blocks until they are
// freed. A large block counts exactly. Small ones are sampled at intervals of bytes, which are as
// short as their cost allows. Signal-safe.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/stacks/tree.h"

// Of one thread.
struct allocations {
	struct pool sites;
	struct map sites_by_node;
	uint64_t interval; // in bytes
	uint64_t debt_ns, last_ticks;
};

// What a block stands for; 0 bytes if it is not sampled.
struct weight {
	uint64_t bytes, allocations; // the latter as in RAW_ALLOCATIONS
};

// Every allocation that is smaller than this only takes its size off it.
extern THREAD_LOCAL uint64_t allocations_countdown;
// For all other allocations.
struct weight allocations_weigh(struct allocations *own, uint64_t size);
// The thread must be busy.
void allocations_add(struct allocations *own, const struct node *node, const void *block,
		     struct weight weight);

enum {
	ALLOCATION_BUCKETS = 1 << 20
};
extern struct sampled_block **allocations_buckets __attribute__((visibility("hidden")));

// Neighbouring blocks have neighbouring buckets, which spares the caches.
static inline struct sampled_block **allocations_bucket(const void *block)
{
	return &allocations_buckets[((uint64_t)block >> 4) % ALLOCATION_BUCKETS];
}

// Before the block is freed, if its bucket is not empty.
void allocations_remove(const void *block);

// False without memory.
bool allocations_start(void);
void allocations_after_fork(void);

// For the raw writer. The number changes when any site may have.
uint64_t allocations_changes(void);
void allocations_write(struct raw_writer *writer, struct allocations *own, uint32_t count,
		       bool whole);
