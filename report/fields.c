#include "report/fields.h"

#include "analysis/wait_split.h"
#include "analysis/wording.h"
#include "profile/call_kinds.h"
#include "report/columns.h"
#include "report/evidence.h"

#include <string.h>

// Each FIELD is an expression of these.
struct subject {
	const struct report *report;
	const struct profile *profile;
	const struct row *row;
	const struct function *function; // NULL in the views of classes and modules
	const struct loop *loop;
	int file, line;
	struct wait_split wait;
};

static json_t *name_of(const struct subject *s)
{
	const struct row_key *key = &s->row->key;
	if (s->function)
		return json_text(s->function->name);
	if (key->view == VIEW_CLASSES)
		return json_text(class_at(s->profile, key->class)->name);
	const struct module *module = module_at(s->profile, key->module);
	g_autofree char *words = module_in_words(module);
	return key->view == VIEW_MODULES || words[0] == '['
		       ? json_text(module->name)
		       : json_taken(g_strdup_printf("[%s]", words));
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

static json_t *mean(const struct subject *s)
{
	double sum = view_spreads_total(s->row->key.view) ? s->row->time.total : s->row->time.self;
	return json_real((sum - s->row->outside_ranks_s) / MAX(s->report->overview.rank_count, 1));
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

static const char *io_operation(const struct subject *s)
{
	static const char *const names[] = {[CALL_READ] = "read",
					    [CALL_WRITE] = "write",
					    [CALL_SYNC] = "sync",
					    [CALL_OPEN] = "open",
					    [CALL_METADATA] = "metadata"};
	enum call_kind kind = call_type_of(s->function->name).kind;
	return names[call_kind_is_on_files(kind) ? kind : CALL_METADATA];
}

#define FIELDS(FIELD)                                                                              \
	FIELD(name, name_of(s))                                                                    \
	FIELD(routine, json_function(s->profile, loop_routine(s->loop)))                           \
	FIELD(kind,                                                                                \
	      json_string(function_kinds[s->function ? s->function->kind : FUNCTION_CODE].name))   \
	FIELD(module, json_text(module_of(s) ? module_of(s)->name : NULL))                         \
	FIELD(system, json_boolean(module_of(s) && module_of(s)->is_system))                       \
	FIELD(module_path, json_text(module_of(s) ? module_of(s)->path : NULL))                    \
	FIELD(class, json_text(s->function->class == NONE                                          \
				       ? NULL                                                      \
				       : class_at(s->profile, s->function->class)->name))          \
	FIELD(compiler, json_text(compiler_of(s)->name))                                           \
	FIELD(flags, json_text(compiler_of(s)->flags))                                             \
	FIELD(caller, json_function(s->profile, s->row->key.caller))                               \
	FIELD(file, json_file(s->profile, s->file))                                                \
	FIELD(line, json_line(s->file, s->line))                                                   \
	FIELD(end_line, json_line(s->file, s->loop->end_line))                                     \
	FIELD(loop_depth, json_integer(s->loop->depth))                                            \
	FIELD(loop_start, json_address(s->loop->address))                                          \
	FIELD(loop_end, json_address(s->loop->end_address))                                        \
	FIELD(site_address, json_location(s->profile, s->row->key.location))                       \
	FIELD(call_path, json_call_path(s->profile, s->row->context))                              \
	FIELD(_callers, json_callers(s->profile, s->row->context))                                 \
	FIELD(site_callers, site_callers(s))                                                       \
	FIELD(detail, json_text(row_detail(s->profile, s->row)))                                   \
	FIELD(operation, json_string(io_operation(s)))                                             \
	FIELD(bytes_per_call, json_positive(s->row->bytes / MAX(s->row->calls, 1)))                \
	FIELD(bytes_per_s,                                                                         \
	      json_positive(s->row->time.self > 0 ? s->row->bytes / s->row->time.self : 0))        \
	FIELD(ranks, json_integer(s->row->ranks))                                                  \
	FIELD(_preposition, json_string(state_preposition(s->profile)))                            \
	FIELD(tree_depth, json_null()) /* set by the view */                                       \
	FIELD(inlined, json_boolean(s->row->key.inlined > 0))                                      \
	FIELD(self_s, json_real(s->row->time.self))                                                \
	FIELD(total_s, json_real(s->row->time.total))                                              \
	FIELD(self_pct, json_real(report_percent(s->report, s->row->time.self)))                   \
	FIELD(total_pct, json_real(report_percent(s->report, s->row->time.total)))                 \
	FIELD(samples, json_whole(s->row->time.samples))                                           \
	FIELD(min_s, json_real(s->row->min_s))                                                     \
	FIELD(mean_s, mean(s))                                                                     \
	FIELD(max_s, json_real(s->row->max_s))                                                     \
	FIELD(slowest_rank, json_number_or_none(s->row->slowest_rank))                             \
	FIELD(calls, function_kinds[s->function->kind].has_calls ? json_whole(s->row->calls)       \
								 : work_of(s, WORK_CALLS))         \
	FIELD(executions, work_of(s, WORK_EXECUTIONS))                                             \
	FIELD(loop_entries, work_of(s, WORK_LOOP_ENTRIES))                                         \
	FIELD(loop_executions, work_of(s, WORK_LOOP_TRIPS))                                        \
	FIELD(trips, trips(s))                                                                     \
	FIELD(bytes, function_kinds[s->function->kind].has_calls ? json_whole(s->row->bytes)       \
								 : json_null())                    \
	FIELD(wait_s, s->wait.is_known ? json_real(s->wait.wait_s) : json_null())                  \
	FIELD(transfer_s, s->wait.is_known ? json_real(s->wait.transfer_s) : json_null())          \
	FIELD(unknown_s, json_real(s->wait.unknown_s))                                             \
	FIELD(wait_estimated, s->wait.is_known ? json_boolean(s->wait.is_estimated) : json_null()) \
	FIELD(collective, json_boolean(call_is_collective(s->function->name)))

#define DEFINE(name, value)                                                                        \
	static json_t *field_##name(const struct subject *s G_GNUC_UNUSED)                         \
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
			    .line = key->line,
			    .wait = row_wait_split(row)};
	s.function = key->function == NONE ? NULL : function_at(s.profile, key->function);
	if (key->view == VIEW_LOOPS) {
		s.loop = loop_at(s.profile, key->loop);
		s.file = s.loop->file;
		s.line = s.loop->line;
	} else if (s.function && (key->view == VIEW_FUNCTIONS || key->view == VIEW_TREE ||
				  key->view == VIEW_ROUTINES)) {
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

static void add_counts(json_t *record, const struct profile *profile, const struct row *row)
{
	const struct row_key *key = &row->key;
	struct totals totals = {0};
	totals_add_row(&totals, profile, row, view_spreads_total(key->view));
	bool is_work = key->function != NONE
			       ? function_at(profile, key->function)->kind == FUNCTION_CODE
			       : key->module == NONE || !module_is_timed(profile, key->module);
	record_add_totals(record, profile, &totals, is_work);
}

void record_add_kinds(json_t *record, const struct thread *sums, const double *time_s, int first,
		      int end)
{
	for (int kind = first; kind < end; kind++)
		json_object_set_new(record, time_kinds[kind].key,
				    thread_measures(sums, kind) ? json_real(time_s[kind])
								: json_null());
}

json_t *records_of_rows(const struct report *report, const GPtrArray *rows, const char *keys)
{
	json_t *records = json_array();
	for (guint i = 0; i < rows->len; i++)
		json_array_append_new(records, json_object());
	g_auto(GStrv) names = g_strsplit(keys, " ", -1);
	for (char **key = names; *key; key++) {
		char *alias = strchr(*key, '=');
		if (alias)
			*alias = '\0';
		bool is_counts = !strcmp(*key, "counts"), is_kinds = !strcmp(*key, "timed_kinds"),
		     is_evidence = !strcmp(*key, "evidence"), is_user = !strcmp(*key, "user_place");
		const struct field *field = is_counts || is_kinds || is_evidence || is_user
						    ? NULL
						    : field_named(alias ? alias + 1 : *key);
		for (guint i = 0; i < rows->len; i++) {
			json_t *record = json_array_get(records, i);
			struct subject subject = subject_of(report, rows->pdata[i]);
			if (is_counts)
				add_counts(record, report->profile, subject.row);
			else if (is_evidence)
				record_add_evidence(record, report->profile, subject.row);
			else if (is_user)
				record_add_user_place(record, report->profile,
						      subject.row->context);
			else if (is_kinds)
				record_add_kinds(record, &report->overview.job.sums,
						 subject.row->timed_s, TIME_COMPUTE + 1,
						 TIME_KINDS);
			else
				json_object_set_new(record, *key, field->get(&subject));
		}
	}
	return records;
}

json_t *record_of_row(const struct report *report, const struct row *row, const char *keys)
{
	g_autoptr(json_t) records = records_of_rows(report, &(GPtrArray){(void **)&row, 1}, keys);
	return json_incref(json_array_get(records, 0));
}
