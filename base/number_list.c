#include "base/number_list.h"

#include "base/error.h"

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
