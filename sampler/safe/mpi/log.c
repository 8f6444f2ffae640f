#include "sampler/safe/mpi/log.h"

#include "sampler/safe/system/process.h"

#include <string.h>

bool log_init(struct log *log, uint32_t entry_size, uint32_t capacity)
{
	log->entries = sys_map((size_t)entry_size * capacity);
	log->entry_size = entry_size;
	log->threshold = log->entries ? 0 : RAW_KEEPS_NOTHING;
	STORE(log->capacity, log->entries ? capacity : 0);
	return log->entries;
}

static struct log_header *entry_at(const struct log *log, uint32_t slot)
{
	return (struct log_header *)(log->entries + (size_t)slot * log->entry_size);
}

static bool is_kept(const struct log *log, const struct log_header *entry)
{
	return entry->serial && entry->priority >= LOAD(log->threshold);
}

static void make_room(struct log *log)
{
	for (;; STORE(log->threshold, log->threshold + 1)) {
		uint32_t kept = 0;
		for (uint32_t slot = 0; slot < log->capacity; slot++)
			kept += is_kept(log, entry_at(log, slot));
		if (kept <= log->capacity / 4 * 3)
			return;
	}
}

void log_add(struct log *log, const struct log_header *entry)
{
	while (entry->priority >= log->threshold) {
		if (log->cursor == log->capacity) {
			log->cursor = 0;
			make_room(log);
			continue;
		}
		struct log_header *slot = entry_at(log, log->cursor++);
		if (is_kept(log, slot))
			continue;
		STORE(slot->serial, 0);
		__atomic_thread_fence(__ATOMIC_RELEASE);

		memcpy(&slot->priority, &entry->priority, log->entry_size - sizeof slot->serial);
		STORE(slot->serial, log->serial + 1);
		STORE(log->serial, log->serial + 1);
		return;
	}
}

bool log_read(const struct log *log, uint32_t slot, uint32_t from, uint32_t to,
	      struct log_header *entry)
{
	const struct log_header *kept = entry_at(log, slot);
	uint32_t serial = LOAD(kept->serial);
	if (serial <= from || serial > to)
		return false;
	memcpy(entry, kept, log->entry_size);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return LOAD(kept->serial) == serial && is_kept(log, entry);
}
