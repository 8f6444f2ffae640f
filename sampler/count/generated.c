#include "sampler/count/generated.h"

#include "sampler/count/gate.h"
#include "sampler/count/mappings.h"
#include "sampler/count/region.h"
#include "sampler/count/region_copy.h"

enum {
	LONGEST_TRAMPOLINE = 4, // instructions
	MOST_VERSIONS = 32,     // at one address
	MOST_STEPS = 1 << 20,   // in all versions
};

// `start` only says where the copies are put.
#define ANYWHERE                                                                                   \
	{                                                                                          \
		.start = (uint64_t)gate, .code_end = INT64_MAX                                     \
	}
static struct module glue_module = ANYWHERE, kernel_module = ANYWHERE;
// The last two never have entries, so that no version leads into another without its comparison.
static struct unit entries = {.module = &glue_module}, trampolines = {.module = &glue_module},
		   kernels = {.module = &kernel_module};

struct unit *generated_entries(void)
{
	return &entries;
}

struct unit *generated_find(uint64_t pc)
{
	static uint32_t all_steps;
	struct entry *entry = all_steps < MOST_STEPS ? unit_entry(&entries, pc) : NULL;
	if (!entry || entry->versions == MOST_VERSIONS)
		return NULL;
	if (!region_find(&kernels, pc) || !region_is_leaf() || !mappings_have_generated_code(pc)) {
		entry->versions = MOST_VERSIONS;
		return NULL;
	}
	entry->versions++;
	all_steps += region_length();
	if (region_length() <= LONGEST_TRAMPOLINE && !region_step(pc)->next_block &&
	    region_ends_with(OP_JUMP_INDIRECT))
		return &trampolines;
	__atomic_fetch_add(&gate_departures, 1, __ATOMIC_RELAXED);
	return &kernels;
}

static uint64_t end_of_block(const struct step *step)
{
	uint64_t end;
	do
		end = step->op.pc + step->op.size;
	while ((step = region_step(end)) && !step->starts_block);
	return end;
}

uint8_t *generated_emit(struct emitter *emitter, struct unit *unit, uint64_t pc)
{
	const uint8_t *if_changed = emit_changed(emitter, pc);
	uint8_t *start = emitter_here(emitter);
	for (const struct step *block = region_step(pc); block; block = block->next_block)
		emit_comparison(emitter, pc, block->op.pc, end_of_block(block), if_changed,
				region_live_at(pc));
	return region_copy_emit(emitter, unit, pc, WAY_BRANCH) ? start : NULL;
}

bool generated_is(const struct module *module)
{
	return module == &glue_module || module == &kernel_module;
}

bool generated_is_kernel(const struct module *module)
{
	return module == &kernel_module;
}
