#include "aggregate/import/process.h"

#include "aggregate/import/concurrency.h"
#include "aggregate/import/regions.h"
#include "aggregate/import/thread.h"
#include "aggregate/openmp/import.h"
#include "aggregate/trace/import.h"
#include "profile/schema.h"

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
		    &(struct run){.complete = true,
				  .places_states = true,
				  .decoded = DECODES_THIS_MACHINE});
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
	places_learn_lines(places, raw->named_lines);
	counts_add_process(places->profile, raw, process->events);
	return process;
}

void imported_process_destroy(struct imported_process *process)
{
	for (guint i = 0; i < process->raw->threads->len; i++) {
		struct imported_thread *thread = &process->threads[i];
		g_clear_pointer(&thread->values, g_byte_array_unref);
		g_clear_pointer(&thread->pauses, g_byte_array_unref);
		for (const struct schema_column *blob = schema[TABLE_VALUES].columns; blob->name;
		     blob++)
			g_bytes_unref(COLUMN_OF(&thread->blobs, blob, GBytes *));
		g_clear_pointer(&thread->partners, g_array_unref);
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
	struct raw_process *raw = raw_process_read(path, job_key, error);
	if (!raw)
		return NULL;
	trace_import_file(raw, path);
	struct imported_process *process = imported_process_create(places, raw);
	for (guint i = 0; i < raw->threads->len; i++)
		process->threads[i] = thread_import(places, process, raw->threads->pdata[i]);
	concurrency_measure(process->raw, process->threads);
	openmp_charge_idle(places, process->raw, process->threads);
	return process;
}
