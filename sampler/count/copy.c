#include "sampler/count/copy.h"

#include "sampler/count/generated.h"
#include "sampler/count/region.h"
#include "sampler/count/region_copy.h"

enum {
	FIRST_CHUNK = 64 << 10,
	LARGEST_CHUNK = 4 << 20,
};

static struct {
	struct unit *unit;
	struct emitter emitter;
} copy;

static uint8_t *emit_region(uint64_t pc, enum way way)
{
	return region_copy_emit(&copy.emitter, copy.unit, pc, way);
}

static uint8_t *emit_version(uint64_t pc, enum way way __attribute__((unused)))
{
	return generated_emit(&copy.emitter, copy.unit, pc);
}

// Another way into code that has its copy.
static uint8_t *emit_side_door(uint64_t pc, enum way way)
{
	uint8_t *arrival = emit_arrival(&copy.emitter, pc, way);
	uint8_t *site = emit_jump(&copy.emitter, pc);
	if (!emitter_aim(&copy.emitter, site, unit_code(copy.unit, pc, WAY_BRANCH)))
		emit_link(&copy.emitter, site, pc, WAY_BRANCH);
	return arrival;
}

static uint8_t *emit_way_out(uint64_t pc, enum way way __attribute__((unused)))
{
	uint8_t *start = emitter_here(&copy.emitter);
	emit_far_jump(&copy.emitter, pc, pc);
	return start;
}

// Runs `emit`, and again in a new chunk if it did not fit. Returns what it does, or NULL.
static uint8_t *emit_with(uint8_t *(*emit)(uint64_t, enum way), uint64_t pc, enum way way)
{
	struct unit *unit = copy.unit;
	for (bool was_largest = false;;) {
		if (unit->chunk) {
			copy.emitter = emitter_begin(unit->chunk);
			uint8_t *code = emit(pc, way);
			if (!code || emitter_finish(&copy.emitter))
				return code;
		}
		uint32_t size = unit->chunk ? 2 * unit->chunk->size : FIRST_CHUNK;
		size = size < LARGEST_CHUNK ? size : LARGEST_CHUNK;
		struct chunk *chunk = was_largest ? NULL : cache_add_chunk(unit->module, size);
		if (!chunk)
			return NULL;
		was_largest = size == LARGEST_CHUNK;
		unit->chunk = chunk;
	}
}

bool copy_is_own_code(uint64_t pc)
{
	extern const char __ehdr_start[] __attribute__((visibility("hidden")));
	extern const char __etext[] __attribute__((visibility("hidden")));
	return pc >= (uint64_t)__ehdr_start && pc < (uint64_t)__etext;
}

static void copy_region(uint64_t pc, enum way way)
{
	if (region_copy_lacks_counters() || !region_find(copy.unit, pc))
		return;
	// A call's own landing is the one that the CPU expects to return to.
	way = unit_code(copy.unit, pc, way) ? WAY_BRANCH : way;
	uint8_t *arrival = emit_with(emit_region, pc, way);
	if (arrival) {
		region_copy_enter(pc);
		unit_set_code(copy.unit, pc, way, arrival);
	}
}

static uint8_t *copy_generated(uint64_t pc)
{
	copy.unit = region_copy_lacks_counters() ? NULL : generated_find(pc);
	return copy.unit ? emit_with(emit_version, pc, WAY_BRANCH) : NULL;
}

uint8_t *copy_next_version(uint64_t pc)
{
	if (!units_find(pc))
		return copy_generated(pc);
	unit_discard(generated_entries()); // a library has taken its place
	return NULL;
}

static void copy_anew(uint64_t pc, enum way way)
{
	struct unit *unit = copy.unit;
	if (unit == generated_entries())
		unit_set_code(unit, pc, WAY_BRANCH, copy_generated(pc));
	else if (copy_is_own_code(pc))
		unit_set_code(unit, pc, WAY_BRANCH, emit_with(emit_way_out, pc, WAY_BRANCH));
	else
		copy_region(pc, way);
	copy.unit = unit;
}

struct entry *copy_for(uint64_t pc, enum way way)
{
	struct unit *unit = units_find(pc);
	copy.unit = unit ? unit : generated_entries();
	if (!unit_code(copy.unit, pc, WAY_BRANCH))
		copy_anew(pc, way);
	if (!unit_code(copy.unit, pc, WAY_BRANCH))
		return NULL;
	if (!unit_code(copy.unit, pc, way))
		unit_set_code(copy.unit, pc, way, emit_with(emit_side_door, pc, way));
	return unit_code(copy.unit, pc, way) ? map_get(&copy.unit->entries, pc) : NULL;
}
