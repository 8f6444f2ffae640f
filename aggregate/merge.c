#include "aggregate/merge.h"

#include "aggregate/import/memory.h"
#include "aggregate/loops/bodies.h"
#include "aggregate/loops/mixes.h"
#include "aggregate/openmp/lines.h"
#include "aggregate/parallel/owners.h"
#include "aggregate/parallel/reading.h"
#include "aggregate/places/call_lines.h"
#include "aggregate/places/embedded.h"
#include "aggregate/processes/run.h"
#include "aggregate/raw/listing.h"
#include "aggregate/trace/import.h"
#include "aggregate/waits/waits.h"
#include "aggregate/warnings.h"
#include "analysis/summaries/summarize.h"
#include "base/files.h"
#include "format/layout.h"
#include "profile/construct_values.h"

#include <malloc.h>
#include <string.h>

enum {
	MOST_FILE_NOTES = 5,
	LARGE_BLOCK = 2 << 20
};

struct merge {
	struct profile *profile;
	const struct job *job;
	struct places places;
	struct process_table process_table;
	struct warnings warnings;
	struct job_logs job_logs;
	struct bodies bodies;
	const struct merge_options *options;
	struct team *team;
	struct translation *translations; // by process of the team
	// By thread: its values have this size without its pauses, which count only if it is
	// working. That is known once all threads are in.
	GArray *sizes_without_pauses;
	guint files, files_done;
	int bad_files;
	uint64_t first_start_ns, last_end_ns; // on the host of sample-run
};

static void note_bad_file(struct merge *merge, const char *path, const struct raw_process *raw,
			  const char *fault)
{
	run_of(merge->profile)->complete = false;
	if (++merge->bad_files > MOST_FILE_NOTES)
		return;
	g_autofree char *whose =
		raw && raw->rank != NONE ? g_strdup_printf(" (rank %d)", raw->rank) : g_strdup("");
	g_autofree char *outcome = raw && raw->wall_ns
					   ? g_strdup_printf("Only its first %.1f s are here.",
							     (double)raw->wall_ns / 1e9)
					   : g_strdup("It is left out.");
	profile_note(merge->profile, true, "raw%s%s: %s. %s", strrchr(path, '/'), whose, fault,
		     outcome);
}

static void add_thread(struct merge *merge, const struct imported_process *process, int process_id,
		       guint index)
{
	struct profile *profile = merge->profile;
	struct imported_thread *thread = &process->threads[index];
	thread->thread.process = process_id;
	int id = profile_add(profile, TABLE_THREADS, &thread->thread);
	g_array_append_vals(merge->sizes_without_pauses,
			    &(guint){thread->values ? thread->values->len : 0}, 1);
	if (thread->values) { // or they are with the thread's owner
		g_byte_array_append(thread->values, thread->pauses->data, thread->pauses->len);
		thread->blobs.packed = blob_finish(g_steal_pointer(&thread->values));
	}
	profile_add(profile, TABLE_VALUES, &thread->blobs);
	thread->blobs = (struct thread_values){0};
	for (guint i = 0; thread->partners && i < thread->partners->len; i++)
		partner_at(profile,
			   profile_add(profile, TABLE_PARTNERS,
				       &g_array_index(thread->partners, struct partner, i)))
			->thread = id;
	counts_add_thread(profile, id, process->raw, process->raw->threads->pdata[index],
			  process->events, thread->throttled);
	job_logs_add_thread(&merge->job_logs, process->raw, &thread->thread_log);
	run_of(profile)->samples += thread->thread.samples;
	run_of(profile)->complete_stacks += thread->complete_stacks;
}

// Of the raw process and its threads, only what process_pack sends may be used here.
static void add_process(struct merge *merge, const char *path,
			const struct imported_process *imported)
{
	const struct raw_process *raw = imported->raw;
	int id = process_table_add(&merge->process_table, raw);
	struct process *process = process_at(merge->profile, id);
	// A running process may be in the middle of a write.
	if (raw->damage && (raw->could_not_write || process->ending != NOT_ENDED)) {
		note_bad_file(merge, path, raw, raw->damage);
		if (process->ending == ENDED_UNSEEN)
			process->ending = ENDED_UNKNOWN;
	}
	if (!g_strcmp0(raw->host, merge->job->host)) {
		merge->first_start_ns = MIN(merge->first_start_ns, raw->start_since_1970_ns);
		merge->last_end_ns =
			MAX(merge->last_end_ns, raw->start_since_1970_ns + raw->wall_ns);
	}
	memory_import_process(merge->profile, process, raw);
	trace_import_process(merge->profile, process, raw);
	bodies_add_process(&merge->bodies, raw);
	warnings_add_process(&merge->warnings, merge->profile, raw);
	for (guint i = 0; i < raw->threads->len; i++)
		add_thread(merge, imported, id, i);
}

static void add_file(void *data, const char *path, struct imported_process *process,
		     const GError *error)
{
	struct merge *merge = data;
	if (process)
		add_process(merge, path, process);
	else
		note_bad_file(merge, path, NULL, error->message);
	merge_progress(merge->options, "reading files", ++merge->files_done, merge->files);
}

