#include "report/columns.h"

static json_t *json_work(const struct totals *totals, enum work_kind kind)
{
	return totals->work.of[WORK_INSTRUCTIONS] ? json_integer(totals->work.of[kind])
						  : json_null();
}

static json_t *json_sampled(const struct totals *totals, double amount)
{
	return totals->sampled.instructions > 0 ? json_count(amount) : json_null();
}

// The counted run's, or else the hardware's.
static json_t *json_amount(const struct profile *profile, const struct totals *totals,
			   enum work_kind kind, enum metric_role role)
{
	int metric = metric_with_role(profile, role);
	// A call path has no counts of its own, but those of the functions that run only there.
	if (metric == NONE && !totals->work.of[WORK_INSTRUCTIONS] && totals_is_covered(totals))
		return json_count(kind == WORK_FLOPS ? totals->rate_inputs.flops
						     : totals->rate_inputs.instructions);
	return metric == NONE || (totals->work.of[WORK_INSTRUCTIONS] && totals_is_covered(totals))
		       ? json_work(totals, kind)
		       : json_count(totals_count(totals, profile, metric));
}

#define VALUE(key, value)                                                                          \
	static json_t *value_of_##key(const struct profile *profile G_GNUC_UNUSED,                 \
				      const struct totals *totals)                                 \
	{                                                                                          \
		return value;                                                                      \
	}
#define COLUMN(...)
#define COUNT(key, heading, format, shown, hint, value) VALUE(key, value)
#define RATE(key, heading, format, shown, hint, value) VALUE(key, json_measured(value))
#include "report/columns.def"
#undef COLUMN
#undef COUNT
#undef RATE

// clang-format off
#define COLUMN(key, heading, format, shown, text) {{heading, #key, format_##format, shown}, .hint = text},
#define COUNT(key, heading, format, shown, hint, value) {{heading, #key, format_##format, shown}, hint, value_of_##key, false},
#define RATE(key, heading, format, shown, hint, value) {{heading, #key, format_##format, shown}, hint, value_of_##key, true},
// clang-format on
static const struct table_entry {
	struct column column;
	const char *hint;
	json_t *(*value)(const struct profile *, const struct totals *);
	bool is_rate;
} table[] = {
#include "report/columns.def"
	{.column.key = NULL}};

static const struct table_entry *entry_with_key(const char *key)
{
	const struct table_entry *entry = table;
	while (entry->column.key && !g_str_equal(entry->column.key, key))
		entry++;
	return entry;
}

struct column column_complete(struct column column)
{
	if (column.format)
		return column;
	struct column complete = entry_with_key(column.key)->column;
	g_assert(complete.key);
	if (column.heading)
		complete.heading = column.heading;
	if (column.shown != ALWAYS)
		complete.shown = column.shown;
	return complete;
}

const char *column_heading(const char *key)
{
	return entry_with_key(key)->column.heading;
}

static bool is_shown(const struct column *column, const struct report *report)
{
	const struct profile *profile = report->profile;
	bool is_counted = run_of(profile)->counting;
	switch (column->shown) {
	case WITH_RANKS:
	case IF_ROOM:
		return report->overview.rank_count > 1;
	case WITH_CYCLES:
		return metric_with_role(profile, ROLE_CYCLES) != NONE;
	case WITH_INSTRUCTIONS:
		return is_counted || metric_with_role(profile, ROLE_INSTRUCTIONS) != NONE;
	case WITH_FLOPS:
		return is_counted || work_is_sampled(profile) ||
		       metric_with_role(profile, ROLE_FLOPS) != NONE;
	case WITH_VECTOR_FLOPS:
		return is_counted || run_of(profile)->has_mixes ||
		       metric_with_role(profile, ROLE_VECTOR_FLOPS) != NONE;
	case WITH_VECTOR_BITS:
		return is_counted || run_of(profile)->has_mixes;
	case WITH_WORK:
		return is_counted || work_is_sampled(profile);
	case WITH_COUNTING:
		return is_counted;
	case WITHOUT_COUNTING:
		return !is_counted;
	default:
		return true;
	}
}

bool column_is_estimated(const char *key, const struct profile *profile)
{
	static const char *const of_cycles[] = {"cycles", "ipc", NULL},
				 *const of_flops[] = {"flops", "gflops", NULL},
				 *const of_samples[] = {"vector_bits", "loaded_bytes",
							"stored_bytes", "flops_per_byte", NULL};
	return g_strv_contains(of_cycles, key)  ? cycles_are_estimated(profile)
	       : g_strv_contains(of_flops, key) ? flops_are_estimated(profile)
	       : g_strv_contains(of_samples, key)
		       ? !run_of(profile)->counting
		       : g_str_equal(key, "vector_pct") && vectors_are_estimated(profile);
}

static void append_if_shown(GArray *columns, const struct report *report, struct column column)
{
	g_autofree char *marked = g_strconcat("~", column.heading, NULL);
	bool is_of_table = column.format == entry_with_key(column.key)->column.format;
	if (is_of_table && column_is_estimated(column.key, report->profile))
		column.heading = g_intern_string(marked);
	if (is_shown(&column, report))
		g_array_append_val(columns, column);
}

