// The records of replayed loops, and of what they are judged against.
#include "aggregate/raw/records.h"
#include "base/arrays.h"

static const uint64_t ADDRESS_LIMIT = 1ULL << 57;

static struct raw_access take_access(struct reader *reader, uint64_t low, uint64_t last_address)
{
	struct raw_access access = {.pc = low + below(reader, UINT32_MAX)};
	unsigned flags = below(reader, 2ULL * RAW_IS_CARRIED);
	access.pattern = flags % RAW_PATTERNS;
	access.is_store = flags & RAW_IS_STORE;
	access.is_carried = flags & RAW_IS_CARRIED;
	access.bytes = below(reader, UINT16_MAX);
	access.step = raw_unfold_sign(below(reader, 1ULL << 32));
	access.address = (last_address + raw_unfold_sign(number(reader))) % ADDRESS_LIMIT;
	for_each (const struct raw_extent, block, reader->heap_blocks)
		if (access.address - block->start < block->size)
			access.block = *block;
	return access;
}

static void read_replay(struct reader *reader)
{
	struct raw_replay *replay = g_new0(struct raw_replay, 1);
	replay->module = below(reader, RAW_MAX_MODULES + 1) - 1;
	replay->low = below(reader, ADDRESS_LIMIT);
	replay->high = replay->low + below(reader, UINT32_MAX);
	replay->pc = replay->low + below(reader, UINT32_MAX);
	replay->thread = below(reader, RAW_MAX_THREADS);
	replay->us = below(reader, RAW_REPLAY_US_WRAP);
	replay->samples = 1U << below(reader, RAW_HIGHEST_RARITY + 1);
	replay->trips_left = number(reader);
	replay->pointers = g_steal_pointer(&reader->pointers);
	replay->accesses = g_array_new(FALSE, FALSE, sizeof(struct raw_access));
	for (struct raw_access access = {0}; reader->fields.at < reader->fields.end;) {
		access = take_access(reader, replay->low, access.address);
		g_array_append_val(replay->accesses, access);
	}
	g_ptr_array_add(reader->process->replays, replay);
}

static void read_heap_block(struct reader *reader)
{
	const guint most = 256; // more than the sampler remembers
	number(reader);
	struct raw_extent block = {.start = below(reader, ADDRESS_LIMIT)};
	block.size = below(reader, ADDRESS_LIMIT);
	GArray *blocks = reader->heap_blocks;
	for (guint i = blocks->len; i--;)
		if (g_array_index(blocks, struct raw_extent, i).start == block.start ||
		    (!i && blocks->len == most))
			g_array_remove_index(blocks, i);
	if (block.size)
		g_array_append_val(blocks, block);
}

static void read_pointer(struct reader *reader)
{
	number(reader);
	struct held_address pointer = {.place = number(reader)};
	pointer.address = number(reader);
	if (!reader->pointers)
		reader->pointers = g_array_new(FALSE, FALSE, sizeof pointer);
	g_array_append_val(reader->pointers, pointer);
}

static void read_vectors(struct reader *reader)
{
	number(reader);
	reader->process->vector_bits = (int)below(reader, UINT16_MAX);
}

static void read_cache(struct reader *reader)
{
	number(reader);
	uint64_t level = number(reader);
	struct raw_cache cache = {.bytes = below(reader, UINT32_MAX) << 10};
	cache.cpus = below(reader, UINT16_MAX);
	if (level - 1 < G_N_ELEMENTS(reader->process->caches))
		reader->process->caches[level - 1] = cache;
}

record_reader *const replay_records[RECORD_TYPES] = {
	[RAW_REPLAY] = read_replay,   [RAW_HEAP_BLOCK] = read_heap_block,
	[RAW_POINTER] = read_pointer, [RAW_VECTORS] = read_vectors,
	[RAW_CACHE] = read_cache,
};
