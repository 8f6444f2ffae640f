#include "sampler/count/units.h"

#include "sampler/count/landings.h"
#include "sampler/count/mappings.h"
#include "sampler/count/marks.h"

uint32_t units_lasting;

static struct pool units; // by the module's index
static struct pool entries;

// A library that patches the C library, as UCX does, makes a page writable that may hold mprotect
// itself. That wrapper is still copied, or the call that protects the page again would go unseen.
enum {
	WRAPPER_REACH = 48 // bytes on each side of its system call
};
static uint64_t protecting_pc;
static bool is_all_writable;

static struct unit *unit_of(struct module *module)
{
	while (units.count <= module->index) {
		struct unit *unit = pool_prepare(&units, sizeof *unit);
		if (!unit)
			return NULL;
		unit->module = modules_at(units.count);
		unit->has_restartable_sequences =
			marks_show_restartable_sequences(unit->module->path);
		pool_publish(&units);
	}
	return pool_at(&units, module->index, sizeof(struct unit));
}

struct unit *units_find(uint64_t pc)
{
	struct module *module = modules_find(pc);
	return module ? unit_of(module) : NULL;
}

bool unit_may_copy(const struct unit *unit, uint64_t pc, uint64_t size)
{
	if (is_all_writable || unit->has_restartable_sequences)
		return false;
	return pc >= unit->module->code_start && pc + size <= unit->module->code_end &&
	       (pc + size <= unit->writable_start || pc >= unit->writable_end ||
		(pc + WRAPPER_REACH >= protecting_pc &&
		 pc + size <= protecting_pc + WRAPPER_REACH));
}

struct entry *unit_entry(struct unit *unit, uint64_t pc)
{
	struct entry *entry = map_get(&unit->entries, pc);
	if (entry || !(entry = pool_prepare(&entries, sizeof *entry)))
		return entry;
	*entry = (struct entry){.pc = pc, .next = unit->first_entry};
	pool_publish(&entries);
	STORE(unit->first_entry, entry);
	return map_put(&unit->entries, pc, entry) ? entry : NULL;
}

uint8_t *unit_code(const struct unit *unit, uint64_t pc, enum way way)
{
	const struct entry *entry = map_get(&unit->entries, pc);
	return entry ? entry->code[way] : NULL;
}

void unit_set_code(struct unit *unit, uint64_t pc, enum way way, uint8_t *code)
{
	struct entry *entry = code ? unit_entry(unit, pc) : NULL;
	if (entry && !entry->code[way])
		STORE(entry->code[way], code);
}

static bool has_code_in(const struct module *module, uint64_t start, uint64_t end)
{
	return LOAD(module->loaded) && start < module->code_end && end > module->code_start;
}

bool units_have_code_in(uint64_t start, uint64_t end)
{
	for (uint32_t i = 0; i < modules_count(); i++)
		if (has_code_in(modules_at(i), start, end))
			return true;
	return false;
}

static void close_landings(const struct unit *unit)
{
	for (struct entry *entry = unit ? unit->first_entry : NULL; entry; entry = entry->next)
		landings_close(entry);
}

void units_unload(uint64_t start, uint64_t end)
{
	for (uint32_t i = units_lasting; i < modules_count(); i++)
		if (has_code_in(modules_at(i), start, end)) {
			close_landings(unit_of(modules_at(i)));
			STORE(modules_at(i)->loaded, false);
		}
}

void unit_discard(struct unit *unit)
{
	close_landings(unit);
	unit->entries = (struct map){0};
	unit->first_entry = NULL;
}

void units_discard(uint64_t start, uint64_t end)
{
	for (uint32_t i = 0; i < modules_count(); i++) {
		struct unit *unit = unit_of(modules_at(i));
		if (unit && start < unit->module->code_end && end > unit->module->code_start)
			unit_discard(unit);
	}
}

// A unit keeps one range, so it errs towards taking code for writable.
void units_protect(uint64_t start, uint64_t end, bool writable, uint64_t caller_pc)
{
	protecting_pc = caller_pc;
	struct unit *unit = units_find(start);
	units_discard(start, end);
	if (!unit)
		return;
	if (writable) {
		bool extends = unit->writable_end && unit->writable_start < start;
		unit->writable_start = extends ? unit->writable_start : start;
		unit->writable_end = unit->writable_end > end ? unit->writable_end : end;
	} else if (start <= unit->writable_start && end >= unit->writable_end) {
		unit->writable_start = unit->writable_end = 0;
	}
}

void units_recheck_protection(void)
{
	for (uint32_t i = 0; i < units.count; i++) {
		struct unit *unit = pool_at(&units, i, sizeof *unit);
		if (unit->writable_end &&
		    mappings_are_read_only(unit->writable_start, unit->writable_end))
			unit->writable_start = unit->writable_end = 0;
	}
}

void units_make_all_writable(void)
{
	is_all_writable = true;
	units_discard(0, UINT64_MAX);
}
