#include "sampler/safe/loops/replay_log.h"

#include <string.h>

struct entry {
	const struct frame *frame;
	uint16_t type, size; // of the fields that follow
} __attribute__((packed));

static struct {
	uint8_t *bytes;
	size_t size, written; // the open record starts at `size`
	struct entry open;
	bool is_full;
} kept;

void replay_log_begin(enum raw_record type, const struct frame *frame)
{
	if (!kept.bytes && !kept.is_full)
		kept.bytes = sys_map_spare(REPLAY_LOG_BYTES);
	kept.is_full |= !kept.bytes;
	kept.open = (struct entry){frame, type, 0};
}

void replay_log_number(uint64_t number)
{
	do {
		size_t at = kept.size + sizeof kept.open + kept.open.size++;
		kept.is_full |= at >= REPLAY_LOG_BYTES;
		if (!kept.is_full)
			kept.bytes[at] = (uint8_t)(number < 0x80 ? number : number | 0x80);
	} while (number >>= 7);
}

void replay_log_end(void)
{
	if (kept.is_full)
		return;
	memcpy(kept.bytes + kept.size, &kept.open, sizeof kept.open);
	kept.size += sizeof kept.open + kept.open.size;
}

size_t replay_log_size(void)
{
	return kept.is_full ? REPLAY_LOG_BYTES : kept.size;
}

void replay_log_after_fork(void)
{
	kept.size = kept.written = kept.is_full = 0;
}

void replay_log_write(struct raw_writer *writer, bool whole,
		      uint32_t (*write_module)(struct raw_writer *, const struct frame *))
{
	for (size_t at = whole ? 0 : kept.written; at < kept.size;) {
		const struct entry *entry = (const struct entry *)(kept.bytes + at);
		raw_writer_put_bytes(writer, entry->type,
				     entry->frame ? write_module(writer, entry->frame) : 0,
				     entry + 1, entry->size);
		at += sizeof *entry + entry->size;
	}
	kept.written = kept.size;
}
