// The records about a process as a whole.
#include "aggregate/raw/generated.h"
#include "aggregate/raw/records.h"
#include "format/settings.h"

static void read_process(struct reader *reader)
{
	struct raw_process *process = reader->process;
	process->host = string(reader);
	process->job = string(reader);
	process->program = string(reader);
	process->command = string(reader);
	process->pid = (int)below(reader, INT_MAX);
	process->parent_pid = (int)below(reader, INT_MAX);
	process->start_ticks = number(reader);
	process->start_since_1970_ns = below(reader, 1ULL << 63);
	process->rate_hz = below(reader, MAX_RATE_HZ + 1);
	number(reader); // whether it was forked
	process->max_rate_hz = below(reader, INT_MAX);
	process->node_notes = string(reader);
	process->host_cpus = string(reader);
	process->cpu_model = string(reader);
	process->allocator = below(reader, RAW_ALLOCATOR_STATES);
	process->cpu_code = number(reader);
	if (!process->rate_hz)
		reader->fields.failed = true;
	if (reader->fields.failed)
		process->host = NULL;
}

static void read_rank(struct reader *reader)
{
	struct raw_process *process = reader->process;
	process->rank = (int)below(reader, RAW_MAX_RANKS + 1) - 1;
	process->size = (int)below(reader, RAW_MAX_RANKS + 1);
	process->mpi_state = below(reader, RAW_MPI_FINISHED + 1);
	process->mpi_library = string(reader);
	process->mpi_untimed = string(reader);
	process->launch = number(reader);
	process->launched = (int)below(reader, RAW_MAX_RANKS + 1);
	process->before_mpi_ns = duration(reader);
}

static void read_event(struct reader *reader)
{
	struct raw_event *event = &reader->process->events[below(reader, RAW_MAX_EVENTS)];
	event->name = string(reader);
	event->role = below(reader, RAW_ROLE_VECTOR_FLOPS + 1);
	event->flops = below(reader, 1024);
	event->error = (int)below(reader, 4096);
	event->is_software = number(reader);
	reader->fields.failed |= !g_str_is_ascii(event->name);
}

static uint32_t read_identity(struct reader *reader, GArray *modules)
{
	uint32_t index = below(reader, RAW_MAX_MODULES);
	if (index >= modules->len)
		g_array_set_size(modules, index + 1);
	struct binary_identity *module = &g_array_index(modules, struct binary_identity, index);
	module->path = string(reader);
	module->build_id = string(reader);
	module->size = number(reader);
	module->mtime_ns = number(reader);
	return index;
}

static void read_module(struct reader *reader)
{
	uint32_t index = read_identity(reader, reader->process->modules);
	put_at(reader, reader->process->biases, index, &(uint64_t){number(reader)});
}

static void read_code_module(struct reader *reader)
{
	read_identity(reader, reader->process->code_modules);
}

static void read_thread(struct reader *reader)
{
	uint32_t thread_number = below(reader, RAW_MAX_THREADS);
	reader->thread =
		g_hash_table_lookup(reader->threads_by_number, GUINT_TO_POINTER(thread_number));
	if (reader->thread) {
		reader->tree = reader->thread->nodes;
		return;
	}
	struct raw_thread *thread = reader->thread = g_new0(struct raw_thread, 1);
	thread->number = thread_number;
	thread->sites = g_array_new(FALSE, TRUE, sizeof(struct raw_site));
	thread->constructs = g_array_new(FALSE, TRUE, sizeof(struct raw_construct));
	thread->nodes = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	thread->timeline = g_array_new(FALSE, TRUE, sizeof(uint32_t));
	thread->comm_events = g_array_new(FALSE, TRUE, sizeof(struct raw_comm_event));
	thread->intervals = g_array_new(FALSE, TRUE, sizeof(struct raw_interval));
	thread->blocks = g_array_new(FALSE, TRUE, sizeof(struct raw_code_block));
	thread->regions = g_array_new(FALSE, TRUE, sizeof(struct raw_region_times));
	thread->looks = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	thread->file_uses = g_array_new(FALSE, TRUE, sizeof(struct raw_file_use));
	thread->allocations = g_array_new(FALSE, TRUE, sizeof(struct raw_allocations));
	thread->partners = g_array_new(FALSE, TRUE, sizeof(struct raw_partner));
	g_array_set_size(thread->looks, 1);
	reader->tree = g_array_set_size(thread->nodes, 1);
	g_ptr_array_add(reader->process->threads, thread);
	g_hash_table_insert(reader->threads_by_number, GUINT_TO_POINTER(thread_number), thread);
}

static void read_counting(struct reader *reader)
{
	reader->process->departures = duration(reader);
	reader->process->not_counted = string(reader);
	reader->process->newest_input = string(reader);
	reader->process->newest_input_ns = below(reader, 1ULL << 63);
}

static void read_region(struct reader *reader)
{
	GArray *regions = reader->process->regions;
	guint number = below(reader, MIN(regions->len + 1, RAW_MAX_REGIONS) + 1);
	struct raw_region region = {.parent = below(reader, number)};
	region.name = string(reader);
	region.entries = duration(reader);
	region.ns = duration(reader);
	put_at(reader, regions, number - 1, &region);
}

