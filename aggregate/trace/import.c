#include "aggregate/trace/import.h"

#include "aggregate/openmp/import.h"
#include "aggregate/raw/host_file.h"
#include "aggregate/trace/file.h"
#include "base/numbers.h"
#include "format/layout.h"
#include "profile/trace_key.h"

#include <math.h>
#include <string.h>

static bool has_only_possible_events(const struct trace_file *file, const struct raw_thread *raw)
{
	struct trace_reader reader = trace_reader_begin(file, raw->number);
	bool has_comm_events = false;
	for (struct trace_event event; trace_reader_next(&reader, &event);) {
		if (event.kind == TRACE_CALL && has_comm_events &&
		    (event.index >= raw->sites->len || event.node >= raw->nodes->len))
			return false;
		if (event.kind == TRACE_CALL || event.kind == TRACE_COMM_EVENT)
			has_comm_events = event.kind == TRACE_COMM_EVENT;
	}
	return !reader.cursor.failed;
}

void trace_import_file(struct raw_process *raw, const char *raw_path)
{
	if (!raw->trace.job_bytes)
		return;
	g_autofree char *raw_name = g_path_get_basename(raw_path),
			*holder = raw_file_holder(raw_path),
			*raw_directory = g_path_get_dirname(holder),
			*directory = g_path_get_dirname(raw_directory);
	g_autofree char *name = g_strdup_printf(
		"%.*s" TRACE_SUFFIX, (int)(strlen(raw_name) - strlen(RAW_SUFFIX)), raw_name);
	raw->trace.name = g_string_chunk_insert(raw->strings, name);
	g_autoptr(TraceFile) file = trace_file_read(directory, name, raw->trace.size);
	if (file->damage)
		raw->trace.damage = g_string_chunk_insert(raw->strings, file->damage);
	// The raw file of a process that was killed has calls that came too late for its trace.
	if (raw->trace.cut || file->damage || raw->damage || raw->ending == RAW_RUNNING)
		return;
	for_each_pointer (struct raw_thread, thread, raw->threads) {
		thread->is_traced = has_only_possible_events(file, thread);
		if (!thread->is_traced)
			raw->trace.damage = "corrupt (impossible event)";
	}
}

void trace_import_process(struct profile *profile, struct process *process,
			  const struct raw_process *raw)
{
	if (!raw->trace.name)
		return;
	run_of(profile)->trace_limit = (int64_t)raw->trace.job_bytes;
	process->trace = profile_intern(profile, raw->trace.name);
	process->trace_bytes = (int64_t)raw->trace.size;
	process->trace_cut = raw->trace.cut;
	process->trace_cut_ticks = (int64_t)raw->trace.cut_ticks;
	process->trace_problem = profile_intern(
		profile, raw->trace.error ? g_strerror(raw->trace.error) : raw->trace.damage);
}

GBytes *trace_import_key(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	const struct raw_trace *trace = &import->process->raw->trace;
	if (!trace->name)
		return NULL;
	g_auto(TraceKey) key;
	trace_key_init(&key);
	g_array_append_vals(key.sites, import->site_contexts, raw->sites->len);
	for_each (const struct raw_construct, construct, raw->constructs) {
		struct trace_construct entry = {construct->kind,
						construct->kind == RAW_OMP_IDLE
							? NONE
							: openmp_location(import, construct)};
		g_array_append_val(key.constructs, entry);
	}
	for_each (const struct raw_open_span, span, trace->open)
		if (span->thread == raw->number)
			g_array_append_val(key.open, *span);
	return trace_key_pack(&key);
}

static char *name_of(const struct process *process)
{
	return process->rank == NONE ? g_strdup_printf("process %d", process->pid)
				     : g_strdup_printf("rank %d", process->rank);
}

static void note_cut(struct profile *profile, const struct process *first, int count)
{
	const struct run *run = run_of(profile);
	double cut_s = MAX(process_time_s(first, first->trace_cut_ticks), 0.001);
	g_autofree char *name = name_of(first), *when = text_seconds(cut_s);
	g_autofree char *who =
		count > 1 ? g_strdup_printf("%s and later for %d more", name, count - 1)
			  : g_strdup(name);
	double limit_mb = (double)run->trace_limit / 1e6;
	g_autofree char *why =
		first->trace_cut == TRACE_FULL
			? g_strdup_printf(
				  "the ranks share %.0f MB. At that rate the whole run needs "
				  "--trace-size %.0f",
				  limit_mb, ceil(1.2 * limit_mb * MAX(first->wall_s / cut_s, 1)))
		: first->trace_cut == TRACE_NO_MEMORY
			? g_strdup("there was no memory to spare")
			: g_strdup_printf("it could not be written: %s",
					  first->trace_problem ? first->trace_problem : "?");
	profile_note(profile, true,
		     "The trace was cut after %s s for %s: %s. The rest of the profile is whole.",
		     when, who, why);
}

void trace_add_notes(struct profile *profile)
{
	const struct process *first_cut = NULL, *damaged = NULL;
	int cuts = 0;
	double bytes = 0;
	for_each (const struct process, process, profile->tables[TABLE_PROCESSES]) {
		bytes += (double)process->trace_bytes;
		cuts += process->trace_cut != TRACE_WHOLE;
		if (process->trace_cut &&
		    (!first_cut || process_time_s(process, process->trace_cut_ticks) <
					   process_time_s(first_cut, first_cut->trace_cut_ticks)))
			first_cut = process;
		if (process->trace_problem && process->trace_cut != TRACE_NOT_WRITTEN)
			damaged = process;
	}
	if (first_cut)
		note_cut(profile, first_cut, cuts);
	g_autofree char *size = text_bytes(bytes), *name = damaged ? name_of(damaged) : NULL;
	if (damaged)
		profile_note(profile, true, TRACE_DIRECTORY "/%s (%s): %s.", damaged->trace, name,
			     damaged->trace_problem);
	if (bytes > 0)
		profile_note(profile, false,
			     "The trace has %s. `sample-export --format perfetto` or otf2 writes "
			     "it for a viewer.",
			     size);
	else if (run_of(profile)->trace_limit && !first_cut)
		profile_note(profile, false,
			     "The trace is empty: there was no MPI call or OpenMP construct.");
}
