#include "aggregate/raw/reader.h"

#include "aggregate/raw/records.h"
#include "base/error.h"
#include "base/files.h"
#include "format/settings.h"

#include <string.h>

static const size_t LARGEST_FILE = 2ULL << 30;

static const char *string(struct reader *reader)
{
	struct cursor part = cursor_take(&reader->fields, below(reader, RAW_MAX_STRING + 1));
	g_autofree char *copy = g_strndup((const char *)part.at, part.end - part.at);
	return g_string_chunk_insert_const(reader->process->strings, copy ? copy : "");
}

static uint32_t module_reference(struct reader *reader)
{
	GArray *modules = reader->process->modules;
	uint32_t module = below(reader, modules->len + 1);
	if (module && !g_array_index(modules, struct binary_identity, module - 1).path)
		reader->fields.failed = true;
	return module;
}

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

static void read_identity(struct reader *reader, GArray *modules)
{
	uint32_t index = below(reader, RAW_MAX_MODULES);
	if (index >= modules->len)
		g_array_set_size(modules, index + 1);
	struct binary_identity *module = &g_array_index(modules, struct binary_identity, index);
	module->path = string(reader);
	module->build_id = string(reader);
	module->size = number(reader);
	module->mtime_ns = number(reader);
}

static void read_module(struct reader *reader)
{
	read_identity(reader, reader->process->modules);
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
	if (reader->thread)
		return;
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
	g_array_set_size(thread->nodes, 1);
	g_ptr_array_add(reader->process->threads, thread);
	g_hash_table_insert(reader->threads_by_number, GUINT_TO_POINTER(thread_number), thread);
}

static void free_thread(void *item)
{
	struct raw_thread *thread = item;
	g_array_unref(thread->nodes);
	g_array_unref(thread->sites);
	g_array_unref(thread->constructs);
	g_array_unref(thread->blocks);
	g_array_unref(thread->regions);
	g_array_unref(thread->comm_events);
	g_clear_pointer(&thread->traced_comm_events, g_array_unref);
	g_array_unref(thread->timeline);
	g_array_unref(thread->intervals);
	g_free(thread);
}

static void read_site(struct reader *reader)
{
	GArray *sites = reader->thread->sites;
	uint32_t index = below(reader, sites->len + 1);
	// Its classes are written only as they change.
	struct raw_site site = index < sites->len ? g_array_index(sites, struct raw_site, index)
						  : (struct raw_site){0};
	site.name = string(reader);
	site.module = module_reference(reader);
	site.address = number(reader);
	site.calls = duration(reader);
	site.ns = duration(reader);
	site.bytes = below(reader, 1ULL << 62);
	site.failed_polls = duration(reader);
	site.failed_ns = duration(reader);
	site.between_polls_ns = duration(reader);
	site.with_comm_events = duration(reader);
	site.region = below(reader, RAW_MAX_REGIONS + 1);
	if (reader->fields.failed)
		return;
	if (index == sites->len)
		g_array_set_size(sites, index + 1);
	g_array_index(sites, struct raw_site, index) = site;
}

static void read_construct(struct reader *reader)
{
	GArray *constructs = reader->thread->constructs;
	uint32_t index = below(reader, MIN(constructs->len + 1, RAW_MAX_CONSTRUCTS));
	struct raw_construct construct = {.kind = below(reader, RAW_OMP_IDLE + 1)};
	construct.module = module_reference(reader);
	construct.address = number(reader);
	construct.region = below(reader, RAW_MAX_REGIONS + 1);
	construct.holder_module = module_reference(reader);
	construct.holder_address = number(reader);
	construct.master = below(reader, RAW_MAX_THREADS);
	for (int i = 0; i < RAW_TOTALS; i++)
		construct.totals[i] = duration(reader);
	for (int i = 0; i < RAW_OVERHEADS; i++)
		construct.lost_ns[i] = duration(reader);
	construct.is_open = number(reader);
	if (reader->fields.failed)
		return;
	g_array_set_size(constructs, MAX(constructs->len, index + 1));
	*raw_construct_at(reader->thread, index) = construct;
}

