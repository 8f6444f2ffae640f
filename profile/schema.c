#include "profile/schema.h"

#include "profile/construct_values.h"
#include "profile/memory_values.h"
#include "profile/mpi_values.h"
#include "profile/timeline.h"
#include "profile/trace_key.h"
#include "profile/tree_nodes.h"
#include "profile/values.h"
#include "profile/work.h"

#include <string.h>

// A column that the oldest version lacks ends in SINCE(version), as do all of a table that it
// lacks. An id that is added to an existing table must be optional.
#define SINCE(version) .since = version
#define COLUMN(title, field, kind, is_optional, limit, ...)                                        \
	{                                                                                          \
		.name = title, .type = kind, .offset = offsetof(item, field),                      \
		.optional = is_optional, .range = limit, __VA_ARGS__                               \
	}
#define INT(field, ...) COLUMN(#field, field, COLUMN_INT, false, 0, __VA_ARGS__)
#define OPTIONAL_INT(field, ...) COLUMN(#field, field, COLUMN_INT, true, 0, __VA_ARGS__)
#define ENUM(field, last, ...) COLUMN(#field, field, COLUMN_INT, false, (last) + 1, __VA_ARGS__)
#define INT64(field, ...) COLUMN(#field, field, COLUMN_INT64, false, 0, __VA_ARGS__)
#define REAL(field, ...) COLUMN(#field, field, COLUMN_REAL, false, 0, __VA_ARGS__)
#define REAL_AS(title, field, ...) COLUMN(title, field, COLUMN_REAL, false, 0, __VA_ARGS__)
#define TEXT(field, ...) COLUMN(#field, field, COLUMN_TEXT, false, 0, __VA_ARGS__)
#define OPTIONAL_TEXT(field, ...) COLUMN(#field, field, COLUMN_TEXT, true, 0, __VA_ARGS__)
#define BLOB(field, ...) COLUMN(#field, field, COLUMN_BLOB, true, 0, __VA_ARGS__)
#define IDS(field, of_format, ...) BLOB(field, .format = &(of_format), __VA_ARGS__)
#define TIMES(field, first, ...) REAL(field, .first_kind = (first), __VA_ARGS__)
#define ID(field, table, ...) COLUMN(#field, field, COLUMN_ID, false, table, __VA_ARGS__)
#define OPTIONAL_ID(field, table, ...) COLUMN(#field, field, COLUMN_ID, true, table, __VA_ARGS__)
#define KEY(field, table, ...) COLUMN(#field, key.field, COLUMN_ID, true, table, __VA_ARGS__)
#define TABLE(table, name, type, ...)                                                              \
	{                                                                                          \
		typedef struct type item;                                                          \
		describe(table, name, sizeof(item),                                                \
			 (const struct schema_column[]){__VA_ARGS__, {0}});                        \
	}

struct schema_table schema[TABLES];

static void describe(enum table table, const char *name, size_t item_size,
		     const struct schema_column *declared)
{
	GArray *columns = g_array_new(TRUE, TRUE, sizeof *declared);
	int since = declared->since;
	for (; declared->name; declared++) {
		if (!declared->first_kind)
			g_array_append_vals(columns, declared, 1);
		for (int kind = declared->first_kind; kind && kind < TIME_KINDS; kind++) {
			struct schema_column column = {
				time_kinds[kind].key, declared->offset + kind * sizeof(double),
				COLUMN_REAL, .since = MAX(declared->since, time_kinds[kind].since)};
			g_array_append_val(columns, column);
		}
	}
	schema[table] =
		(struct schema_table){name, item_size, (void *)g_array_free(columns, FALSE), since};
}

