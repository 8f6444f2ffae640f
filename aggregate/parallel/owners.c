#include "aggregate/parallel/owners.h"

#include "aggregate/parallel/packing.h"
#include "aggregate/parallel/reading.h"
#include "aggregate/waits/waits.h"
#include "analysis/selection.h"
#include "analysis/summaries/rank_sums.h"
#include "profile/mpi_values.h"
#include "profile/schema.h"
#include "profile/values.h"

// Without any blob.
static void pack_tables(GByteArray *out, const struct profile *profile)
{
	for (int table = 0; table < TABLES; table++) {
		pack_array(out, profile->tables[table]);
		for (const struct schema_column *column = schema[table].columns; column->name;
		     column++)
			for (int id = 0;
			     column->type == COLUMN_TEXT && id < profile_count(profile, table);
			     id++)
				pack_string(out, COLUMN_OF(schema_item(profile, table, id), column,
							   const char *));
	}
}

static void unpack_column(struct cursor *in, struct profile *profile, int table,
			  const struct schema_column *column)
{
	for (int id = 0; column->type == COLUMN_TEXT && id < profile_count(profile, table); id++)
		COLUMN_OF(schema_item(profile, table, id), column, const char *) =
			profile_intern(profile, unpack_string(in));
	for (int id = 0; column->type == COLUMN_BLOB && id < profile_count(profile, table); id++)
		COLUMN_OF(schema_item(profile, table, id), column, GBytes *) = NULL;
}

static struct profile *unpack_tables(struct cursor *in)
{
	struct profile *profile = profile_create();
	for (int table = 0; table < TABLES; table++) {
		g_array_unref(profile->tables[table]);
		profile->tables[table] = unpack_array(in);
		for (const struct schema_column *column = schema[table].columns; column->name;
		     column++)
			unpack_column(in, profile, table, column);
	}
	return profile;
}

void owners_brief(const struct job_logs *logs, struct translation *translations)
{
	g_autoptr(GByteArray) common = g_byte_array_new(), own = g_byte_array_new();
	if (logs->team->size > 1) {
		pack_tables(common, logs->profile);
		pack_array(common, logs->hosts);
		for_each (const struct thread_log, log, logs->thread_logs) {
			append_number(common, log->owner);
			append_number(common, log->host);
		}
	}
	for (int rank = 1; rank < logs->team->size; rank++) {
		for (int table = 0; table < TABLES; table++)
			pack_array(own, translations[rank].ids[table]);
		team_send(logs->team, rank, own);
		logs->team->send(rank, common->data, common->len);
		translation_deinit(&translations[rank]);
	}
	g_free(translations);
}

static void translate_context(const struct translation *translation, int *context)
{
	*context = translate(translation, TABLE_CONTEXTS, *context);
}

static void translate_log(const struct translation *translation, struct thread_log *log)
{
	for (guint i = 0; i < log->interval_count; i++)
		translate_context(translation, &log->intervals[i].context);
	for_each (struct stratum, stratum, log->strata)
		translate_context(translation, &stratum->context);
	for_each (struct log_site, site, log->sites) {
		translate_context(translation, &site->context);
		for_each (struct share, path, site->paths)
			translate_context(translation, &path->context);
	}
	g_autoptr(GByteArray) values = log->values;
	log->values = blob_renumber(&mpi_value_format, cursor_over(values->data, values->len),
				    translation->ids);
}

static void add_own_thread(struct job_logs *logs, int host, const struct translation *translation,
			   struct imported_thread *thread)
{
	int id = job_logs_count(logs);
	g_autoptr(GByteArray) values = thread->values, pauses = thread->pauses;
	if (thread_at(logs->profile, id)->working)
		g_byte_array_append(values, pauses->data, pauses->len);
	thread_values_at(logs->profile, id)->packed = blob_finish(blob_renumber(
		&value_format, cursor_over(values->data, values->len), translation->ids));
	if (thread->thread_log.sites)
		translate_log(translation, &thread->thread_log);
	thread->thread_log.owner = logs->team->rank;
	job_logs_add_on_host(logs, host, &thread->thread_log);
}

