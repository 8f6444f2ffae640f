// Which events add up to flops on which CPU. Vendors' tables are sometimes wrong, and an event can
// open and count nothing, so a recipe is used only after it has counted known loops correctly.
#pragma once

#include "format/raw.h"
#include "launch/events/counting.h"
#include "launch/events/flop_loops.h"

#include <glib.h>
#include <stdbool.h>

enum {
	MOST_FLOP_EVENTS = 5
};

struct flop_event {
	const char *name; // libpfm4's, with the unit masks that are combined; NULL ends a list
	uint64_t config;
	unsigned flops; // a count; 0 for one in every 128 bits of a scalable vector
	enum raw_event_role role;
};

struct flop_recipe {
	const char *cpus; // NULL ends the list
	const char *vendor;
	const char *pmus; // libpfm4's names for those CPUs, between spaces
	struct flop_event events[MOST_FLOP_EVENTS + 1];
};

extern const struct flop_recipe flop_recipes[];

// Counts an event over a loop, as event_count does.
typedef double flop_counter(struct event_code code, void (*work)(const void *), const void *loop);

// Fills in the events of the first recipe for this CPU that holds, less those for instructions that
// the CPU lacks. `pmu` is NULL for a CPU that libpfm4 does not know. For such a CPU, and for one
// that no recipe names, all the vendor's are tried.
bool flop_recipe_choose(const char *vendor, const char *pmu, flop_counter *count,
			struct flop_recipe *chosen, GError **error);
