#include "report/endings.h"

#include "report/table.h"
#include "report/text.h"
#include "report/views/processes.h"

#include <signal.h>

// Processes with the same fate in the same place.
struct group {
	const json_t *first;
	GArray *ranks;
	double shortest_call_s, shortest_unseen_s;
};

static bool is_stale(const json_t *process)
{
	return record_number(process, "unseen_s") > 0;
}

// A launcher ends the other ranks in these ways once one has failed.
static bool is_victim(const json_t *process)
{
	const char *ending = record_text(process, "ending");
	return g_str_equal(ending, "killed") || g_str_equal(ending, "running") ||
	       (g_str_equal(ending, "signal") && record_number(process, "code") == SIGTERM);
}

static bool belongs(const struct group *group, const json_t *process)
{
	static const char *const keys[] = {"how", "last_seen", "leads"};
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (!json_equal(json_object_get(group->first, keys[i]),
				json_object_get(process, keys[i])))
			return false;
	if (is_stale(group->first) != is_stale(process))
		return false;
	return record_has(process, "leads") || json_equal(json_object_get(group->first, "command"),
							  json_object_get(process, "command"));
}

// The odd one out is the likely cause, so small groups come first.
static int by_size(const void *a, const void *b)
{
	const struct group *left = a, *right = b;
	if (record_has(left->first, "leads") != record_has(right->first, "leads"))
		return record_has(left->first, "leads") ? -1 : 1;
	if (is_victim(left->first) != is_victim(right->first))
		return is_victim(left->first) ? 1 : -1;
	return (int)left->ranks->len - (int)right->ranks->len;
}

static void print_group(FILE *out, const struct group *group)
{
	const json_t *process = group->first;
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *ranks =
		number_list_format((const int *)group->ranks->data, group->ranks->len);
	if (record_has(process, "leads")) {
		g_string_printf(line, "%s %s", group->ranks->len > 1 ? "Ranks" : "Rank", ranks);
	} else {
		g_autofree char *command = text_cut(record_text(process, "command"), 40);
		g_string_printf(line, "Process `%s`", command);
		if (group->ranks->len > 1)
			g_string_append_printf(line, " (%u of them)", group->ranks->len);
	}
	bool running = !g_strcmp0(record_text(process, "ending"), "running");
	g_string_append_printf(line, " %s%s",
			       !running                ? ""
			       : group->ranks->len > 1 ? "are "
						       : "is ",
			       record_text(process, "how"));
	const char *place = record_has(process, "leads") ? record_text(process, "last_seen") : NULL;
	if (place && is_stale(process))
		g_string_append_printf(
			line,
			" and for %.1f s had no sample: blocked outside MPI, somewhere after %s",
			group->shortest_unseen_s, place);
	else if (place)
		g_string_append_printf(line, "%s in %s",
				       g_str_equal(record_text(process, "ending"), "mpi_abort")
					       ? ""
					       : ", last seen",
				       place);
	if (group->shortest_call_s >= 0.05)
		g_string_append_printf(line, ", %.1f s into that call", group->shortest_call_s);
	text_paragraph(out, "! ", "%s.", line->str);
}

void endings_print(FILE *out, const struct report *report)
{
	enum {
		MOST_GROUPS = 200,
		MOST_SHOWN = 6
	};
	g_autoptr(json_t) processes = records_of_processes(report);
	g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
	json_t *process;
	size_t i;
	json_array_foreach (processes, i, process) {
		guint at = 0;
		while (at < groups->len &&
		       !belongs(&g_array_index(groups, struct group, at), process))
			at++;
		if (record_has(process, "orderly") || at == MOST_GROUPS)
			continue;
		double in_call_s = record_number(process, "in_call_s");
		if (at == groups->len)
			g_array_append_vals(groups,
					    &(struct group){process,
							    g_array_new(FALSE, FALSE, sizeof(int)),
							    in_call_s, G_MAXDOUBLE},
					    1);
		struct group *group = &g_array_index(groups, struct group, at);
		g_array_append_vals(group->ranks, &(int){(int)record_number(process, "rank")}, 1);
		group->shortest_unseen_s =
			MIN(group->shortest_unseen_s, record_number(process, "unseen_s"));
		group->shortest_call_s = MIN(group->shortest_call_s, in_call_s);
	}
	g_array_sort(groups, by_size);
	for (guint at = 0; at < groups->len; at++) {
		if (at < MOST_SHOWN)
			print_group(out, &g_array_index(groups, struct group, at));
		g_array_unref(g_array_index(groups, struct group, at).ranks);
	}
	if (groups->len > MOST_SHOWN)
		text_paragraph(out, "! ", "There are more: --view processes lists them all.");
}
