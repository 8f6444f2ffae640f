// Decides which rows of which views each context's values count towards, and creates those rows.
#pragma once

#include "profile/profile.h"

// A context's own values go to the `self` of some rows. Its values with those of everything below
// it go to the `total` of others: in a recursion, only the outermost context's.
struct link {
	int row;
	bool self, total;
};

struct attribution {
	GArray *links;
	struct span {
		guint first, count;
	} * of_context, *of_location;
	// Sums are kept by slot. A context that is passed (call_tree.h) has no links, as the next
	// one below has taken them over, and has the slot after the last, which stays empty.
	int slots, *slot_of;
	int *contexts, *parents; // by slot; parents are slots too, and come first
};

// Replaces the profile's rows by empty ones. Counts have a location and no context: `has_work`
// tells which locations need links, and may be NULL.
void attribution_init(struct attribution *attribution, struct profile *profile,
		      const GArray *threads, const bool *has_work);
void attribution_deinit(struct attribution *attribution);

#define for_each_link(item, attribution, span)                                                     \
	for (const struct link *item = (span).count ? &g_array_index((attribution)->links,         \
								     struct link, (span).first)    \
						    : NULL,                                        \
			       *item##_end = item ? item + (span).count : NULL;                    \
	     item != item##_end; item++)

static inline struct span attribution_of_slot(const struct attribution *attribution, int slot)
{
	return attribution->of_context[attribution->contexts[slot]];
}

// The context that this one's values also count for: its caller, if that is known.
int attribution_parent(const struct profile *profile, int context);
// The tree begins at main or a thread's routine. Above those are the program's entry point, which
// is the outermost frame, and the C library.
bool attribution_is_start_up(const struct profile *profile, int context);
