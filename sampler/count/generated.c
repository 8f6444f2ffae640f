#include "sampler/count/generated.h"

#include "sampler/count/gate.h"
#include "sampler/count/mappings.h"
#include "sampler/count/region.h"
#include "sampler/count/region_copy.h"
#include "sampler/safe/stacks/trampolines.h"

enum {
	MOST_VERSIONS = 32, // at one address
	MOST_COPIES = 1 << 14,
	MOST_STEPS = 1 << 20, // in all of them
};

// `start` only says where the copies are put.
static struct module glue_module = {.start = (uint64_t)gate, .code_end = INT64_MAX},
		     kernel_module = {.start = (uint64_t)gate, .code_end = INT64_MAX};
// The last two never have entries, so that no version leads into another without its comparison.
static struct unit entries = {.module = &glue_module}, trampolines = {.module = &glue_module},
		   kernels = {.module = &kernel_module};

static struct extent {
	uint64_t start, end;
} extents[MOST_COPIES];
static uint32_t extent_count, discards;

struct unit *generated_entries(void)
{
	return &entries;
}

static uint64_t end_of_block(const struct step *step)
{
	while (next_in_block(step))
		step = next_in_block(step);
	return end_of(step);
}

static bool add_kernel(uint64_t pc)
{
	struct extent extent = {pc, pc};
	for (const struct step *block = region_step(pc); block; block = block->next_block) {
		uint64_t end = end_of_block(block);
		extent.start = block->op.pc < extent.start ? block->op.pc : extent.start;
		extent.end = end > extent.end ? end : extent.end;
	}
	if (!mappings_hold_sealed_code(extent.start, extent.end))
		return false;
	extents[extent_count] = extent;
	STORE(extent_count, extent_count + 1);
	__atomic_fetch_add(&gate_departures, 1, __ATOMIC_RELAXED); // so the counts are not exact
	return true;
}

struct unit *generated_find(uint64_t pc)
{
	static uint32_t copies, steps;
	struct entry *entry =
		copies < MOST_COPIES && steps < MOST_STEPS ? unit_entry(&entries, pc) : NULL;
	if (!entry || entry->versions == MOST_VERSIONS)
		return NULL;
	struct unit *unit = trampoline_target(pc) ? &trampolines : &kernels;
	if (!region_find(unit, pc) || !region_is_leaf() || (unit == &kernels && !add_kernel(pc))) {
		entry->versions = MOST_VERSIONS;
		return NULL;
	}
	entry->versions++;
	copies++;
	steps += region_length();
	return unit;
}

uint8_t *generated_emit(struct emitter *emitter, struct unit *unit, uint64_t pc)
{
	const uint8_t *if_changed = emit_changed(emitter, pc);
	uint8_t *start = emitter_here(emitter);
	for (const struct step *block = region_step(pc); block; block = block->next_block)
		emit_comparison(emitter, pc, block->op.pc, end_of_block(block), if_changed);
	return region_copy_emit(emitter, unit, pc, WAY_BRANCH) ? start : NULL;
}

bool generated_has_kernel_in(uint64_t start, uint64_t end)
{
	for (uint32_t i = LOAD(extent_count); i--;)
		if (start < extents[i].end && end > extents[i].start)
			return true;
	return false;
}

void generated_discard(uint64_t start, uint64_t end)
{
	if (!generated_has_kernel_in(start, end))
		return;
	unit_discard(&entries);
	STORE(extent_count, 0);
	STORE(discards, discards + 1);
}

uint32_t generated_discards(void)
{
	return LOAD(discards);
}

bool generated_is_kernel(const struct module *module)
{
	return module == &kernel_module;
}