static void describe_run(void)
{
	TABLE(TABLE_RUN, "run", run, TEXT(command), TEXT(program), OPTIONAL_TEXT(mpi_library),
	      INT64(started), REAL(wall_s), OPTIONAL_INT(exit_status), INT(complete), INT(running),
	      INT(unnamed_modules), INT(decoded), ENUM(ranks, 1 << 22), INT(hosts),
	      ENUM(source, RAW_TIMER), OPTIONAL_TEXT(source_reason), INT(rate_hz), INT64(samples),
	      INT64(complete_stacks), INT64(lost_samples), TEXT(raw_stamp),
	      ENUM(counting, COUNTED_OTHER_WORK), INT64(counted_samples), INT64(missed_samples),
	      REAL(counted_wall_s), OPTIONAL_TEXT(counted_stamp),
	      COLUMN("has_waits", unused, COLUMN_INT, false, 0), OPTIONAL_TEXT(cpu_model),
	      INT64(trace_limit), INT64(started_ns, SINCE(3)), INT(places_states, SINCE(3)),
	      ENUM(allocator, RAW_ALLOCATOR_STATES - 1, SINCE(3)), INT(has_mixes, SINCE(3)),
	      INT(vector_bits, SINCE(3)));
	TABLE(TABLE_NOTES, "notes", note, INT(is_warning), TEXT(text),
	      ENUM(topic, NOTE_TOPICS - 1));
	TABLE(TABLE_METRICS, "metrics", metric, TEXT(name), ENUM(role, ROLE_VECTOR_FLOPS),
	      ENUM(state, METRIC_SILENT), INT(is_hardware));
	TABLE(TABLE_COUNTS, "counts", count, ID(thread, TABLE_THREADS), ID(metric, TABLE_METRICS),
	      REAL(amount), REAL(enabled_s), REAL(running_s));
	TABLE(TABLE_PROCESSES, "processes", process, OPTIONAL_INT(rank),
	      ENUM(world, 1 << 22, SINCE(3)), ENUM(world_size, 1 << 22, SINCE(3)),
	      ENUM(first_rank, 1 << 22, SINCE(3)), TEXT(host), TEXT(command), INT(pid),
	      ENUM(ending, NOT_ENDED), INT(ending_code), ENUM(mpi_state, RAW_MPI_FINISHED),
	      COLUMN("leads", is_main, COLUMN_INT, false, 0), REAL(wall_s),
	      REAL(before_mpi_s, SINCE(3)), INT64(peak_kib), OPTIONAL_TEXT(host_cpus),
	      OPTIONAL_TEXT(trace), OPTIONAL_TEXT(trace_problem), INT64(trace_bytes),
	      ENUM(trace_cut, TRACE_NOT_WRITTEN), INT64(trace_cut_ticks), INT64(clock_ticks),
	      REAL(clock_s), REAL(tick_s), IDS(resident, resident_value_format, SINCE(3)));
	TABLE(TABLE_THREADS, "threads", thread, ID(process, TABLE_PROCESSES), INT(number),
	      INT(lives), INT(working), REAL(wall_s), REAL(user_s), REAL(kernel_s),
	      REAL_AS("waiting_s", no_cpu_s), REAL(blocked_s),
	      REAL_AS("compute_s", time_s[TIME_COMPUTE]), REAL_AS("mpi_s", time_s[TIME_MPI]),
	      INT64(samples), INT(ended_process), OPTIONAL_ID(last_context, TABLE_CONTEXTS),
	      REAL(unseen_s), REAL(open_call_s), INT(clock_khz), OPTIONAL_TEXT(cpus), REAL(wait_s),
	      REAL(unknown_s, SINCE(3)), REAL(setup_s), INT(in_teams), TIMES(time_s, TIME_OPENMP),
	      REAL(imbalance_s), REAL(limited_s), REAL(idle_in_mpi_s), REAL(start_s), REAL(slot_s),
	      BLOB(work), COLUMN("pace", rate_inputs, COLUMN_BLOB, true, 0),
	      INT(largest_team, SINCE(3)), INT(at_once, SINCE(3)), REAL(joining_s, SINCE(3)),
	      REAL(untimed_s, SINCE(3)), REAL(asleep_s, SINCE(3)),
	      ENUM(awaited, RAW_AWAITED_KINDS - 1, SINCE(3)), INT(awaited_thread, SINCE(3)),
	      INT(times_io, SINCE(3)), BLOB(sampled_work, SINCE(3)));
	TABLE(TABLE_PARTNERS, "partners", partner, ID(thread, TABLE_THREADS, SINCE(3)),
	      ENUM(role, RAW_ROLES - 1), OPTIONAL_INT(peer), OPTIONAL_INT(tag), INT(members),
	      INT(is_optional), INT64(communicator), INT64(bytes));
	TABLE(TABLE_VALUES, "thread_values", thread_values, IDS(packed, value_format),
	      IDS(counted, work_list_format), IDS(mpi, mpi_value_format),
	      IDS(openmp, construct_value_format), IDS(timeline, timeline_format),
	      IDS(trace, trace_key_format), IDS(memory, memory_value_format, SINCE(3)));
}