static void read_node(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	bool in_order = below(reader, RAW_MAX_NODES) == thread->nodes->len;
	struct raw_node node = {.parent = below(reader, thread->nodes->len)};
	node.kind = below(reader, RAW_OPENMP_ALONE + 1);
	const struct raw_node *parent = raw_node_at(thread, node.parent);
	node.depth = parent->depth + 1;
	if (node.kind == RAW_FRAME) {
		node.which = module_reference(reader);
		node.address = number(reader);
	} else if (node.kind >= RAW_OPENMP) {
		node.which = below(reader, thread->constructs->len);
	} else {
		node.which = below(reader, node.kind == RAW_CALL ? thread->sites->len
					   : node.kind == RAW_MARK
						   ? RAW_FIRST_REGION_MARK + RAW_MAX_REGIONS + 1
						   : RAW_FIRST_CLASS_NS + RAW_CLASSES);
		reader->fields.failed |= node.kind == RAW_CELL && node.which >= RAW_METRICS &&
					 node.which < RAW_NEAR_NO_CPU_NS;
	}
	// A region, a mark, the frames, a call and a cell, in that order. A parallel region among
	// the
	// frames may be followed by a mark again.
	bool fits = parent->kind != RAW_CELL &&
		    (!raw_node_is_timed(parent) || node.kind == RAW_CELL) &&
		    (node.kind != RAW_MARK || !node.parent || parent->kind >= RAW_OPENMP ||
		     (parent->kind == RAW_MARK && parent->which > RAW_FIRST_REGION_MARK)) &&
		    node.depth <= RAW_MAX_DEPTH + 8;
	reader->fields.failed |= !in_order || !fits;
	if (!reader->fields.failed)
		g_array_append_val(thread->nodes, node);
}

static void read_value(struct reader *reader)
{
	struct raw_node *node =
		raw_node_at(reader->thread, below(reader, reader->thread->nodes->len));
	uint64_t count = below(reader, 1ULL << 32), value = below(reader, 1ULL << 62);
	reader->fields.failed |= node->kind != RAW_CELL;
	if (!reader->fields.failed) {
		node->count = count;
		node->value = value;
	}
}

static void read_times(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	thread->source = below(reader, RAW_NO_SOURCE + 1);
	thread->threads = below(reader, INT_MAX);
	uint64_t *durations[] = {&thread->wall_ns,           &thread->cpu_ns,
				 &thread->user_ticks_ns,     &thread->kernel_ticks_ns,
				 &thread->no_cpu_ns,         &thread->outside_kernel_ns,
				 &thread->outside_no_cpu_ns, &thread->outside_blocked_ns};
	for (size_t i = 0; i < G_N_ELEMENTS(durations); i++)
		*durations[i] = duration(reader);
	thread->open_site = below(reader, thread->sites->len + 1);
	thread->open_ns = duration(reader);
	thread->last_node = below(reader, thread->nodes->len);
	thread->alive = number(reader);
	thread->faulted = number(reader);
	thread->unseen_ns = number(reader);
	thread->clock_khz = (int)below(reader, INT_MAX);
	thread->cpus = string(reader);
	thread->start_ticks = number(reader);
	thread->is_mpi_helper = number(reader);
	thread->largest_team = (int)below(reader, INT_MAX);
	thread->most_in_teams = (int)below(reader, INT_MAX);
	thread->most_workers = (int)below(reader, INT_MAX);
	thread->is_in_league = number(reader);
}

static void read_region_times(struct reader *reader)
{
	GArray *regions = reader->thread->regions;
	uint32_t region = below(reader, RAW_MAX_REGIONS + 1);
	g_array_set_size(regions, MAX(regions->len, region + 1));
	struct raw_region_times *times = &g_array_index(regions, struct raw_region_times, region);
	times->self_ns = duration(reader);
	times->off_cpu_ns = duration(reader);
	times->blocked_ns = duration(reader);
}

static void read_counting(struct reader *reader)
{
	reader->process->departures = duration(reader);
	reader->process->not_counted = string(reader);
	reader->process->newest_input = string(reader);
	reader->process->newest_input_ns = below(reader, 1ULL << 63);
}