// The logs get a profile of their own.
static void take_briefing(struct job_logs *logs, const struct team *team, GArray *owned)
{
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor in = team_receive(team, 0, message);
	struct translation translation;
	for (int table = 0; table < TABLES; table++)
		translation.ids[table] = unpack_array(&in);
	in = team_receive(team, 0, message);
	job_logs_init(logs, unpack_tables(&in), team);
	g_array_unref(logs->hosts);
	logs->hosts = unpack_array(&in);
	for (guint next = 0; in.at != in.end;) {
		int owner = (int)cursor_number(&in), host = (int)cursor_number(&in);
		if (owner == team->rank)
			add_own_thread(logs, host, &translation,
				       &g_array_index(owned, struct imported_thread, next++));
		else
			job_logs_add_on_host(logs, host, &(struct thread_log){.owner = owner});
	}
	translation_deinit(&translation);
}

// The first process has all values by now, and so takes the ranks whose threads have several
// owners.
static GArray **divide_ranks(const struct job_logs *logs, const GArray *threads)
{
	GArray **shares = g_new0(GArray *, logs->team->size);
	for (int rank = 0; rank < logs->team->size; rank++)
		shares[rank] = g_array_new(FALSE, FALSE, sizeof(int));
	const int *all = (const int *)threads->data;
	for (guint first = 0, end; first < threads->len; first = end) {
		int owner = thread_log_at(logs, all[first])->owner;
		for (end = first + 1;
		     end < threads->len &&
		     thread_rank(logs->profile, all[end]) == thread_rank(logs->profile, all[first]);
		     end++)
			if (thread_log_at(logs, all[end])->owner != owner)
				owner = 0;
		g_array_append_vals(shares[owner], all + first, end - first);
	}
	return shares;
}

void owners_add_ranks(void *job_logs, struct rank_sums *sums, const struct sum_plan *plan,
		      const GArray *threads)
{
	const struct job_logs *logs = job_logs;
	g_autofree GArray **shares = divide_ranks(logs, threads);
	g_autoptr(GByteArray) message = g_byte_array_new();
	for (int rank = 1; rank < logs->team->size; rank++) {
		append_number(message, plan->metrics);
		append_number(message, plan->rows);
		GArray *arrays[] = {plan->slot_of, plan->parents, plan->feeds, plan->fed_rows,
				    shares[rank]};
		for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
			pack_array(message, arrays[i]);
		team_send(logs->team, rank, message);
	}
	rank_sums_add(sums, plan, logs->profile, shares[0]);
	for (int rank = 1; rank < logs->team->size; rank++) {
		struct cursor in = team_receive(logs->team, rank, message);
		struct rank_sums more = {.ranks = (int)cursor_number(&in)};
		more.by_slot = unpack_array(&in);
		more.by_row = unpack_array(&in);
		rank_sums_join(sums, &more);
		rank_sums_deinit(&more);
	}
	for (int rank = 0; rank < logs->team->size; rank++)
		g_array_unref(shares[rank]);
}

static void serve_sums(const struct team *team, const struct profile *profile)
{
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor in = team_receive(team, 0, message);
	struct sum_plan plan = {.metrics = (int)cursor_number(&in)};
	plan.rows = (int)cursor_number(&in);
	g_autoptr(GArray) threads = NULL;
	GArray **arrays[] = {&plan.slot_of, &plan.parents, &plan.feeds, &plan.fed_rows, &threads};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		*arrays[i] = unpack_array(&in);
	struct rank_sums sums;
	rank_sums_init(&sums, &plan);
	rank_sums_add(&sums, &plan, profile, threads);
	append_number(g_byte_array_set_size(message, 0), sums.ranks);
	pack_array(message, sums.by_slot);
	pack_array(message, sums.by_row);
	team_send(team, 0, message);
	rank_sums_deinit(&sums);
	sum_plan_deinit(&plan);
}

void owners_serve(struct team *team)
{
	g_autoptr(GArray) owned = reading_serve(team);
	if (owned) {
		struct job_logs logs;
		take_briefing(&logs, team, owned);
		g_autoptr(Profile) profile = logs.profile;
		waits_find(&logs, NULL, 0);
		job_logs_deinit(&logs);
		serve_sums(team, profile);
	}
	team_stop(team);
}
