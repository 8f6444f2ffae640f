#include "aggregate/selection.h"

#include "aggregate/failure.h"

struct range {
	guint64 first, last;
};

static bool parse_range(const char *text, struct range *range)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);
	return ends[0] &&
	       g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, INT_MAX, &range->first,
					  NULL) &&
	       g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] ? 1 : 0]), 10, range->first,
					  INT_MAX, &range->last, NULL);
}

NumberList *number_list_parse(const char *text, GError **error)
{
	g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct range));
	g_auto(GStrv) parts = g_strsplit(text, ",", -1);
	struct range range;
	while (parts[list->len] && parse_range(parts[list->len], &range))
		g_array_append_val(list, range);
	if (list->len && !parts[list->len])
		return g_steal_pointer(&list);
	(void)fail_with(error, "'%s' is not a list of numbers such as 0,4-7", text);
	return NULL;
}

bool number_list_has(const NumberList *list, int number)
{
	for (guint i = 0; list && number >= 0 && i < list->len; i++) {
		struct range range = g_array_index(list, struct range, i);
		if ((guint64)number >= range.first && (guint64)number <= range.last)
			return true;
	}
	return !list;
}

bool number_list_starts_below(const NumberList *list, int limit)
{
	for (guint i = 0; list && i < list->len; i++)
		if (g_array_index(list, struct range, i).first >= (guint64)limit)
			return false;
	return true;
}

char *number_list_format(const int *numbers, size_t count)
{
	enum {
		LONGEST = 40
	};
	GString *text = g_string_new(NULL);
	for (size_t first = 0, last; first < count; first = last + 1) {
		if (text->len > LONGEST) {
			g_string_append_printf(text, ",... (%zu in all)", count);
			break;
		}
		for (last = first; last + 1 < count && numbers[last + 1] - numbers[last] <= 1;)
			last++;
		g_string_append_printf(text, "%s%d", first ? "," : "", numbers[first]);
		if (numbers[last] != numbers[first])
			g_string_append_printf(text, "-%d", numbers[last]);
	}
	return g_string_free(text, FALSE);
}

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