static bool is_among(const struct column *each, const struct overview *overview, int kind)
{
	if (!thread_measures(&overview->job.sums, kind))
		return false;
	if (each->shown == EACH_CALL_KIND && kind == TIME_MPI)
		return overview->rank_count > 1;
	if (each->shown == EACH_CALL_KIND && !function_kinds[time_kinds[kind].function].has_calls)
		return false;
	const double least_s = 0.0005; // less would print as 0
	return each->shown == EACH_KIND ||
	       (kind != TIME_COMPUTE && overview->time_s[kind] >= least_s);
}

static void append_kinds(GArray *columns, const struct report *report, const struct column *each)
{
	for (int kind = 0; kind < TIME_KINDS; kind++) {
		struct column column = {time_kinds[kind].heading, time_kinds[kind].key,
					format_seconds, ALWAYS};
		if (is_among(each, &report->overview, kind))
			g_array_append_val(columns, column);
	}
}

bool column_is_rate(const char *key)
{
	return entry_with_key(key)->is_rate;
}

// Code's flop rate is of one core while it runs there. That of a thread or a rank is by wall time.
static const char WALL_GFLOPS[] = "Gflop/wall-s";

static void append_rates(GArray *columns, const struct report *report, const struct column *list)
{
	while (list->key && !g_str_equal(list->key, "wall_s"))
		list++;
	for (const struct table_entry *entry = table; entry->column.key; entry++) {
		struct column column = entry->column;
		if (list->key && g_str_equal(column.key, "gflops"))
			column.heading = WALL_GFLOPS;
		if (entry->is_rate)
			append_if_shown(columns, report, column);
	}
	for (int id = METRIC_FIRST_EVENT; id < profile_count(report->profile, TABLE_METRICS);
	     id++) {
		const struct metric *metric = metric_at(report->profile, id);
		struct column column = {metric->name, metric->name, format_estimate, IN_EVENTS};
		if (metric->role == ROLE_REQUESTED)
			g_array_append_val(columns, column);
	}
}

GArray *columns_shown(const struct report *report, const struct column *list)
{
	GArray *columns = g_array_new(TRUE, FALSE, sizeof(struct column));
	for (const struct column *column = list; column->key; column++)
		if (column->shown == EACH_RATE)
			append_rates(columns, report, list);
		else if (column->shown >= EACH_KIND)
			append_kinds(columns, report, column);
		else
			append_if_shown(columns, report, column_complete(*column));
	return columns;
}

GArray *columns_of_rates(const struct report *report, const struct column *list)
{
	GArray *columns = g_array_new(TRUE, FALSE, sizeof(struct column));
	append_rates(columns, report, list);
	return columns;
}

char *column_cell(const struct column *column, const json_t *record)
{
	const json_t *value = json_object_get(
		column->shown == IN_EVENTS ? json_object_get(record, "events") : record,
		column->key);
	return !value                ? g_strdup("")
	       : json_is_null(value) ? g_strdup("-")
				     : column->format(record, value);
}

const char *column_key_of_heading(const char *heading, const json_t *record)
{
	if (!g_ascii_strcasecmp(heading + (*heading == '~'), WALL_GFLOPS))
		heading = column_heading("gflops");
	for (const struct table_entry *entry = table; entry->column.key; entry++)
		if (!g_ascii_strcasecmp(entry->column.heading, heading + (*heading == '~')) &&
		    json_object_get(record, entry->column.key))
			return entry->column.key;
	return NULL;
}

json_t *columns_describe(const struct report *report, const struct column *list)
{
	g_autoptr(GArray) columns = columns_shown(report, list);
	json_t *records = json_array();
	for (const struct column *column = (struct column *)columns->data; column->key; column++)
		json_array_append_new(records,
				      json_pack("{so so ss so sb}", "key", json_text(column->key),
						"title", json_text(column->heading), "format",
						format_name(column->format), "hint",
						json_text(entry_with_key(column->key)->hint),
						"in_events", column->shown == IN_EVENTS));
	return records;
}

void record_add_totals(json_t *record, const struct profile *profile, const struct totals *totals,
		       bool with_rates)
{
	bool is_counted = run_of(profile)->counting;
	for (const struct table_entry *entry = table; entry->column.key; entry++)
		if (entry->is_rate && !with_rates)
			json_object_set_new(record, entry->column.key, json_null());
		else if (entry->value && (is_counted || (entry->column.shown != WITH_COUNTING &&
							 (entry->column.shown != WITH_WORK ||
							  work_is_sampled(profile)))))
			json_object_set_new(record, entry->column.key,
					    entry->value(profile, totals));
	if (is_counted)
		json_object_set_new(record, "covered",
				    totals->work.of[WORK_INSTRUCTIONS]
					    ? json_boolean(totals_is_covered(totals))
					    : json_null());
	json_t *events = json_object();
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->role == ROLE_REQUESTED)
			json_object_set_new(events, metric_at(profile, id)->name,
					    json_count(totals_count(totals, profile, id)));
	json_object_set_new(record, "events", events);
}

void record_add_rates(json_t *record, const struct profile *profile, const struct totals *totals)
{
	for (const struct table_entry *entry = table; entry->column.key; entry++)
		if (entry->is_rate)
			json_object_set_new(record, entry->column.key,
					    entry->value(profile, totals));
}
