#include "aggregate/merge.h"

#include "aggregate/caveats.h"
#include "aggregate/keepsakes.h"
#include "aggregate/openmp/import.h"
#include "aggregate/regions.h"
#include "aggregate/roster.h"
#include "aggregate/summarize.h"
#include "aggregate/thread_import.h"
#include "aggregate/trace/import.h"
#include "aggregate/waits/ledger.h"

#include <string.h>
#include <sys/stat.h>

enum {
	MOST_FILE_NOTES = 5
};

#ifdef __x86_64__
enum {
	DECODES_THIS_MACHINE = true
};
#else
enum {
	DECODES_THIS_MACHINE = false
};
#endif

struct merge {
	struct profile *profile;
	struct job job;
	struct places places;
	struct roster roster;
	struct caveats caveats;
	struct ledger ledger;
	GArray *threads; // struct imported_thread
	int bad_files;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *list_raw_files(const char *directory, GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
	if (!listing)
		return NULL;
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	for (const char *name; (name = g_dir_read_name(listing));)
		if (g_str_has_suffix(name, RAW_SUFFIX))
			g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
	g_ptr_array_sort(paths, by_name);
	return paths;
}

// By names and sizes alone, so that a copied profile is not merged again without its binaries.
char *raw_stamp(const char *raw_directory)
{
	g_autoptr(GPtrArray) paths = list_raw_files(raw_directory, NULL);
	if (!paths)
		return NULL;
	g_autoptr(GString) listing = g_string_new(NULL);
	for (guint i = 0; i < paths->len; i++) {
		struct stat file = {0};
		stat(paths->pdata[i], &file);
		g_string_append_printf(listing, "%s %jd\n", strrchr(paths->pdata[i], '/'),
				       (intmax_t)file.st_size);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA1, listing->str, (gssize)listing->len);
}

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

static void add_process(struct merge *merge, const char *path, const struct raw_process *raw)
{
	struct stat file = {0};
	stat(path, &file);
	int id = roster_add(&merge->roster, raw, &merge->job, file.st_mtime);
	struct process *process = process_at(merge->profile, id);
	g_autofree char *refused = raw->write_error
					   ? g_strdup_printf("its process could not write: %s",
							     g_strerror(raw->write_error))
					   : NULL;
	// A running process may be in the middle of a write.
	const char *fault = refused ? refused : process->ending == NOT_ENDED ? NULL : raw->damage;
	if (fault)
		note_bad_file(merge, path, raw, fault);
	if (fault && process->ending == ENDED_UNSEEN)
		process->ending = ENDED_UNKNOWN;
	trace_import_process(merge->profile, process, raw);
	caveats_add_process(&merge->caveats, merge->profile, raw);

	g_autofree int *modules = g_new0(int, raw->modules->len + 1);
	for (guint i = 0; i < raw->modules->len; i++) {
		const struct binary_identity *module =
			&g_array_index(raw->modules, struct binary_identity, i);
		modules[i] = module->path ? places_module(&merge->places, module) : NONE;
	}
	g_autofree int *regions = regions_import(merge->profile, &merge->places.names, raw);
	struct imported_process known = {.raw = raw, .modules = modules, .regions = regions};
	counts_add_process(merge->profile, raw, known.events);
	for (guint i = 0; i < raw->threads->len; i++) {
		struct imported_thread imported =
			thread_import(&merge->places, &known, raw->threads->pdata[i]);
		imported.thread.process = id;
		imported.trace = trace_import_key(&merge->places, &known, raw->threads->pdata[i],
						  imported.site_contexts);
		profile_add(merge->profile, TABLE_THREADS, &imported.thread);
		ledger_add_thread(&merge->ledger, raw, raw->threads->pdata[i],
				  imported.node_contexts, imported.site_contexts);
		g_clear_pointer(&imported.node_contexts, g_free);
		g_clear_pointer(&imported.site_contexts, g_free);
		g_array_append_val(merge->threads, imported);
		run_of(merge->profile)->samples += imported.thread.samples;
		run_of(merge->profile)->complete_stacks += imported.complete_stacks;
	}
	if (raw->threads->len)
		openmp_charge_idle(&merge->places, raw,
				   &g_array_index(merge->threads, struct imported_thread,
						  merge->threads->len - raw->threads->len));
}

static void add_file(struct merge *merge, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(RawProcess) raw = raw_process_read(path, &error);
	if (raw)
		trace_import_file(raw, path);
	if (raw && !merge->job.key)
		merge->job.key = g_strdup(raw->job);
	if (!raw)
		note_bad_file(merge, path, NULL, error->message);
	else if (strcmp(raw->job, merge->job.key) != 0)
		note_bad_file(merge, path, NULL, "belongs to another run");
	else
		add_process(merge, path, raw);
}

static void add_values(struct merge *merge)
{
	for (guint id = 0; id < merge->threads->len; id++) {
		struct imported_thread *thread =
			&g_array_index(merge->threads, struct imported_thread, id);
		if (thread_at(merge->profile, (int)id)->working)
			g_byte_array_append(thread->values, thread->pauses->data,
					    thread->pauses->len);
		g_byte_array_unref(thread->pauses);
		profile_add(merge->profile, TABLE_VALUES,
			    &(struct thread_values){
				    .packed = g_byte_array_free_to_bytes(thread->values),
				    .openmp = thread->constructs,
				    .timeline = thread->timeline,
				    .trace = thread->trace});
	}
}

struct profile *merge_raw(const char *raw_directory, char *const *source_directories,
			  GError **error)
{
	// Taken first: if a file grows while it is read, the stamp must be the stale one.
	g_autofree char *stamp = raw_stamp(raw_directory);
	g_autoptr(GPtrArray) paths = list_raw_files(raw_directory, error);
	if (!paths)
		return NULL;
	struct profile *profile = profile_create();
	profile_add(profile, TABLE_RUN,
		    &(struct run){.complete = true,
				  .decoded = DECODES_THIS_MACHINE,
				  .raw_stamp = profile_intern(profile, stamp ? stamp : "")});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "time"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "calls"});
	g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct imported_thread));
	struct merge merge = {.profile = profile, .threads = threads};
	job_read(&merge.job, raw_directory);
	places_init(&merge.places, profile, source_directories);
	roster_init(&merge.roster, profile);
	ledger_init(&merge.ledger, profile);

	for (guint i = 0; i < paths->len; i++)
		add_file(&merge, paths->pdata[i]);
	if (merge.bad_files > MOST_FILE_NOTES)
		profile_note(profile, true, "%d more raw files are damaged or foreign.",
			     merge.bad_files - MOST_FILE_NOTES);
	roster_settle(&merge.roster, &merge.job);
	add_values(&merge);
	ledger_settle(&merge.ledger);
	ledger_deinit(&merge.ledger);
	trace_add_notes(profile);
	counts_settle(profile);
	summarize(profile, &(struct selection){0});
	keep_sources(&merge.places);
	keep_instructions(&merge.places);
	caveats_finish(&merge.caveats, &merge.places, &merge.job);

	roster_deinit(&merge.roster);
	places_deinit(&merge.places);
	job_clear(&merge.job);
	return profile;
}
