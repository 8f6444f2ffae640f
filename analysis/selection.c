#include "analysis/selection.h"

static int by_rank(const void *a, const void *b, void *profile)
{
	const struct thread *left = thread_at(profile, *(const int *)a),
			    *right = thread_at(profile, *(const int *)b);
	// As unsigned, NONE comes last.
	unsigned left_rank = process_at(profile, left->process)->rank;
	unsigned right_rank = process_at(profile, right->process)->rank;
	if (left_rank != right_rank)
		return left_rank < right_rank ? -1 : 1;
	if (left->process != right->process)
		return left->process - right->process;
	return (left->number > right->number) - (left->number < right->number);
}

GArray *selection_threads(const struct selection *selection, const struct profile *profile)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(int));
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++)
		if (number_list_has(selection->ranks, thread_rank(profile, id)) &&
		    number_list_has(selection->threads, thread_at(profile, id)->number))
			g_array_append_val(threads, id);
	g_array_sort_with_data(threads, by_rank, (void *)profile);
	return threads;
}

char *selection_scope(const struct selection *selection)
{
	GString *words = g_string_new(NULL);
	if (selection->focus)
		g_string_append_printf(words, " in %s", selection->focus);
	for (char **region = selection->regions; region && *region; region++)
		g_string_append_printf(words, " %s %s", region == selection->regions ? "in" : "and",
				       *region);
	if (selection->from_s > 0)
		g_string_append_printf(words, " from %g s%s",
				       selection->from_s > DBL_MIN ? selection->from_s : 0,
				       selection->to_s > 0 ? "" : " on");
	if (selection->to_s > 0)
		g_string_append_printf(words, " until %g s", selection->to_s);
	bool is_empty = !words->len;
	return g_string_free(g_string_erase(words, 0, !is_empty), is_empty);
}
