#include "aggregate/trace/file.h"

#include "aggregate/raw/framing.h"
#include "aggregate/raw/reader.h"
#include "format/layout.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
	// The kernel may map this much around a page that is read. It is a multiple of every page
	// size.
	MAPPED_AROUND = 2 << 20
};

// Pages that were read would stay in this process's memory, until it held the whole file.
static void release_around(const struct trace_file *file, const uint8_t *at)
{
	size_t size;
	const uint8_t *first = g_bytes_get_data(file->bytes, &size);
	size_t middle = (at - first) / MAPPED_AROUND * MAPPED_AROUND,
	       from = middle - MIN(middle, MAPPED_AROUND);
	madvise((void *)(first + from), MIN(middle + 2UL * MAPPED_AROUND, size) - from,
		MADV_DONTNEED);
}

static void read_channel(struct trace_file *file, struct cursor *fields)
{
	fields->failed |= cursor_number(fields) != file->channels->len;
	struct trace_channel channel = {.id = cursor_number(fields)};
	channel.communicator = cursor_number(fields);
	channel.peer = (int)cursor_below(fields, RAW_MAX_RANKS + 1) - 1;
	g_array_append_val(file->channels, channel);
}

static void read_events(struct trace_file *file, struct cursor *fields)
{
	void *thread = GUINT_TO_POINTER(cursor_below(fields, RAW_MAX_THREADS));
	if (!g_hash_table_contains(file->pieces, thread))
		g_hash_table_insert(file->pieces, thread,
				    g_array_new(FALSE, FALSE, sizeof *fields));
	g_array_append_vals(g_hash_table_lookup(file->pieces, thread), fields, 1);
}

static void read_record(void *file, uint64_t type, struct cursor *fields, struct cursor whole)
{
	if ((uintptr_t)whole.at / MAPPED_AROUND != (uintptr_t)whole.end / MAPPED_AROUND)
		release_around(file, whole.at);
	if (type == RAW_TRACE_CHANNEL)
		read_channel(file, fields);
	if (type == RAW_TRACE_EVENTS)
		read_events(file, fields);
}

// Returns why not, or NULL.
static char *map_file(const char *path, uint64_t size, GBytes **bytes)
{
	struct stat found;
	if (stat(path, &found))
		return g_strdup(g_strerror(errno));
	if (!S_ISREG(found.st_mode))
		return g_strdup("not a regular file");
	g_autoptr(GError) error = NULL;
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, &error);
	if (!mapped)
		return g_strdup(error->message);
	g_autoptr(GBytes) all = g_mapped_file_get_bytes(mapped);
	*bytes = g_bytes_new_from_bytes(all, 0, MIN(size, g_bytes_get_size(all)));
	return g_bytes_get_size(all) < size ? g_strdup("cut short") : NULL;
}

struct trace_file *trace_file_read(const char *profile_directory, const char *name, uint64_t size)
{
	g_autofree char *own_name = g_path_get_basename(name);
	g_autofree char *path =
		g_build_filename(profile_directory, TRACE_DIRECTORY, own_name, NULL);
	GBytes *bytes = NULL;
	g_autofree char *fault = size ? map_file(path, size, &bytes) : NULL;
	struct trace_file *file = g_new(struct trace_file, 1);
	*file = (struct trace_file){
		bytes, g_array_new(FALSE, FALSE, sizeof(struct trace_channel)),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref), NULL};
	size_t length = 0;
	const uint8_t *first = bytes ? g_bytes_get_data(bytes, &length) : NULL;
	struct cursor rest = cursor_over(first, length);
	g_autoptr(GError) error = NULL;
	if (length && !raw_take_header(&rest, &(struct raw_header){0}, &error))
		file->damage = g_strdup(error->message);
	else
		file->damage = raw_take_blocks(rest, first, read_record, file);
	if (length)
		madvise((void *)first, length, MADV_DONTNEED);
	if (!file->damage)
		file->damage = g_steal_pointer(&fault);
	return file;
}

void trace_file_free(struct trace_file *file)
{
	g_bytes_unref(file->bytes);
	g_array_unref(file->channels);
	g_hash_table_unref(file->pieces);
	g_free(file->damage);
	g_free(file);
}

struct trace_reader trace_reader_begin(const struct trace_file *file, unsigned thread_number)
{
	return (struct trace_reader){
		file, .pieces = g_hash_table_lookup(file->pieces, GUINT_TO_POINTER(thread_number))};
}

void trace_reader_release(const struct trace_reader *reader)
{
	if (reader->cursor.at)
		release_around(reader->file, reader->cursor.at);
}

static void read_comm_event(struct trace_reader *reader, struct trace_event *event)
{
	struct cursor *cursor = &reader->cursor;
	uint64_t role = cursor_number(cursor);
	event->is_unnumbered = role & TRACE_UNNUMBERED;
	role &= ~(uint64_t)TRACE_UNNUMBERED;
	cursor->failed |= role >= RAW_ROLES;
	event->role = role % RAW_ROLES;
	event->sequence = cursor_number(cursor);
	event->tag = (int)cursor_below(cursor, 1ULL << 32);
	event->amount = cursor_below(cursor, 1ULL << 62);
	cursor->failed |= event->index >= reader->file->channels->len;
	if (cursor->failed)
		return;
	event->channel = &g_array_index(reader->file->channels, struct trace_channel, event->index);
	event->id = raw_mix(event->channel->id + event->sequence);
	cursor->failed = raw_role_is_of_pair(event->role) && event->channel->peer < 0;
}

bool trace_reader_next(struct trace_reader *reader, struct trace_event *event)
{
	struct cursor *cursor = &reader->cursor;
	while (cursor->at == cursor->end && !cursor->failed) {
		trace_reader_release(reader);
		if (!reader->pieces || reader->next_piece == reader->pieces->len)
			return false;
		*cursor = g_array_index(reader->pieces, struct cursor, reader->next_piece++);
	}
	uint64_t head = cursor_below(cursor, 1ULL << 32);
	uint64_t ticks = reader->ticks = trace_take_step(reader->ticks, cursor_number(cursor));
	*event = (struct trace_event){head % (1 << TRACE_KIND_BITS), head >> TRACE_KIND_BITS, ticks,
				      .end = ticks};
	cursor->failed |= event->kind >= TRACE_KINDS || ticks >= 1ULL << 62;
	if (event->kind == TRACE_COMM_EVENT)
		read_comm_event(reader, event);
	else
		event->start -= cursor_below(cursor, ticks + 1);
	if (event->kind == TRACE_CALL)
		event->node = cursor_below(cursor, RAW_MAX_NODES);
	if (event->kind == TRACE_CALL || event->kind == TRACE_POLLS)
		event->amount = cursor_below(cursor, 1ULL << 62);
	if (event->kind == TRACE_CALL)
		event->began = event->start - cursor_below(cursor, event->start + 1);
	if (event->kind == TRACE_POLLS)
		event->in_polls = cursor_below(cursor, ticks + 1);
	return !cursor->failed;
}
