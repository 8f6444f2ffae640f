// Callgrind's format: the own cost of each line, and the whole cost of each call.
#include "analysis/stacks.h"
#include "base/interner.h"
#include "profile/values.h"
#include "report/export/export.h"
#include "report/text.h"

#include <inttypes.h>

// A line of a compiled function: its own cost, or that of its calls to one callee.
struct entry {
	int function, file, line, callee;
	guint costs; // the first of one for each column
};

struct graph {
	FILE *out;
	const struct profile *profile;
	GArray *columns; // int: metrics
	GArray *entries, *costs;
	struct interner ids;
	struct interner named; // what has been given its number
};

static double *costs_for(struct graph *graph, int context, int callee)
{
	const struct profile *profile = graph->profile;
	const struct location *location =
		location_at(profile, context_at(profile, context)->location);
	// KCachegrind's lines of a function are those of its own file, so code that was inlined
	// stands at the call that brought it in.
	const struct frame *frame = frame_at(profile, location->first_frame);
	int *id = INTERNED(&graph->ids, frame->function, frame->file, frame->line, callee);
	if (*id == NONE) {
		*id = (int)graph->costs->len;
		g_array_append_vals(
			graph->entries,
			&(struct entry){frame->function, frame->file, frame->line, callee, *id}, 1);
		g_array_set_size(graph->costs, *id + graph->columns->len);
	}
	return &g_array_index(graph->costs, double, *id);
}

static void add_costs(const struct graph *graph, double *costs, const double *by_metric)
{
	for (guint i = 0; i < graph->columns->len; i++)
		costs[i] += by_metric[g_array_index(graph->columns, int, i)];
}

// Only a function's outermost call has the cost, so that recursion counts once in its total.
static void add_stack(struct graph *graph, const GArray *stack, const double *by_metric, int *seen)
{
	const int *contexts = (const int *)stack->data, leaf = contexts[stack->len - 1];
	for (guint i = 0; i < stack->len; i++) {
		int function = context_function(graph->profile, contexts[i]);
		double *costs = i ? costs_for(graph, contexts[i - 1], function) : NULL;
		if (costs && seen[function] != leaf + 1)
			add_costs(graph, costs, by_metric);
		seen[function] = leaf + 1;
	}
	add_costs(graph, costs_for(graph, leaf, NONE), by_metric);
}

static void add_contexts(struct graph *graph, const GArray *threads)
{
	const struct profile *profile = graph->profile;
	g_autofree double *sums = stacks_sum(profile, threads);
	g_autofree int *seen = g_new0(int, profile_count(profile, TABLE_FUNCTIONS) + 1);
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(int));
	for (int context = 0; context < profile_count(profile, TABLE_CONTEXTS); context++) {
		double *by_metric = &sums[(size_t)context * profile_count(profile, TABLE_METRICS)];
		bool has_cost = false;
		for (guint i = 0; i < graph->columns->len; i++)
			has_cost |= by_metric[g_array_index(graph->columns, int, i)] > 0;
		if (!has_cost)
			continue;
		stack_of_context(profile, context, stack);
		add_stack(graph, stack, by_metric, seen);
	}
}

// With a number, a name cannot be mistaken for one.
static void print_name(struct graph *graph, const char *key, enum table table, int id)
{
	const struct profile *profile = graph->profile;
	int *named = INTERNED(&graph->named, table, id);
	fprintf(graph->out, "%s=(%d)", key, id + 2);
	if (*named == NONE) {
		g_autofree char *name =
			text_printable(id == NONE                 ? ""
				       : table == TABLE_FUNCTIONS ? function_at(profile, id)->name
				       : table == TABLE_FILES ? source_file_at(profile, id)->path
							      : module_at(profile, id)->path);
		fprintf(graph->out, " %s", *g_strstrip(name) ? name : "???");
	}
	*named = true;
	fputc('\n', graph->out);
}

static void print_costs(const struct graph *graph, const double *costs)
{
	for (guint i = 0; i < graph->columns->len; i++)
		fprintf(graph->out, " %" PRIu64, amount_from(costs[i]));
	fputc('\n', graph->out);
}

static void print_entry(struct graph *graph, const struct entry *entry, const struct entry *before)
{
	const struct function *function = function_at(graph->profile, entry->function);
	bool is_first = !before || before->function != entry->function;
	if (is_first) {
		fputc('\n', graph->out);
		print_name(graph, "ob", TABLE_MODULES, function->module);
		print_name(graph, "fl", TABLE_FILES, function->file);
		print_name(graph, "fn", TABLE_FUNCTIONS, entry->function);
	}
	if (entry->file != (is_first ? function->file : before->file))
		print_name(graph, "fi", TABLE_FILES, entry->file);
	if (entry->callee != NONE) {
		const struct function *callee = function_at(graph->profile, entry->callee);
		print_name(graph, "cob", TABLE_MODULES, callee->module);
		print_name(graph, "cfi", TABLE_FILES, callee->file);
		print_name(graph, "cfn", TABLE_FUNCTIONS, entry->callee);
		// Samples count no calls, but readers take 0 for no call at all.
		fprintf(graph->out, "calls=1 %d\n", MAX(callee->line, 0));
	}
	fprintf(graph->out, "%d", MAX(entry->line, 0));
	print_costs(graph, &g_array_index(graph->costs, double, entry->costs));
}

static void print_head(const struct graph *graph)
{
	g_autofree char *command = text_printable(run_of(graph->profile)->command);
	fprintf(graph->out,
		"# callgrind format\nversion: 1\ncreator: sample-run " VERSION "\ncmd: %s\n"
		"positions: line\nevent: ns : Time (ns)\nevents: ns",
		command);
	for (guint i = 1; i < graph->columns->len; i++) {
		g_autofree char *name = g_strdup(
			metric_at(graph->profile, g_array_index(graph->columns, int, i))->name);
		fprintf(graph->out, " %s",
			g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
	}
	g_autofree double *totals = g_new0(double, graph->columns->len);
	for_each (const struct entry, entry, graph->entries)
		for (guint j = 0; entry->callee == NONE && j < graph->columns->len; j++)
			totals[j] += g_array_index(graph->costs, double, entry->costs + j);
	fputs("\nsummary:", graph->out);
	print_costs(graph, totals);
}

DEFINE_ORDER(by_line, struct entry, item->line)
DEFINE_ORDER_THEN(by_file, struct entry, item->file, by_line)
DEFINE_ORDER_THEN(by_place, struct entry, item->function, by_file)

void callgrind_write(FILE *out, const void *subject)
{
	const struct export *export = subject;
	const struct profile *profile = export->report->profile;
	g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int)),
			  entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
			  costs = g_array_new(FALSE, TRUE, sizeof(double));
	for (int id = 0; id < profile_count(profile, TABLE_METRICS); id++)
		if (id == METRIC_TIME ||
		    (id >= METRIC_FIRST_EVENT && metric_at(profile, id)->state == METRIC_MEASURED))
			g_array_append_val(columns, id);
	struct graph graph = {out, profile, columns, entries, .costs = costs};
	add_contexts(&graph, export->report->overview.threads);
	g_array_sort(entries, by_place);
	print_head(&graph);
	for_each (const struct entry, entry, entries)
		print_entry(&graph, entry, entry == (void *)entries->data ? NULL : entry - 1);
	interner_deinit(&graph.ids);
	interner_deinit(&graph.named);
}
