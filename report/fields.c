#include "report/fields.h"

#include "analysis/wording.h"
#include "profile/call_kinds.h"
#include "report/columns.h"

#include <string.h>

// Each FIELD is an expression of these.
struct subject {
	const struct report *report;
	const struct profile *profile;
	const struct row *row;
	const struct function *function; // NULL in the views of classes and modules
	const struct loop *loop;
	int file, line;
};

static json_t *path_of(const struct subject *s)
{
	return json_text(s->file == NONE ? NULL : source_file_at(s->profile, s->file)->path);
}

static const char *name_of(const struct subject *s)
{
	if (s->function)
		return s->function->name;
	const struct row_key *key = &s->row->key;
	return key->view == VIEW_CLASSES ? class_at(s->profile, key->class)->name
					 : module_at(s->profile, key->module)->name;
}

static const struct module *module_of(const struct subject *s)
{
	int module = s->row->key.module != NONE || !s->function ? s->row->key.module
								: s->function->module;
	return module == NONE ? NULL : module_at(s->profile, module);
}

static const struct compiler *compiler_of(const struct subject *s)
{
	static const struct compiler unknown;
	return s->function->compiler == NONE ? &unknown
					     : compiler_at(s->profile, s->function->compiler);
}

static json_t *address(int64_t value)
{
	g_autofree char *text = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", value);
	return json_string(text);
}

static json_t *whole(double value)
{
	return json_integer((json_int_t)CLAMP(value, 0, 0x1p62));
}

static json_t *mean(const struct subject *s)
{
	double sum = view_spreads_total(s->row->key.view) ? s->row->time.total : s->row->time.self;
	return json_real((sum - s->row->outside_ranks_s) / MAX(s->report->overview.rank_count, 1));
}

static json_t *tree_depth(const struct subject *s)
{
	int depth = 0;
	for (int above = s->row->key.parent; above != NONE;
	     above = row_at(s->profile, above)->key.parent)
		depth++;
	return json_integer(depth);
}

static json_t *call_path(const struct subject *s)
{
	g_autofree char *path = context_call_path(s->report->profile, s->row->context, 8);
	return json_text(*path ? path : NULL);
}

static json_t *site_callers(const struct subject *s)
{
	const GPtrArray *callers = g_hash_table_lookup(s->report->site_callers, s->row);
	return callers ? records_of_rows(
				 s->report, callers,
				 "function=caller file line time_s=self_s "
				 "time_pct=self_pct wait_s wait_estimated min_s max_s slowest_rank")
		       : json_array();
}

// Nothing tells a count of 0 from one that is not known: both are null.
static json_t *work_of(const struct subject *s, enum work_kind kind)
{
	int64_t amount = work_unpack(s->row->work).of[kind];
	return amount ? json_integer(amount) : json_null();
}

static json_t *trips(const struct subject *s)
{
	struct totals totals = {0};
	totals_add_work(&totals, s->row->work, s->row->rate_inputs);
	return json_measured(totals_trips(&totals));
}

static bool has_wait(const struct subject *s)
{
	return wait_is_known(s->row->wait_s, s->row->unknown_s, s->row->time.self);
}

static double wait_of(const struct subject *s)
{
	return MIN(s->row->wait_s, s->row->time.self);
}

static double unknown_of(const struct subject *s)
{
	double rest_s = s->row->time.self - wait_of(s);
	return MIN(s->row->unknown_s, rest_s);
}