static void finish_values(struct merge *merge)
{
	for (int id = 0; id < (int)merge->sizes_without_pauses->len; id++) {
		if (thread_at(merge->profile, id)->working || !job_logs_owns(&merge->job_logs, id))
			continue;
		GBytes **packed = &thread_values_at(merge->profile, id)->packed;
		g_autoptr(GBytes) all = *packed;
		*packed = g_bytes_new(g_bytes_get_data(all, NULL),
				      g_array_index(merge->sizes_without_pauses, guint, id));
	}
}

static void fix_lines(struct places *places)
{
	const struct profile *profile = places->profile;
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++) {
		const struct function *call = function_at(profile, context_function(profile, id));
		int caller = context_at(profile, id)->parent;
		if (function_is_mpi(call) && caller != NONE)
			call_line_fix(places, context_at(profile, caller)->location, call->name);
	}
	for (int id = 0; id < profile_count(profile, TABLE_VALUES); id++) {
		struct cursor cursor = blob_begin(thread_values_at(profile, id)->openmp);
		for (struct construct_value value; construct_values_next(&cursor, &value);) {
			construct_line_fix(places, value.location, value.kind);
			if (value.holder != NONE)
				construct_line_fix(places, value.holder, value.kind);
		}
	}
}

static void finish_run(struct merge *merge)
{
	struct profile *profile = merge->profile;
	struct run *run = run_of(profile);
	run->started_ns = MAX(merge->job->started_ns, 0);
	if (!run->started_ns && merge->first_start_ns < UINT64_MAX)
		run->started_ns = (int64_t)merge->first_start_ns;
	if (merge->last_end_ns) // a process in the background may outlast the command
		run->wall_s = MAX(run->wall_s,
				  (double)(merge->last_end_ns - merge->first_start_ns) / 1e9);
	if (merge->job->lost_directory)
		profile_note(profile, true,
			     "The profile's directory was removed during the run. Any process that "
			     "had ended by then is missing.");
}

static void finish(struct merge *merge)
{
	struct profile *profile = merge->profile;
	if (merge->bad_files > MOST_FILE_NOTES)
		profile_note(profile, true, "%d more raw files are left out or incomplete.",
			     merge->bad_files - MOST_FILE_NOTES);
	profile_find_libraries(profile);
	fix_lines(&merge->places);
	run_settle(&merge->process_table);
	finish_run(merge);
	finish_values(merge);
	merge_progress(merge->options, "finding who waited for whom", 0, 0);
	g_autofree char *directory = g_path_get_dirname(merge->places.raw_directory);
	owners_brief(&merge->job_logs, merge->translations);
	waits_find(&merge->job_logs, directory, merge->options->trace_window);
	trace_add_notes(profile);
	counts_finish(profile);
	merge_progress(merge->options, "adding up", 0, 0);
	mixes_find(&merge->places);
	summarize_with(profile, &(struct selection){0}, owners_add_ranks, &merge->job_logs);
	team_stop(merge->team);
	job_logs_deinit(&merge->job_logs);
	bodies_finish(&merge->bodies);
	embed_sources(&merge->places);
	embed_instructions(&merge->places);
	warnings_finish(&merge->warnings, &merge->places, merge->job);
}

// A trace is paired in the order of time, by one process that has all logs.
static struct team *choose_team(struct team *team, const char *raw_directory, struct team *alone)
{
	if (team && directory_holds(raw_directory, "../" TRACE_DIRECTORY))
		reading_dismiss(team);
	return team && !team->has_stopped ? team : alone;
}

struct profile *merge_raw(const char *raw_directory, const struct merge_options *options,
			  GError **error)
{
	// Left to itself, malloc comes to keep arrays of up to 32 MB in its heap, where they leave
	// holes.
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
	mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK);
	// Taken first: if a file grows while it is read, the stamp must be the stale one.
	g_autofree char *stamp = raw_stamp(raw_directory);
	g_auto(Job) job;
	g_autoptr(GPtrArray) paths = list_run_files(raw_directory, &job, error);
	if (!paths)
		return NULL;
	struct profile *profile = import_profile_create();
	run_of(profile)->raw_stamp = profile_intern(profile, stamp ? stamp : "");
	g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(guint));
	struct merge merge = {profile,
			      &job,
			      .options = options ? options : &(struct merge_options){0},
			      .sizes_without_pauses = sizes,
			      .files = paths->len,
			      .first_start_ns = UINT64_MAX};
	places_init(&merge.places, profile, merge.options->source_directories);
	merge.places.raw_directory = raw_directory;
	merge.places.binaries = merge.options->binaries;
	process_table_init(&merge.process_table, profile, &job);
	struct team alone = {.size = 1};
	merge.team = choose_team(merge.options->team, raw_directory, &alone);
	job_logs_init(&merge.job_logs, profile, merge.team);
	bodies_init(&merge.bodies, &merge.places);

	merge_progress(merge.options, "reading files", 0, merge.files);
	merge.translations =
		reading_lead(merge.team, &merge.places, paths, job.key, add_file, &merge);
	finish(&merge);

	bodies_deinit(&merge.bodies);
	process_table_deinit(&merge.process_table);
	places_deinit(&merge.places);
	return profile;
}