static void read_code_block(struct reader *reader)
{
	GArray *blocks = reader->thread->blocks, *modules = reader->process->code_modules;
	uint32_t index = below(reader, RAW_MAX_CODE_BLOCKS);
	struct raw_code_block block = {.count = below(reader, 1ULL << 62)};
	block.module = below(reader, modules->len);
	block.address = below(reader, 1ULL << 62);
	block.size = below(reader, 1 << 24);
	block.kind = below(reader, RAW_BLOCK_REPEATS + 1);
	if (reader->fields.failed ||
	    !g_array_index(modules, struct binary_identity, block.module).path) {
		reader->fields.failed = true;
		return;
	}
	// Indices are sparse, so an array by index would cost each thread the whole program's size.
	int *slot = INTERNED(&reader->block_slots, reader->thread->number, index);
	if (*slot < 0) {
		*slot = (int)blocks->len;
		g_array_set_size(blocks, blocks->len + 1);
	}
	g_array_index(blocks, struct raw_code_block, *slot) = block;
}

static void read_count(struct reader *reader)
{
	struct raw_count *count = &reader->thread->counts[below(reader, RAW_MAX_EVENTS)];
	count->count = below(reader, 1ULL << 62);
	count->enabled_ns = duration(reader);
	count->running_ns = duration(reader);
}

