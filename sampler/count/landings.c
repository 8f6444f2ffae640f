#include "sampler/count/landings.h"

#include "sampler/count/gate.h"
#include "sampler/count/sequences.h"

_Static_assert(offsetof(struct counters, counts) == FIRST_COUNTER, "copies rely on it");

static uint64_t heads[LANDING_KINDS][TABLE_SLOTS];
static struct counters *all_counters;

void landings_init(void)
{
	for (int slot = 0; slot < TABLE_SLOTS; slot++) {
		heads[WAY_JUMP][slot] = (uint64_t)gate_jump_miss;
		heads[WAY_RETURN][slot] = (uint64_t)gate_return_miss;
	}
}

struct counters *landings_add_counters(void)
{
	struct counters *counters = sys_map(sizeof *counters);
	if (!counters)
		return NULL;
	for (int kind = 0; kind < LANDING_KINDS; kind++)
		for (int slot = 0; slot < TABLE_SLOTS; slot++)
			counters->tables[kind][slot] = heads[kind][slot];
	counters->next = all_counters;
	STORE(all_counters, counters);
	return counters;
}

void landings_after_fork(void)
{
	all_counters = NULL;
}

void landings_open(struct entry *entry, enum way way)
{
	uint8_t *landing = entry->code[way];
	uint16_t slot = (uint16_t)entry->pc;
	landing_set_open(landing, true);
	if (entry->is_chained[way])
		return;
	landing_set_next(landing, heads[way][slot]);
	STORE(entry->is_chained[way], true);
	STORE(heads[way][slot], (uint64_t)landing);
	for (struct counters *counters = all_counters; counters; counters = counters->next)
		STORE(counters->tables[way][slot], (uint64_t)landing);
}

void landings_close(const struct entry *entry)
{
	for (int kind = 0; kind < LANDING_KINDS; kind++)
		if (entry->is_chained[kind])
			landing_set_open(entry->code[kind], false);
}
