#include "sampler/count/blocks.h"

#define N RAW_NUMBER
#define S RAW_STRING

static struct pool blocks; // by counter

int blocks_add(struct code_block block)
{
	struct code_block *place =
		blocks.count < RAW_MAX_CODE_BLOCKS ? pool_prepare(&blocks, sizeof *place) : NULL;
	if (!place)
		return NO_COUNTER;
	*place = block;
	return (int)pool_publish(&blocks);
}

static void write_block(struct raw_writer *writer, const struct code_block *block, uint32_t counter,
			uint64_t count)
{
	struct module *module = block->module;
	// Generated code has no file to decode, and the sampler's libraries are not the program.
	if (!module->path || (module->index && module->index < units_lasting))
		return;
	if (!module->written)
		raw_put(writer, RAW_CODE_MODULE, N(module->index), S(module->path),
			S(module->build_id), N(module->size), N(module->mtime_ns));
	module->written = true;
	raw_put(writer, RAW_CODE_BLOCK, N(counter), N(count), N(module->index),
		N(block->pc - module->bias), N(block->size), N(block->kind));
}

// Backwards, so that each sum is whole by its turn. It gathers in the counter that no code uses.
void blocks_write(struct raw_writer *writer, struct counters *counters)
{
	for (uint32_t i = LOAD(blocks.count); i--;) {
		uint64_t count = LOAD(counters->counts[i]);
		if (!count)
			continue;
		const struct code_block *block = pool_at(&blocks, i, sizeof *block);
		if (block->is_summed)
			counters->counts[i] = 0;
		if (block->follows != NO_COUNTER)
			counters->counts[block->follows] += count;
		write_block(writer, block, i, count);
	}
}