static void describe_places(void)
{
	TABLE(TABLE_MODULES, "modules", module, TEXT(path), TEXT(name), TEXT(build_id),
	      INT(is_system), INT64(size), INT64(mtime_ns));
	TABLE(TABLE_FILES, "files", source_file, TEXT(path), BLOB(text), OPTIONAL_TEXT(problem));
	TABLE(TABLE_COMPILERS, "compilers", compiler, TEXT(name), OPTIONAL_TEXT(flags));
	TABLE(TABLE_CLASSES, "classes", class, TEXT(name));
	TABLE(TABLE_FUNCTIONS, "functions", function, TEXT(name), ENUM(kind, FUNCTION_KINDS - 1),
	      OPTIONAL_ID(module, TABLE_MODULES), OPTIONAL_ID(file, TABLE_FILES), INT(line),
	      OPTIONAL_ID(class, TABLE_CLASSES), OPTIONAL_ID(compiler, TABLE_COMPILERS),
	      INT(is_starter));
	TABLE(TABLE_LOOPS, "loops", loop, ID(function, TABLE_FUNCTIONS),
	      OPTIONAL_ID(parent, TABLE_LOOPS), INT(depth), OPTIONAL_ID(file, TABLE_FILES),
	      INT(line), INT(end_line), INT64(address), INT64(end_address),
	      OPTIONAL_ID(routine, TABLE_FUNCTIONS, SINCE(3)));
	TABLE(TABLE_FRAMES, "frames", frame, ID(function, TABLE_FUNCTIONS),
	      OPTIONAL_ID(file, TABLE_FILES), INT(line));
	TABLE(TABLE_LOCATIONS, "locations", location, INT64(address),
	      OPTIONAL_ID(loop, TABLE_LOOPS), ID(first_frame, TABLE_FRAMES), INT(frame_count),
	      BLOB(work), OPTIONAL_TEXT(detail, SINCE(3)), BLOB(mix, SINCE(3)));
	TABLE(TABLE_CONTEXTS, "contexts", context, OPTIONAL_ID(parent, TABLE_CONTEXTS),
	      ID(location, TABLE_LOCATIONS), OPTIONAL_ID(region, TABLE_REGIONS));
	TABLE(TABLE_INSTRUCTIONS, "instructions", instruction, ID(function, TABLE_FUNCTIONS),
	      INT64(address), TEXT(text), OPTIONAL_ID(file, TABLE_FILES), INT(line),
	      ENUM(loop_depth, 1 << 16));
	TABLE(TABLE_BODIES, "bodies", body, ID(loop, TABLE_LOOPS, SINCE(3)), INT(instructions),
	      INT(flop_instructions), INT(memory_instructions), INT(divide_instructions),
	      INT(divide_bits), ENUM(carried, CARRIES_RECURRENCE), REAL(chain_cycles),
	      INT(chain_is_of_divides), INT(branch_instructions), INT(has_branches),
	      INT(sets_errno), OPTIONAL_TEXT(call),
	      COLUMN("failed_check", check, COLUMN_TEXT, true, 0), INT(replays), REAL(trips),
	      INT(source_trips));
	TABLE(TABLE_ACCESSES, "accesses", array_access, ID(body, TABLE_BODIES, SINCE(3)),
	      OPTIONAL_ID(file, TABLE_FILES), INT(line), OPTIONAL_TEXT(array), INT64(array_bytes),
	      INT(loads), INT(stores), ENUM(pattern, ACCESS_PATTERNS - 1), INT64(stride_bytes),
	      INT64(footprint_bytes), ENUM(level, IN_MEMORY), ENUM(farthest_level, IN_MEMORY),
	      REAL(moved_bytes), REAL(used_bytes), INT(has_conflicts), INT(is_falsely_shared));
}

