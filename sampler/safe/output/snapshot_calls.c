#include "sampler/safe/output/snapshot_calls.h"

#include "sampler/safe/system/ticks.h"

#define N RAW_NUMBER

void snapshot_write_channels(struct raw_writer *writer, bool whole)
{
	for (uint32_t i = 0, count = LOAD(channels.count); i < count; i++) {
		struct channel *channel = pool_at(&channels, i, sizeof *channel);
		uint64_t messages = LOAD(channel->messages);
		if (!messages || (!whole && channel->written == messages))
			continue;
		channel->written = messages;
		raw_put(writer, RAW_CHANNEL, N(i), N(channel->peer), N(messages),
			N(LOAD(channel->bytes)));
	}
}

void snapshot_write_histograms(struct raw_writer *writer, struct call_site *site, bool whole)
{
	for (int by = 0; by < RAW_HISTOGRAMS; by++)
		for (int class = 0; class < RAW_CLASSES; class ++) {
			struct site_class *bucket = &site->classes[by][class];
			uint64_t count = LOAD(bucket->count);
			if (count && (whole || count != bucket->written))
				raw_put(writer, RAW_SITE_CLASS, N(site->index), N(by), N(class),
					N(count), N(LOAD(bucket->amount)));
			if (count)
				bucket->written = count;
		}
}

struct log_marks snapshot_mark_logs(const struct thread_state *thread)
{
	const struct comm_log *comm_events = LOAD(thread->comm_events);
	return comm_events ? (struct log_marks){LOAD(comm_events->entries.serial),
						LOAD(comm_events->history.log.serial)}
			   : (struct log_marks){0};
}

static void write_comm_events(struct raw_writer *writer, struct log *log, uint32_t mark, bool whole)
{
	struct comm_log_entry e;
	for (uint32_t slot = 0;
	     (whole || log->written != mark) && slot < log->capacity && slot < mark; slot++)
		if (log_read(log, slot, whole ? 0 : log->written, mark, &e.header))
			raw_put(writer, RAW_COMM_EVENT, N(slot), N(e.header.priority), N(e.id),
				N(e.role), N(e.peer + 1), N(e.site), N(e.node), N(e.lead_up),
				N(e.of_call), N(e.end), N(ticks_between(e.start, e.end)),
				N(ticks_between(e.posted, e.end)),
				N(e.since ? ticks_between(e.since, e.end) : 0), N(e.is_unnumbered));
	log->written = mark;
}

static void write_lead_ups(struct raw_writer *writer, struct log *log, uint32_t mark, bool whole)
{
	struct lead_up_entry e;
	for (uint32_t slot = 0;
	     (whole || log->written != mark) && slot < log->capacity && slot < mark; slot++)
		if (log_read(log, slot, whole ? 0 : log->written, mark, &e.header))
			raw_put(writer, RAW_LEAD_UP, N(slot), N(e.header.priority), N(e.lead_up),
				N(e.interval.activity), N(e.interval.node), N(e.interval.end),
				N(ticks_between(e.interval.start, e.interval.end)),
				N(e.interval.ns));
	log->written = mark;
}

void snapshot_write_logs(struct raw_writer *writer, struct thread_state *thread,
			 struct log_marks marks, bool whole)
{
	struct comm_log *comm_events = LOAD(thread->comm_events);
	if (!comm_events)
		return;
	write_comm_events(writer, &comm_events->entries, marks.comm_events, whole);
	write_lead_ups(writer, &comm_events->history.log, marks.lead_ups, whole);
	raw_put(writer, RAW_LOGS, N(LOAD(comm_events->entries.threshold)),
		N(LOAD(comm_events->history.log.threshold)));
}
