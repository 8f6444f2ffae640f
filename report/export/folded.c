// Folded stacks: "main;solve;kernel MICROSECONDS", a line each.
#include "analysis/stacks.h"
#include "profile/values.h"
#include "report/export/export.h"
#include "report/text.h"

#include <inttypes.h>
#include <string.h>

// The format has no escapes. A number after a last space would be read as a count.
static char *frame_name(const char *name)
{
	char *safe = g_strdelimit(text_printable(*name ? name : "?"), ";", ':');
	char *space = strrchr(g_strchomp(safe), ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return safe;
}

static const char *name_of(const struct profile *profile, GPtrArray *names, int function)
{
	if (!names->pdata[function])
		names->pdata[function] = frame_name(function_at(profile, function)->name);
	return names->pdata[function];
}

static char *fold(const struct profile *profile, GPtrArray *names, int context)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(int));
	stack_of_context(profile, context, stack);
	GString *line = g_string_new(NULL);
	for (guint i = 0; i < stack->len; i++) {
		const struct location *location = location_at(
			profile, context_at(profile, g_array_index(stack, int, i))->location);
		for (int j = 0; j < location->frame_count; j++) {
			int function = frame_at(profile, location->first_frame + j)->function;
			g_string_append(line, i || j ? ";" : "");
			g_string_append(line, name_of(profile, names, function));
			g_string_append(line, j ? "_[i]" : ""); // FlameGraph's mark for inlined
		}
	}
	if (context_detail(profile, context) &&
	    function_in(profile, context)->kind == FUNCTION_STATE) {
		g_autofree char *reason = frame_name(context_detail(profile, context));
		g_string_append_printf(line, ";[%s]", reason);
	}
	return g_string_free(line, FALSE);
}

// Rounds the running sum, so that many small stacks still add up.
static void print_stacks(FILE *out, GHashTable *stacks)
{
	g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(stacks), (GCompareFunc)strcmp);
	double ns = 0;
	for (const GList *stack = sorted; stack; stack = stack->next) {
		uint64_t before = amount_from(ns / 1e3);
		ns += *(double *)g_hash_table_lookup(stacks, stack->data);
		uint64_t us = amount_from(ns / 1e3) - before;
		if (us)
			fprintf(out, "%s %" PRIu64 "\n", (char *)stack->data, us);
	}
}

void folded_write(FILE *out, const void *subject)
{
	const struct export *export = subject;
	const struct profile *profile = export->report->profile;
	g_autofree double *sums = stacks_sum(profile, export->report->overview.threads);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_set_size(names, profile_count(profile, TABLE_FUNCTIONS));
	// Contexts that differ only in their lines fold alike, and add up in the first one's place.
	g_autoptr(GHashTable) stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (int context = 0; context < profile_count(profile, TABLE_CONTEXTS); context++) {
		double *ns = &sums[(size_t)context * profile_count(profile, TABLE_METRICS)];
		g_autofree char *stack = *ns > 0 ? fold(profile, names, context) : NULL;
		double *sum = stack ? g_hash_table_lookup(stacks, stack) : NULL;
		if (sum)
			*sum += *ns;
		else if (stack)
			g_hash_table_insert(stacks, g_steal_pointer(&stack), ns);
	}
	print_stacks(out, stacks);
}
