#include "analysis/stacks.h"

#include "analysis/summaries/attribution.h"
#include "profile/values.h"

double *stacks_sum(const struct profile *profile, const GArray *threads)
{
	size_t metrics = profile_count(profile, TABLE_METRICS);
	double *sums = g_new0(double, profile_count(profile, TABLE_CONTEXTS) * metrics + 1);
	for_each (const int, thread, threads) {
		struct cursor cursor = blob_begin(thread_values_at(profile, *thread)->packed);
		for (struct value value; values_next(&cursor, &value);)
			sums[value.context * metrics + value.metric] += (double)value.amount;
	}
	return sums;
}

void stack_of_context(const struct profile *profile, int context, GArray *contexts)
{
	guint depth = 0;
	for (int id = context; id != NONE; id = attribution_parent(profile, id))
		depth++;
	int *ids = (int *)g_array_set_size(contexts, depth)->data;
	for (int id = context; id != NONE; id = attribution_parent(profile, id))
		ids[--depth] = id;
	while (depth + 1 < contexts->len && attribution_is_start_up(profile, ids[depth]))
		depth++;
	g_array_remove_range(contexts, 0, depth);
}