static void describe_sums(void)
{
	TABLE(TABLE_REGIONS, "regions", region, TEXT(name), OPTIONAL_ID(parent, TABLE_REGIONS),
	      REAL(entries), REAL(wall_s), OPTIONAL_INT(slowest_rank), REAL(self_s), REAL(total_s),
	      REAL_AS("mpi_s", time_s[TIME_MPI]), TIMES(time_s, TIME_OPENMP, SINCE(3)),
	      REAL(wait_s));
	TABLE(TABLE_ROWS, "summaries", row, COLUMN("view", key.view, COLUMN_INT, false, VIEWS),
	      KEY(parent, TABLE_ROWS), KEY(function, TABLE_FUNCTIONS), KEY(caller, TABLE_FUNCTIONS),
	      COLUMN("inlined", key.inlined, COLUMN_INT, true, 0), KEY(module, TABLE_MODULES),
	      KEY(class, TABLE_CLASSES), KEY(loop, TABLE_LOOPS), KEY(location, TABLE_LOCATIONS),
	      KEY(file, TABLE_FILES), COLUMN("line", key.line, COLUMN_INT, true, 0),
	      REAL_AS("self_s", time.self), REAL_AS("total_s", time.total),
	      REAL_AS("samples", time.samples), REAL_AS("total_samples", time.total_samples),
	      REAL(calls), REAL(bytes), REAL(min_s), REAL(max_s), REAL(outside_ranks_s),
	      OPTIONAL_INT(slowest_rank), OPTIONAL_ID(context, TABLE_CONTEXTS), BLOB(events),
	      BLOB(work), COLUMN("pace", rate_inputs, COLUMN_BLOB, true, 0), INT(ranks),
	      REAL(most_instructions), REAL(wait_s), REAL(estimated_wait_s),
	      REAL_AS("unexplained_s", unknown_s), TIMES(timed_s, TIME_MPI),
	      BLOB(sampled_work, SINCE(3)), REAL(first_part, SINCE(3)), REAL(last_part, SINCE(3)),
	      IDS(folded, folded_node_format, SINCE(3)));
	TABLE(TABLE_WAITS, "waits", wait_row, ID(site, TABLE_ROWS), ID(context, TABLE_CONTEXTS),
	      ENUM(kind, WAIT_KINDS - 1), INT(is_sporadic), REAL(seconds), REAL(estimated_s),
	      REAL(calls), REAL(between_polls_s), INT(ranks), INT(rank), REAL(rank_s),
	      COLUMN("cause_rank", cause.rank, COLUMN_INT, true, 0),
	      COLUMN("via_rank", cause.via_rank, COLUMN_INT, true, 0),
	      COLUMN("activity", cause.activity, COLUMN_INT, true, RAW_ACTIVITIES),
	      COLUMN("cause_context", cause.context, COLUMN_ID, true, TABLE_CONTEXTS),
	      COLUMN("cause_frame", cause.frame, COLUMN_ID, true, TABLE_FRAMES),
	      COLUMN("is_shared", cause.is_shared, COLUMN_INT, false, 0), INT(cause_ranks),
	      REAL(cause_rank_s));
	TABLE(TABLE_LONG_WAITS, "incidents", long_wait, ID(thread, TABLE_THREADS),
	      ID(late_thread, TABLE_THREADS), ID(context, TABLE_CONTEXTS),
	      ENUM(kind, WAIT_KINDS - 1), REAL(start_s), REAL(wait_s));
	TABLE(TABLE_BUCKETS, "tallies", call_bucket, ID(site, TABLE_ROWS),
	      ENUM(by, RAW_HISTOGRAMS - 1), ENUM(class, RAW_CLASSES - 1), REAL(count),
	      REAL(amount));
	TABLE(TABLE_CONSTRUCTS, "constructs", construct_row, ENUM(kind, RAW_OMP_KINDS - 1),
	      OPTIONAL_ID(function, TABLE_FUNCTIONS), OPTIONAL_ID(file, TABLE_FILES), INT(line),
	      OPTIONAL_ID(location, TABLE_LOCATIONS), OPTIONAL_ID(context, TABLE_CONTEXTS),
	      OPTIONAL_ID(holder, TABLE_FRAMES), INT(threads), REAL(count), REAL(time_s),
	      REAL(work_s), REAL(imbalance_s), REAL(synchronisation_s), REAL(limited_s),
	      REAL(management_s), REAL(lost_cpu_s), REAL(caused_s));
	TABLE(TABLE_CONSTRUCT_THREADS, "construct_threads", construct_thread,
	      ID(construct, TABLE_CONSTRUCTS), INT(number), REAL(work_s), REAL(wait_s),
	      REAL(imbalance_s));
	TABLE(TABLE_TRAFFIC, "traffic", traffic, INT(from), OPTIONAL_INT(to), REAL(messages),
	      REAL(bytes));
	TABLE(TABLE_MEMORY, "memory", memory_row, ID(function, TABLE_FUNCTIONS, SINCE(3)),
	      OPTIONAL_ID(file, TABLE_FILES), INT(line), ID(context, TABLE_CONTEXTS),
	      REAL(allocations), REAL(allocated_bytes), REAL(peak_bytes), REAL(live_bytes),
	      REAL(growth_bytes), REAL(refault_s), REAL(fault_s));
}

