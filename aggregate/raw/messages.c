// The records of messages, waits and the timeline.
#include "aggregate/raw/records.h"

#include <string.h>

// Replaces the item in a slot. Those that were never written are zeroed.
static void put_at(struct reader *reader, GArray *array, guint slot, const void *item)
{
	if (reader->fields.failed)
		return;
	if (slot >= array->len)
		g_array_set_size(array, slot + 1);
	guint size = g_array_get_element_size(array);
	memcpy(array->data + (size_t)slot * size, item, size);
}

static uint64_t ticks(struct reader *reader)
{
	return below(reader, 1ULL << 62);
}

void read_clock_rate(struct reader *reader)
{
	struct raw_clock clock = {.ticks = ticks(reader)};
	clock.since_1970_ns = below(reader, 1ULL << 62);
	clock.ns_per_tick = (double)below(reader, 1ULL << 42) / 0x1p32;
	reader->process->clock = clock;
}

void read_channel(struct reader *reader)
{
	guint index = below(reader, RAW_MAX_CHANNELS);
	struct raw_channel channel = {.peer = (int)below(reader, RAW_MAX_RANKS)};
	channel.messages = duration(reader);
	channel.bytes = below(reader, 1ULL << 62);
	put_at(reader, reader->process->channels, index, &channel);
}

void read_site_class(struct reader *reader)
{
	GArray *sites = reader->thread->sites;
	guint index = below(reader, sites->len), by = below(reader, RAW_TALLIES),
	      class = below(reader, RAW_CLASSES);
	struct raw_class tally = {.count = duration(reader)};
	tally.amount = below(reader, 1ULL << 62);
	if (!reader->fields.failed)
		g_array_index(sites, struct raw_site, index).classes[by][class] = tally;
}

void read_logs(struct reader *reader)
{
	reader->thread->contacts_threshold = below(reader, RAW_KEEPS_NOTHING + 1);
	reader->thread->trails_threshold = below(reader, RAW_KEEPS_NOTHING + 1);
}

void read_contact(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	guint slot = below(reader, RAW_MAX_LOG);
	struct raw_contact contact = {.priority = below(reader, RAW_KEEPS_NOTHING)};
	contact.id = number(reader);
	contact.role = below(reader, RAW_ROLES);
	contact.peer = (int)below(reader, RAW_MAX_RANKS + 1) - 1;
	contact.site = below(reader, thread->sites->len);
	contact.node = below(reader, thread->nodes->len);
	contact.trail = below(reader, 1ULL << 32);
	contact.of_call = below(reader, 1ULL << 32);
	contact.end = ticks(reader);
	contact.start = contact.end - below(reader, contact.end + 1);
	contact.posted = contact.end - below(reader, contact.end + 1);
	uint64_t since = below(reader, contact.end + 1);
	contact.since = since ? contact.end - since : 0;
	contact.is_unnumbered = below(reader, 2);
	put_at(reader, thread->contacts, slot, &contact);
}

void read_trail(struct reader *reader)
{
	guint slot = below(reader, RAW_MAX_LOG);
	struct raw_episode episode = {.priority = below(reader, RAW_KEEPS_NOTHING)};
	episode.trail = below(reader, 1ULL << 32);
	episode.activity = below(reader, RAW_ACTIVITIES);
	episode.node = below(reader, reader->thread->nodes->len);
	episode.end = ticks(reader);
	episode.start = episode.end - below(reader, episode.end + 1);
	episode.ns = duration(reader);
	put_at(reader, reader->thread->episodes, slot, &episode);
}

void read_timeline(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	thread->timeline_start = ticks(reader);
	unsigned shift = below(reader, 50);
	if (shift != thread->timeline_shift)
		g_array_set_size(thread->timeline, 0);
	thread->timeline_shift = shift;
	guint slot = below(reader, RAW_MAX_SLOTS);
	struct cursor text = cursor_take(&reader->fields, number(reader));
	for (; text.at != text.end && !reader->fields.failed; slot++) {
		uint64_t value = cursor_number(&text) - 1;
		reader->fields.failed |= slot >= RAW_MAX_SLOTS || value >> 2 >= thread->nodes->len;
		put_at(reader, thread->timeline, slot, &(uint32_t){(uint32_t)value});
	}
}
