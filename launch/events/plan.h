// Decides what is counted on this node. Login nodes often have another CPU than the ranks' nodes,
// and libpfm4 stays out of the target, so this runs as near to each rank as we get.
#pragma once

#include "launch/events/flop_recipes.h"

struct plan {
	int hardware_error; // 0 if the cycle counter can be sampled
	char *hybrid_cores; // see hybrid.h
	struct flop_recipe flops;
	char *no_flops;      // why there are none, although there are counters
	GString *events;     // as in ENV_EVENTS
	GPtrArray *refusals; // a message for each requested event that is left out
};
typedef struct plan Plan;

// `requested` is what -e takes, or "". With `source` other than hardware, no recipe is looked for.
void plan_make(struct plan *plan, enum raw_source source, unsigned rate_hz, const char *requested);
void plan_clear(struct plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

// Hands the plan to the sampler, through this process's environment.
void plan_export(const struct plan *plan);

// Why the source cannot be used, with the way out; NULL if it can. The caller frees it.
char *plan_source_obstacle(const struct plan *plan, enum raw_source source);
