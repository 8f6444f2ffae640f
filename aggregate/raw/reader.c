#include "aggregate/raw/reader.h"

#include "aggregate/raw/framing.h"
#include "aggregate/raw/generated.h"
#include "aggregate/raw/host_file.h"
#include "aggregate/raw/records.h"
#include "base/arrays.h"
#include "base/error.h"

#include <sys/stat.h>

static void read_record(void *data, uint64_t type, struct cursor *fields, struct cursor whole)
{
	struct reader *reader = data;
	if (type >= RECORD_TYPES)
		return;
	record_reader *of_process =
			      process_records[type] ? process_records[type] : replay_records[type],
		      *of_thread = thread_records[type] ? thread_records[type] : log_records[type];
	reader->fields = *fields;
	if (of_process)
		of_process(reader);
	else if (of_thread && reader->thread)
		of_thread(reader);
	fields->failed = reader->fields.failed || (of_thread && !reader->thread);
	if (of_process ? type != RAW_CHANNEL && type != RAW_FILE : type == RAW_COUNT)
		g_byte_array_append(reader->process->head, whole.at, whole.end - whole.at);
}

static void free_thread(void *item)
{
	struct raw_thread *thread = item;
	g_array_unref(thread->nodes);
	g_array_unref(thread->looks);
	g_array_unref(thread->file_uses);
	g_array_unref(thread->allocations);
	g_array_unref(thread->partners);
	g_array_unref(thread->sites);
	g_array_unref(thread->constructs);
	g_array_unref(thread->blocks);
	g_array_unref(thread->regions);
	g_array_unref(thread->comm_events);
	g_array_unref(thread->timeline);
	g_array_unref(thread->intervals);
	g_free(thread);
}

static void free_replay(void *item)
{
	struct raw_replay *replay = item;
	g_array_unref(replay->accesses);
	g_clear_pointer(&replay->pointers, g_array_unref);
	g_free(replay);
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
		.biases = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
		.regions = g_array_new(FALSE, TRUE, sizeof(struct raw_region)),
		.trace.open = g_array_new(FALSE, TRUE, sizeof(struct raw_open_span)),
		.children = g_array_new(FALSE, TRUE, sizeof(struct raw_child)),
		.channels = g_array_new(FALSE, TRUE, sizeof(struct raw_channel)),
		.code_modules = g_array_new(FALSE, TRUE, sizeof(struct binary_identity)),
		.resident = g_array_new(FALSE, TRUE, sizeof(struct raw_resident)),
		.named_lines = g_array_new(FALSE, TRUE, sizeof(struct raw_named_line)),
		.generated = g_array_new(FALSE, TRUE, sizeof(struct raw_generated)),
		.files = g_ptr_array_new(),
		.threads = g_ptr_array_new_with_free_func(free_thread),
		.replays = g_ptr_array_new_with_free_func(free_replay),
		.head = g_byte_array_new(),
		.strings = g_string_chunk_new(1024)};
	*reader = (struct reader){process, .threads_by_number = g_hash_table_new(NULL, NULL),
				  .heap_blocks =
					  g_array_new(FALSE, FALSE, sizeof(struct raw_extent))};
}

// The two trees share their root.
static void join_looks(struct raw_thread *thread)
{
	uint32_t shift = thread->nodes->len - 1;
	for (guint i = 1; i < thread->looks->len; i++) {
		struct raw_node node = g_array_index(thread->looks, struct raw_node, i);
		if (node.parent)
			node.parent += shift;
		g_array_append_val(thread->nodes, node);
	}
	if (thread->asleep_node)
		thread->asleep_node += shift;
	if (raw_node_at(thread, thread->asleep_node)->kind == RAW_CELL)
		raw_node_at(thread, thread->asleep_node)->value += thread->uncounted_ns;
	else
		thread->outside_blocked_ns += thread->uncounted_ns;
}

static struct raw_process *reader_finish(struct reader *reader)
{
	for_each_pointer (struct raw_thread, thread, reader->process->threads)
		join_looks(thread);
	generated_name_frames(reader->process);
	interner_deinit(&reader->block_slots);
	g_array_unref(reader->heap_blocks);
	g_clear_pointer(&reader->pointers, g_array_unref);
	g_hash_table_unref(reader->threads_by_number);
	return reader->process;
}

struct raw_process *raw_process_from_head(struct cursor head)
{
	struct reader reader;
	reader_init(&reader);
	raw_take_records(head, read_record, &reader);
	return reader_finish(&reader);
}

struct raw_process *raw_process_parse(const void *bytes, size_t size, GError **error)
{
	struct cursor file = cursor_over(bytes, size);
	struct raw_header header = {0};
	if (!raw_take_header(&file, &header, error))
		return NULL;
	struct reader reader;
	reader_init(&reader);
	g_autofree char *damage = raw_take_blocks(file, bytes, read_record, &reader);
	g_autoptr(RawProcess) process = reader_finish(&reader);
	process->could_not_write = header.write_error;
	process->times_io = header.version > 1;
	for_each_pointer (struct raw_thread, thread, process->threads)
		thread->is_timed_by_cycles = header.version <= 1;
	if (header.write_error) {
		g_free(damage);
		damage = g_strdup_printf("its process could not write: %s",
					 g_strerror((int)header.write_error));
	}
	if (damage)
		process->damage = g_string_chunk_insert(process->strings, damage);
	if (process->host)
		return g_steal_pointer(&process);
	(void)fail_with(error, "%s", damage ? damage : "cut short after its header");
	return NULL;
}

struct raw_process *raw_process_read(const char *path, const char *job_key, GError **error)
{
	g_autoptr(GBytes) bytes = raw_file_read(path, error);
	if (!bytes)
		return NULL;
	g_autoptr(RawProcess) process =
		raw_process_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
	if (process && job_key && !g_str_equal(process->job, job_key)) {
		(void)fail_with(error, "belongs to another run");
		return NULL;
	}
	struct stat file;
	g_autofree char *holder = raw_file_holder(path);
	if (process && !stat(holder, &file))
		process->modified = file.st_mtime;
	return g_steal_pointer(&process);
}

void raw_process_free(struct raw_process *process)
{
	g_array_unref(process->modules);
	g_array_unref(process->biases);
	g_array_unref(process->code_modules);
	g_array_unref(process->channels);
	g_array_unref(process->children);
	g_array_unref(process->resident);
	g_array_unref(process->named_lines);
	g_array_unref(process->generated);
	g_ptr_array_unref(process->files);
	g_array_unref(process->trace.open);
	g_array_unref(process->regions);
	g_ptr_array_unref(process->threads);
	g_ptr_array_unref(process->replays);
	g_string_chunk_free(process->strings);
	g_byte_array_unref(process->head);
	g_free(process);
}
