// What every part of a report works from.
#pragma once

#include "analysis/overview.h"

#include <jansson.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

struct report {
	struct profile *profile;
	struct overview overview;
	GHashTable *site_callers; // a row of an MPI site to an array of its callers' rows,
				  // costliest first
	bool *is_hoisted;         // by location
	bool is_partial;          // only some ranks or threads, or a part of their time
	char *scope;              // that part, as selection_scope has it
	bool is_span;             // and so an estimate
	// Where the program ran, and where its times are to be predicted; or NULL.
	const struct machine *machine, *other_machine;
};

// With a partial selection the profile's rows are computed again, and its values must be loaded.
// Fails if the selection is empty.
bool report_init(struct report *report, struct profile *profile, const struct selection *selection,
		 GError **error);
void report_deinit(struct report *report);

static inline double report_percent(const struct report *report, double seconds)
{
	return report->overview.all_s > 0 ? 100 * seconds / report->overview.all_s : 0;
}
