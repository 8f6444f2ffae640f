// The records of messages, waits and the timeline.
#include "aggregate/raw/records.h"

static void read_site_class(struct reader *reader)
{
	GArray *sites = reader->thread->sites;
	guint index = below(reader, sites->len), by = below(reader, RAW_HISTOGRAMS),
	      class = below(reader, RAW_CLASSES);
	struct raw_class totals = {.count = duration(reader)};
	totals.amount = below(reader, 1ULL << 62);
	if (!reader->fields.failed)
		g_array_index(sites, struct raw_site, index).classes[by][class] = totals;
}

static void read_logs(struct reader *reader)
{
	reader->thread->comm_events_threshold = below(reader, RAW_KEEPS_NOTHING + 1);
	reader->thread->lead_ups_threshold = below(reader, RAW_KEEPS_NOTHING + 1);
}

static void read_comm_event(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	guint slot = below(reader, RAW_MAX_LOG);
	struct raw_comm_event comm_event = {.priority = below(reader, RAW_KEEPS_NOTHING)};
	comm_event.id = number(reader);
	comm_event.role = below(reader, RAW_ROLES);
	comm_event.peer = (int)below(reader, RAW_MAX_RANKS + 1) - 1;
	comm_event.site = below(reader, thread->sites->len);
	comm_event.node = below(reader, thread->nodes->len);
	comm_event.lead_up = below(reader, 1ULL << 32);
	comm_event.of_call = below(reader, 1ULL << 32);
	comm_event.end = ticks(reader);
	comm_event.start = comm_event.end - below(reader, comm_event.end + 1);
	comm_event.posted = comm_event.end - below(reader, comm_event.end + 1);
	uint64_t since = below(reader, comm_event.end + 1);
	comm_event.since = since ? comm_event.end - since : 0;
	comm_event.is_unnumbered = below(reader, 2);
	put_at(reader, thread->comm_events, slot, &comm_event);
}

static void read_lead_up(struct reader *reader)
{
	guint slot = below(reader, RAW_MAX_LOG);
	struct raw_interval interval = {.priority = below(reader, RAW_KEEPS_NOTHING)};
	interval.lead_up = below(reader, 1ULL << 32);
	interval.activity = below(reader, RAW_ACTIVITIES);
	interval.node = below(reader, reader->thread->nodes->len);
	interval.end = ticks(reader);
	interval.start = interval.end - below(reader, interval.end + 1);
	interval.ns = duration(reader);
	put_at(reader, reader->thread->intervals, slot, &interval);
}

static void read_timeline(struct reader *reader)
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

record_reader *const log_records[RECORD_TYPES] = {
	[RAW_SITE_CLASS] = read_site_class, [RAW_LOGS] = read_logs,
	[RAW_COMM_EVENT] = read_comm_event, [RAW_LEAD_UP] = read_lead_up,
	[RAW_TIMELINE] = read_timeline,
};