static void read_region(struct reader *reader)
{
	GArray *regions = reader->process->regions;
	guint number = below(reader, MIN(regions->len + 1, RAW_MAX_REGIONS) + 1);
	struct raw_region region = {.parent = below(reader, number)};
	region.name = string(reader);
	region.entries = duration(reader);
	region.ns = duration(reader);
	if (reader->fields.failed)
		return;
	g_array_set_size(regions, MAX(regions->len, number));
	g_array_index(regions, struct raw_region, number - 1) = region;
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

static const struct record_type {
	void (*read)(struct reader *);
	bool of_thread;
} record_types[] = {
	[RAW_PROCESS] = {read_process, false},
	[RAW_RANK] = {read_rank, false},
	[RAW_EVENT] = {read_event, false},
	[RAW_MODULE] = {read_module, false},
	[RAW_THREAD] = {read_thread, false},
	[RAW_SITE] = {read_site, true},
	[RAW_NODE] = {read_node, true},
	[RAW_VALUE] = {read_value, true},
	[RAW_TIMES] = {read_times, true},
	[RAW_COUNT] = {read_count, true},
	[RAW_LOSS] = {read_loss, false},
	[RAW_STATUS] = {read_status, false},
	[RAW_CHILD] = {read_child, false},
	[RAW_COUNTING] = {read_counting, false},
	[RAW_CODE_MODULE] = {read_code_module, false},
	[RAW_CODE_BLOCK] = {read_code_block, true},
	[RAW_CLOCK_RATE] = {read_clock_rate, false},
	[RAW_CHANNEL] = {read_channel, false},
	[RAW_SITE_CLASS] = {read_site_class, true},
	[RAW_LOGS] = {read_logs, true},
	[RAW_COMM_EVENT] = {read_comm_event, true},
	[RAW_LEAD_UP] = {read_lead_up, true},
	[RAW_TIMELINE] = {read_timeline, true},
	[RAW_TRACE] = {read_trace, false},
	[RAW_TRACE_OPEN] = {read_trace_open, false},
	[RAW_REGION] = {read_region, false},
	[RAW_CONSTRUCT] = {read_construct, true},
	[RAW_REGION_TIMES] = {read_region_times, true},
};

const char *raw_take_block(struct cursor *file, struct cursor *block)
{
	struct raw_block_header header;
	*block = cursor_take(file, sizeof header);
	if (file->failed)
		return "cut short";
	memcpy(&header, block->at, sizeof header);
	if (header.size > RAW_MAX_BLOCK)
		return "corrupt (impossible block size)";
	*block = cursor_take(file, header.size);
	if (file->failed)
		return "cut short";
	return raw_checksum(block->at, header.size) != header.checksum ? "corrupt (wrong checksum)"
								       : NULL;
}

// Returns what is wrong with them, or NULL.
static const char *read_records(struct reader *reader, struct cursor block)
{
	while (block.at < block.end) {
		const uint8_t *start = block.at;
		uint64_t type = cursor_number(&block);
		reader->fields = cursor_take(&block, cursor_number(&block));
		const struct record_type *known =
			&record_types[type < G_N_ELEMENTS(record_types) ? type : 0];
		if (known->of_thread && !reader->thread) {
			reader->fields.failed = true;
		} else if (known->read && !block.failed) {
			known->read(reader);
			if (known->of_thread ? type == RAW_COUNT : type != RAW_CHANNEL)
				g_byte_array_append(reader->process->head, start, block.at - start);
		}
		if (reader->fields.failed || block.failed)
			return "corrupt (impossible record)";
	}
	return NULL;
}

bool raw_take_header(struct cursor *file, struct raw_header *header, GError **error)
{
	size_t size = file->end - file->at;
	if (!size)
		return fail_with(error, "empty: its process could not write (is the disk full?)");
	if (memcmp(file->at, RAW_MAGIC, MIN(size, sizeof header->magic)) != 0)
		return fail_with(error, "not a raw file of sample-run");
	if (size < sizeof *header)
		return fail_with(error, "cut short in its header");
	memcpy(header, file->at, sizeof *header);
	if (header->version > RAW_VERSION)
		return fail_with(error,
				 "written by a newer sample-run (raw format %u; this one reads %u)",
				 header->version, RAW_VERSION);
	cursor_take(file, header->header_size);
	if (file->failed || header->header_size < sizeof *header || header->write_error >= 4096)
		return fail_with(error, "corrupt in its header");
	return true;
}

static void reader_init(struct reader *reader)
{
	struct raw_process *process = g_new0(struct raw_process, 1);
	*process = (struct raw_process){
		.rank = -1,
		.mpi_library = "",
		.mpi_untimed = "",
		.executed = "",
		.paranoid = -2,
		.modules = g_array_new(FALSE, TRUE, sizeof(struct binary_identity)),
		.regions = g_array_new(FALSE, TRUE, sizeof(struct raw_region)),
		.trace.open = g_array_new(FALSE, TRUE, sizeof(struct raw_open_span)),
		.children = g_array_new(FALSE, TRUE, sizeof(struct raw_child)),
		.channels = g_array_new(FALSE, TRUE, sizeof(struct raw_channel)),
		.code_modules = g_array_new(FALSE, TRUE, sizeof(struct binary_identity)),
		.threads = g_ptr_array_new_with_free_func(free_thread),
		.head = g_byte_array_new(),
		.strings = g_string_chunk_new(1024)};
	*reader = (struct reader){process, .threads_by_number = g_hash_table_new(NULL, NULL)};
	interner_init(&reader->block_slots);
}

static struct raw_process *reader_finish(struct reader *reader)
{
	interner_deinit(&reader->block_slots);
	g_hash_table_unref(reader->threads_by_number);
	return reader->process;
}

struct raw_process *raw_process_from_head(struct cursor head)
{
	struct reader reader;
	reader_init(&reader);
	read_records(&reader, head);
	return reader_finish(&reader);
}

static struct raw_process *read_blocks(struct cursor file, const uint8_t *start)
{
	struct reader reader;
	reader_init(&reader);
	for (struct cursor block; file.at < file.end && !reader.process->damage;) {
		size_t offset = file.at - start;
		const char *fault = raw_take_block(&file, &block);
		fault = fault ? fault : read_records(&reader, block);
		g_autofree char *damage =
			fault ? g_strdup_printf("%s at byte %zu", fault, offset) : NULL;
		if (damage)
			reader.process->damage =
				g_string_chunk_insert(reader.process->strings, damage);
	}
	return reader_finish(&reader);
}

struct raw_process *raw_process_parse(const void *bytes, size_t size, GError **error)
{
	struct cursor file = cursor_over(bytes, size);
	struct raw_header header = {0};
	if (!raw_take_header(&file, &header, error))
		return NULL;
	g_autoptr(RawProcess) process = read_blocks(file, bytes);
	process->write_error = (int)header.write_error;
	if (process->host)
		return g_steal_pointer(&process);
	if (process->write_error)
		(void)fail_with(error, "its process could not write: %s",
				g_strerror(process->write_error));
	else
		(void)fail_with(error, "%s",
				process->damage ? process->damage : "cut short after its header");
	return NULL;
}

struct raw_process *raw_process_read(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, LARGEST_FILE, error);
	return bytes ? raw_process_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
					 error)
		     : NULL;
}

void raw_process_free(struct raw_process *process)
{
	g_array_unref(process->modules);
	g_array_unref(process->code_modules);
	g_array_unref(process->channels);
	g_array_unref(process->children);
	g_array_unref(process->trace.open);
	g_array_unref(process->regions);
	g_ptr_array_unref(process->threads);
	g_string_chunk_free(process->strings);
	g_byte_array_unref(process->head);
	g_free(process);
}
