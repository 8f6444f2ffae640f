#include "sampler/safe/memory/allocations.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

#include <sys/mman.h>

enum {
	// A line that holds a tenth of the heap then has 400 samples, which is good to 5%.
	SAMPLES_OF_HEAP = 4096,
	SHORTEST_INTERVAL = 64,
	// For cost alone the interval grows no further, or one block could stand for far too much.
	LONGEST_CHEAP_INTERVAL = 512 << 10,
	// A sample costs about 1% of this. A burst may go on for MOST_DEBT_NS of such time.
	NS_PER_SAMPLE = 40 * NS_PER_US,
	MOST_DEBT_NS = 800 * NS_PER_MS,
	PATIENCE_MS = 1000,
};

struct allocation_site {
	uint32_t node;
	uint64_t allocations, allocated, live;
	// What was live at the heap's peak with this number. At any later peak, it was `live`.
	uint64_t at_peak, peak_number;
	uint64_t written; // belongs to the raw writer
};

struct sampled_block {
	const void *address;
	struct allocation_site *site;
	uint64_t bytes;
	struct sampled_block *next;
};

THREAD_LOCAL uint64_t allocations_countdown;
struct sampled_block **allocations_buckets;

static THREAD_LOCAL bool has_lock;
static struct heap {
	uint32_t lock;
	struct pool blocks;
	struct sampled_block *unused;
	uint64_t live, peak, peak_number, changes;
} heap;

bool allocations_start(void)
{
	return (allocations_buckets = sys_map(ALLOCATION_BUCKETS * sizeof(struct sampled_block *)));
}

void allocations_after_fork(void)
{
	heap = (struct heap){0};
	allocations_countdown = 0;
	if (allocations_buckets)
		sys(SYS_madvise, allocations_buckets,
		    ALLOCATION_BUCKETS * sizeof(struct sampled_block *), MADV_DONTNEED);
}

static void adapt_interval(struct allocations *own, uint64_t now)
{
	uint64_t paid_ns = ticks_to_ns(ticks_between(own->last_ticks, now));
	own->debt_ns =
		MIN(own->debt_ns + NS_PER_SAMPLE - MIN(paid_ns, own->debt_ns + NS_PER_SAMPLE),
		    MOST_DEBT_NS);
	own->last_ticks = now;
	uint64_t interval = own->debt_ns == MOST_DEBT_NS
				    ? MIN(own->interval + own->interval / 8, LONGEST_CHEAP_INTERVAL)
				    : own->interval - own->interval / 8;
	own->interval = MAX(interval, MAX(LOAD(heap.live) / SAMPLES_OF_HEAP, SHORTEST_INTERVAL));
}

// Each sample stands for the interval that was in force when its distance was drawn.
struct weight allocations_weigh(struct allocations *own, uint64_t size)
{
	uint64_t now = ticks_now(), draw = raw_mix(now);
	if (!allocations_countdown) { // a thread starts anywhere in an interval
		adapt_interval(own, now);
		allocations_countdown = 1 + draw % own->interval;
	}
	if (size >= own->interval + own->interval / 2) {
		uint64_t before = own->interval;
		adapt_interval(own, now);
		allocations_countdown =
			1 + scaled(allocations_countdown - 1, own->interval, before);
		return (struct weight){size, RAW_WHOLE_ALLOCATION};
	}
	uint64_t bytes = 0, left = size;
	while (left >= allocations_countdown) {
		left -= allocations_countdown;
		bytes += own->interval;
		adapt_interval(own, now);
		draw = raw_mix(draw);
		allocations_countdown = own->interval / 2 + draw % own->interval;
	}
	allocations_countdown -= left;
	return (struct weight){bytes, bytes ? bytes * RAW_WHOLE_ALLOCATION / size : 0};
}

// A signal handler may free a block while its thread has the lock.
static bool take_lock(void)
{
	if (has_lock)
		return false;
	has_lock = true;
	SIGNAL_FENCE();
	return has_lock = sys_lock(&heap.lock, PATIENCE_MS);
}

static void drop_lock(void)
{
	sys_unlock(&heap.lock);
	SIGNAL_FENCE();
	has_lock = false;
}

static uint64_t live_at_peak(const struct allocation_site *site)
{
	return site->peak_number == heap.peak_number ? site->at_peak : site->live;
}

static void change_live(struct allocation_site *site, int64_t bytes)
{
	site->at_peak = live_at_peak(site);
	site->peak_number = heap.peak_number;
	site->live += bytes;
	STORE(heap.live, heap.live + bytes);
	if (heap.live > heap.peak) {
		heap.peak = heap.live;
		heap.peak_number++;
	}
	STORE(heap.changes, heap.changes + 1);
}

static void remove_locked(const void *address)
{
	struct sampled_block **link = allocations_bucket(address);
	while (*link && (*link)->address != address)
		link = &(*link)->next;
	struct sampled_block *block = *link;
	if (!block)
		return;
	STORE(*link, block->next);
	change_live(block->site, -(int64_t)block->bytes);
	block->next = heap.unused;
	heap.unused = block;
}

void allocations_remove(const void *block)
{
	if (!take_lock())
		return;
	remove_locked(block);
	drop_lock();
}

static struct allocation_site *site_at(struct allocations *own, const struct node *node)
{
	struct allocation_site *site = map_get(&own->sites_by_node, node->index + 1);
	if (site)
		return site;
	site = pool_prepare(&own->sites, sizeof *site);
	if (!site || !map_put(&own->sites_by_node, node->index + 1, site))
		return NULL;
	site->node = node->index;
	pool_publish(&own->sites);
	return site;
}

static struct sampled_block *take_block(void)
{
	struct sampled_block *block = heap.unused;
	if (block)
		heap.unused = block->next;
	else if ((block = pool_prepare(&heap.blocks, sizeof *block)))
		pool_publish(&heap.blocks);
	return block;
}

void allocations_add(struct allocations *own, const struct node *node, const void *address,
		     struct weight weight)
{
	struct allocation_site *site = node ? site_at(own, node) : NULL;
	struct sampled_block *block = NULL, **bucket = allocations_bucket(address);
	if (site && take_lock()) {
		remove_locked(address); // in case it was freed unseen
		if ((block = take_block())) {
			*block = (struct sampled_block){address, site, weight.bytes, *bucket};
			STORE(*bucket, block);
			site->allocations += weight.allocations;
			site->allocated += weight.bytes;
			change_live(site, (int64_t)weight.bytes);
		}
		drop_lock();
	}
	if (!block)
		process_lose(RAW_LOST_ALLOCATIONS);
}

uint64_t allocations_changes(void)
{
	return LOAD(heap.changes);
}

// Without the lock, as its holder may be the thread that waits for this write.
void allocations_write(struct raw_writer *writer, struct allocations *own, uint32_t count,
		       bool whole)
{
	for (uint32_t i = 0; i < count; i++) {
		struct allocation_site *site = pool_at(&own->sites, i, sizeof *site);
		uint64_t allocated = LOAD(site->allocated), live = LOAD(site->live);
		uint64_t at_peak = live_at_peak(site);
		uint64_t stamp = raw_mix(raw_mix(allocated + 1) + live) + at_peak;
		if (whole || site->written != stamp)
			raw_put(writer, RAW_ALLOCATIONS, RAW_NUMBER(i), RAW_NUMBER(site->node),
				RAW_NUMBER(LOAD(site->allocations)), RAW_NUMBER(allocated),
				RAW_NUMBER(at_peak), RAW_NUMBER(live));
		site->written = stamp;
	}
}