#define FIELDS(FIELD)                                                                              \
	FIELD(name, json_text(name_of(s)))                                                         \
	FIELD(kind, json_string(function_kinds[s->function->kind].name))                           \
	FIELD(module, json_text(module_of(s) ? module_of(s)->name : NULL))                         \
	FIELD(system, json_boolean(module_of(s) && module_of(s)->is_system))                       \
	FIELD(module_path, json_text(module_of(s) ? module_of(s)->path : NULL))                    \
	FIELD(class, json_text(s->function->class == NONE                                          \
				       ? NULL                                                      \
				       : class_at(s->profile, s->function->class)->name))          \
	FIELD(compiler, json_text(compiler_of(s)->name))                                           \
	FIELD(flags, json_text(compiler_of(s)->flags))                                             \
	FIELD(caller, json_text(s->row->key.caller == NONE                                         \
					? NULL                                                     \
					: function_at(s->profile, s->row->key.caller)->name))      \
	FIELD(file, path_of(s))                                                                    \
	FIELD(line, s->file == NONE ? json_null() : json_integer(s->line))                         \
	FIELD(end_line, s->file == NONE ? json_null() : json_integer(s->loop->end_line))           \
	FIELD(loop_depth, json_integer(s->loop->depth))                                            \
	FIELD(loop_start, address(s->loop->address))                                               \
	FIELD(loop_end, address(s->loop->end_address))                                             \
	FIELD(site_address,                                                                        \
	      s->row->key.location == NONE                                                         \
		      ? json_null()                                                                \
		      : address(location_at(s->profile, s->row->key.location)->address))           \
	FIELD(call_path, call_path(s))                                                             \
	FIELD(site_callers, site_callers(s))                                                       \
	FIELD(tree_depth, tree_depth(s))                                                           \
	FIELD(inlined, json_boolean(s->row->key.inlined > 0))                                      \
	FIELD(self_s, json_real(s->row->time.self))                                                \
	FIELD(total_s, json_real(s->row->time.total))                                              \
	FIELD(self_pct, json_real(report_percent(s->report, s->row->time.self)))                   \
	FIELD(total_pct, json_real(report_percent(s->report, s->row->time.total)))                 \
	FIELD(samples, whole(s->row->time.samples))                                                \
	FIELD(min_s, json_real(s->row->min_s))                                                     \
	FIELD(mean_s, mean(s))                                                                     \
	FIELD(max_s, json_real(s->row->max_s))                                                     \
	FIELD(slowest_rank,                                                                        \
	      s->row->slowest_rank == NONE ? json_null() : json_integer(s->row->slowest_rank))     \
	FIELD(calls, function_kinds[s->function->kind].has_calls ? whole(s->row->calls)            \
								 : work_of(s, WORK_CALLS))         \
	FIELD(executions, work_of(s, WORK_EXECUTIONS))                                             \
	FIELD(loop_entries, work_of(s, WORK_LOOP_ENTRIES))                                         \
	FIELD(loop_executions, work_of(s, WORK_LOOP_TRIPS))                                        \
	FIELD(trips, trips(s))                                                                     \
	FIELD(mpi_s, json_real(s->row->timed_s[TIME_MPI]))                                         \
	FIELD(openmp_s, s->report->overview.job.sums.in_teams                                      \
				? json_real(s->row->timed_s[TIME_OPENMP])                          \
				: json_null())                                                     \
	FIELD(bytes,                                                                               \
	      function_kinds[s->function->kind].has_calls ? whole(s->row->bytes) : json_null())    \
	FIELD(wait_s, has_wait(s) ? json_real(wait_of(s)) : json_null())                           \
	FIELD(transfer_s, has_wait(s) ? json_real(s->row->time.self - wait_of(s) - unknown_of(s))  \
				      : json_null())                                               \
	FIELD(unknown_s, json_real(unknown_of(s)))                                                 \
	FIELD(collective, json_boolean(call_is_collective(s->function->name)))                     \
	FIELD(wait_estimated,                                                                      \
	      has_wait(s) ? json_boolean(s->row->estimated_wait_s + s->row->unknown_s >            \
					 wait_of(s) / 10)                                          \
			  : json_null())

#define DEFINE(name, value)                                                                        \
	static json_t *field_##name(const struct subject *s)                                       \
	{                                                                                          \
		return value;                                                                      \
	}
FIELDS(DEFINE)

static const struct field {
	const char *name;
	json_t *(*get)(const struct subject *);
} fields[] = {
#define ENTRY(name, value) {#name, field_##name},
	FIELDS(ENTRY)};

static struct subject subject_of(const struct report *report, const struct row *row)
{
	const struct row_key *key = &row->key;
	struct subject s = {.report = report,
			    .profile = report->profile,
			    .row = row,
			    .file = key->file,
			    .line = key->line};
	s.function = key->function == NONE ? NULL : function_at(s.profile, key->function);
	if (key->view == VIEW_LOOPS) {
		s.loop = loop_at(s.profile, key->loop);
		s.file = s.loop->file;
		s.line = s.loop->line;
	} else if (s.function && (key->view == VIEW_FUNCTIONS || key->view == VIEW_TREE)) {
		s.file = s.function->file;
		s.line = s.function->line;
	}
	return s;
}

static const struct field *field_named(const char *name)
{
	const struct field *field = fields;
	while (strcmp(field->name, name) != 0) {
		field++;
		g_assert(field < fields + G_N_ELEMENTS(fields));
	}
	return field;
}

static void add_counts(const struct profile *profile, const GPtrArray *rows, json_t *records)
{
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		const struct row_key *key = &row->key;
		struct totals totals = {0};
		totals_add_row(&totals, profile, row, view_spreads_total(key->view));
		bool is_work =
			key->function != NONE
				? function_at(profile, key->function)->kind == FUNCTION_CODE
				: key->module == NONE || !module_is_timed(profile, key->module);
		record_add_totals(json_array_get(records, i), profile, &totals, is_work);
	}
}

json_t *records_of_rows(const struct report *report, const GPtrArray *rows, const char *keys)
{
	json_t *records = json_array();
	for (guint i = 0; i < rows->len; i++)
		json_array_append_new(records, json_object());
	g_auto(GStrv) names = g_strsplit(keys, " ", -1);
	for (char **key = names; *key; key++) {
		if (!strcmp(*key, "counts")) {
			add_counts(report->profile, rows, records);
			continue;
		}
		char *alias = strchr(*key, '=');
		if (alias)
			*alias = '\0';
		const struct field *field = field_named(alias ? alias + 1 : *key);
		for (guint i = 0; i < rows->len; i++) {
			struct subject subject = subject_of(report, rows->pdata[i]);
			json_object_set_new(json_array_get(records, i), *key, field->get(&subject));
		}
	}
	return records;
}