static void read_loss(struct reader *reader)
{
	uint64_t reason = number(reader), count = duration(reader);
	if (reason < RAW_LOSSES)
		reader->process->lost[reason] = count;
}

static void read_status(struct reader *reader)
{
	struct raw_process *process = reader->process;
	process->ending = below(reader, RAW_EXECUTED + 1);
	process->ending_code = (int)below(reader, 1ULL << 32);
	process->executed = string(reader);
	process->wall_ns = duration(reader);
	process->next_write_ns = duration(reader);
	process->cpu_ns = number(reader);
	process->peak_kib = duration(reader);
	process->source = below(reader, RAW_TIMER + 1);
	process->hardware_error = (int)below(reader, 4096);
	process->clock_error = (int)below(reader, 4096);
	process->paranoid = (int)below(reader, 4096) - 2;
	process->lifetime_cpu_ns = number(reader);
}

static void read_child(struct reader *reader)
{
	struct raw_child child = {.pid = (int)below(reader, INT_MAX)};
	child.wait_status = (int)below(reader, 1 << 16);
	child.since_1970_ns = number(reader);
	g_array_append_val(reader->process->children, child);
}

static void read_clock_rate(struct reader *reader)
{
	struct raw_clock clock = {.ticks = ticks(reader)};
	clock.since_1970_ns = below(reader, 1ULL << 62);
	clock.ns_per_tick = (double)below(reader, 1ULL << 42) / 0x1p32;
	reader->process->clock = clock;
}

static void read_channel(struct reader *reader)
{
	guint index = below(reader, RAW_MAX_CHANNELS);
	struct raw_channel channel = {.peer = (int)below(reader, RAW_MAX_RANKS)};
	channel.messages = duration(reader);
	channel.bytes = below(reader, 1ULL << 62);
	put_at(reader, reader->process->channels, index, &channel);
}

static void read_trace(struct reader *reader)
{
	struct raw_trace *trace = &reader->process->trace;
	trace->job_bytes = below(reader, 1ULL << 58);
	trace->size = below(reader, 1ULL << 58);
	trace->cut = below(reader, TRACE_CUTS);
	trace->cut_ticks = below(reader, 1ULL << 62);
	trace->error = (int)below(reader, 4096);
	g_array_set_size(trace->open, 0);
}

static void read_trace_open(struct reader *reader)
{
	struct raw_open_span span = {.thread = below(reader, RAW_MAX_THREADS)};
	span.kind = below(reader, TRACE_KINDS);
	span.index = below(reader, 1ULL << 32);
	span.end = below(reader, 1ULL << 62);
	span.start = span.end - below(reader, span.end + 1);
	if (!reader->fields.failed)
		g_array_append_val(reader->process->trace.open, span);
}

static void read_file(struct reader *reader)
{
	GPtrArray *files = reader->process->files;
	reader->fields.failed |= below(reader, RAW_MAX_FILES + 1) != files->len + 1;
	const char *path = string(reader);
	if (!reader->fields.failed)
		g_ptr_array_add(files, (void *)path);
}

static void read_resident(struct reader *reader)
{
	GArray *readings = reader->process->resident;
	guint index = below(reader, MIN(readings->len + 1, RAW_MAX_RESIDENT));
	struct raw_resident reading = {.ns = duration(reader)};
	reading.kib = below(reader, 1ULL << 40);
	if (!reader->fields.failed)
		g_array_append_val(g_array_set_size(readings, index), reading);
}

static void read_python(struct reader *reader)
{
	uint32_t version = below(reader, UINT32_MAX);
	reader->process->unread_python = number(reader) ? 0 : version;
}

static void read_python_line(struct reader *reader)
{
	struct raw_named_line line = {.address = number(reader)};
	line.name = string(reader);
	line.file = string(reader);
	line.first_line = (int)(number(reader) & INT_MAX);
	line.line = (int)(number(reader) & INT_MAX);
	put_at(reader, reader->process->named_lines, reader->process->named_lines->len, &line);
}

static void read_perf_map(struct reader *reader)
{
	generated_read_map(reader->process, string(reader));
}

record_reader *const process_records[RECORD_TYPES] = {
	[RAW_PROCESS] = read_process,
	[RAW_RANK] = read_rank,
	[RAW_EVENT] = read_event,
	[RAW_MODULE] = read_module,
	[RAW_CODE_MODULE] = read_code_module,
	[RAW_THREAD] = read_thread,
	[RAW_COUNTING] = read_counting,
	[RAW_REGION] = read_region,
	[RAW_LOSS] = read_loss,
	[RAW_STATUS] = read_status,
	[RAW_CHILD] = read_child,
	[RAW_CLOCK_RATE] = read_clock_rate,
	[RAW_CHANNEL] = read_channel,
	[RAW_FILE] = read_file,
	[RAW_RESIDENT] = read_resident,
	[RAW_PYTHON] = read_python,
	[RAW_PYTHON_LINE] = read_python_line,
	[RAW_PERF_MAP] = read_perf_map,
	[RAW_TRACE] = read_trace,
	[RAW_TRACE_OPEN] = read_trace_open,
};
