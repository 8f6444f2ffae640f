#include "aggregate/import/process.h"

#include "aggregate/import/concurrency.h"
#include "aggregate/import/reconcile.h"
#include "aggregate/import/regions.h"
#include "aggregate/openmp/import.h"
#include "aggregate/trace/import.h"
#include "base/error.h"

#include <string.h>
#include <sys/stat.h>

#ifdef __x86_64__
enum {
	DECODES_THIS_MACHINE = true
};
#else
enum {
	DECODES_THIS_MACHINE = false
};
#endif

struct profile *import_profile_create(void)
{
	struct profile *profile = profile_create();
	profile_add(profile, TABLE_RUN,
		    &(struct run){.complete = true, .decoded = DECODES_THIS_MACHINE});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "time"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "calls"});
	return profile;
}

struct imported_process *imported_process_create(struct places *places, struct raw_process *raw)
{
	struct imported_process *process = g_new(struct imported_process, 1);
	*process = (struct imported_process){
		raw, g_new0(int, raw->modules->len + 1),
		regions_import(places->profile, &places->names, raw),
		.threads = g_new0(struct imported_thread, raw->threads->len + 1)};
	for (guint i = 0; i < raw->modules->len; i++) {
		const struct binary_identity *module =
			&g_array_index(raw->modules, struct binary_identity, i);
		process->modules[i] = module->path ? places_module(places, module) : NONE;
	}
	counts_add_process(places->profile, raw, process->events);
	return process;
}

void imported_process_destroy(struct imported_process *process)
{
	for (guint i = 0; i < process->raw->threads->len; i++) {
		struct imported_thread *thread = &process->threads[i];
		g_clear_pointer(&thread->values, g_byte_array_unref);
		g_clear_pointer(&thread->pauses, g_byte_array_unref);
		g_bytes_unref(thread->constructs);
		g_bytes_unref(thread->timeline);
		g_bytes_unref(thread->trace);
		thread_log_deinit(&thread->thread_log);
	}
	g_free(process->threads);
	g_free(process->modules);
	g_free(process->regions);
	raw_process_free(process->raw);
	g_free(process);
}

struct imported_process *process_import(struct places *places, const char *path,
					const char *job_key, GError **error)
{
	g_autoptr(RawProcess) raw = raw_process_read(path, error);
	if (!raw)
		return NULL;
	if (strcmp(raw->job, job_key) != 0) {
		(void)fail_with(error, "belongs to another run");
		return NULL;
	}
	trace_import_file(raw, path, !places->skips_traces);
	struct imported_process *process = imported_process_create(places, g_steal_pointer(&raw));
	struct stat file = {0};
	stat(path, &file);
	process->modified = file.st_mtime;
	for (guint i = 0; i < process->raw->threads->len; i++) {
		struct raw_thread *raw_thread = process->raw->threads->pdata[i];
		struct imported_thread *thread = &process->threads[i];
		reconcile_polls(raw_thread, process->raw->rate_hz);
		*thread = thread_import(places, process, raw_thread);
		thread->trace =
			trace_import_key(places, process, raw_thread, thread->site_contexts);
		thread_log_init(&thread->thread_log, process->raw, raw_thread,
				thread->node_contexts, thread->site_contexts);
		g_clear_pointer(&thread->node_contexts, g_free);
		g_clear_pointer(&thread->site_contexts, g_free);
	}
	concurrency_measure(process->raw, process->threads);
	openmp_charge_idle(places, process->raw, process->threads);
	return process;
}