void schema_init(void)
{
	if (schema[TABLE_RUN].name)
		return;
	describe_run();
	describe_places();
	describe_sums();
}

void *schema_item(const struct profile *profile, enum table table, int id)
{
	return profile->tables[table]->data + (size_t)id * schema[table].item_size;
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
	return hash;
}

// Blobs go by eight bytes, as those of a large job hold hundreds of megabytes.
static uint64_t mix_blob(uint64_t hash, GBytes *blob)
{
	size_t size;
	const uint8_t *bytes = g_bytes_get_data(blob, &size);
	for (uint64_t word; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
		memcpy(&word, bytes, sizeof word);
		hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
	}
	return mix(hash, bytes, size);
}

static uint64_t mix_column(uint64_t hash, const void *item, const struct schema_column *column)
{
	const char *field = (const char *)item + column->offset;
	if (column->type == COLUMN_TEXT) {
		const char *text = COLUMN_OF(item, column, const char *);
		return text ? mix(hash, text, strlen(text) + 1) : hash;
	}
	if (column->type == COLUMN_BLOB) {
		GBytes *blob = COLUMN_OF(item, column, GBytes *);
		return blob ? mix_blob(hash, blob) : hash;
	}
	if (column->type == COLUMN_REAL) { // SQLite does not keep the sign of a zero
		double real = COLUMN_OF(item, column, double) + 0.0;
		return mix(hash, &real, sizeof real);
	}
	return mix(hash, field, column->type == COLUMN_INT64 ? sizeof(int64_t) : sizeof(int));
}

int64_t schema_checksum(const struct profile *profile, enum table table, int version)
{
	uint64_t hash = 0xcbf29ce484222325U;
	for (int id = 0; id < profile_count(profile, table); id++)
		for (const struct schema_column *column = schema[table].columns; column->name;
		     column++)
			if (column->since <= version)
				hash = mix_column(hash, schema_item(profile, table, id), column);
	return (int64_t)hash;
}
