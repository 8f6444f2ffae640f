// What the readers of a raw file's records share. A field that is out of range fails the record.
#pragma once

#include "aggregate/raw/reader.h"
#include "base/interner.h"

#include <string.h>

struct reader {
	struct raw_process *process;
	struct raw_thread *thread;
	GArray *tree; // the thread's nodes or its looks
	GHashTable *threads_by_number;
	struct interner block_slots;
	GArray *heap_blocks, *pointers; // for the next replay
	struct cursor fields;
};

typedef void record_reader(struct reader *reader);

enum {
	RECORD_TYPES = 64
};

// By the record's type. Those of a thread and of its logs need a RAW_THREAD before them.
extern record_reader *const process_records[RECORD_TYPES], *const replay_records[RECORD_TYPES];
extern record_reader *const thread_records[RECORD_TYPES], *const log_records[RECORD_TYPES];

static inline uint64_t number(struct reader *reader)
{
	return cursor_number(&reader->fields);
}

static inline uint64_t below(struct reader *reader, uint64_t limit)
{
	return cursor_below(&reader->fields, limit);
}

// Nine years. Anything beyond is damage, and could overflow a sum.
static inline uint64_t duration(struct reader *reader)
{
	return below(reader, 1ULL << 58);
}

static inline const char *string(struct reader *reader)
{
	struct cursor part = cursor_take(&reader->fields, below(reader, RAW_MAX_STRING + 1));
	g_autofree char *copy = g_strndup((const char *)part.at, part.end - part.at);
	return g_string_chunk_insert_const(reader->process->strings, copy ? copy : "");
}

static inline uint64_t ticks(struct reader *reader)
{
	return below(reader, 1ULL << 62);
}

// Replaces the item in a slot. Those that were never written are zeroed.
static inline void put_at(struct reader *reader, GArray *array, guint slot, const void *item)
{
	if (reader->fields.failed)
		return;
	if (slot >= array->len)
		g_array_set_size(array, slot + 1);
	guint size = g_array_get_element_size(array);
	memcpy(array->data + (size_t)slot * size, item, size);
}
