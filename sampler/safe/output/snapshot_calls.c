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

void snapshot_write_tallies(struct raw_writer *writer, struct call_site *site, bool whole)
{
	for (int by = 0; by < RAW_TALLIES; by++)
		for (int class = 0; class < RAW_CLASSES; class ++) {
			struct site_class *tally = &site->classes[by][class];
			uint64_t count = LOAD(tally->count);
			if (count && (whole || count != tally->written))
				raw_put(writer, RAW_SITE_CLASS, N(site->index), N(by), N(class),
					N(count), N(LOAD(tally->amount)));
			if (count)
				tally->written = count;
		}
}

struct log_marks snapshot_mark_logs(const struct lane *lane)
{
	const struct contacts *contacts = LOAD(lane->contacts);
	return contacts ? (struct log_marks){LOAD(contacts->log.serial),
					     LOAD(contacts->history.log.serial)}
			: (struct log_marks){0};
}

static void write_contacts(struct raw_writer *writer, struct log *log, uint32_t mark, bool whole)
{
	struct contact_entry e;
	for (uint32_t slot = 0;
	     (whole || log->written != mark) && slot < log->capacity && slot < mark; slot++)
		if (log_read(log, slot, whole ? 0 : log->written, mark, &e.header))
			raw_put(writer, RAW_CONTACT, N(slot), N(e.header.priority), N(e.id),
				N(e.role), N(e.peer + 1), N(e.site), N(e.node), N(e.trail),
				N(e.of_call), N(e.end), N(ticks_between(e.start, e.end)),
				N(ticks_between(e.posted, e.end)),
				N(e.since ? ticks_between(e.since, e.end) : 0), N(e.is_unnumbered));
	log->written = mark;
}

static void write_trails(struct raw_writer *writer, struct log *log, uint32_t mark, bool whole)
{
	struct trail_entry e;
	for (uint32_t slot = 0;
	     (whole || log->written != mark) && slot < log->capacity && slot < mark; slot++)
		if (log_read(log, slot, whole ? 0 : log->written, mark, &e.header))
			raw_put(writer, RAW_TRAIL, N(slot), N(e.header.priority), N(e.trail),
				N(e.episode.activity), N(e.episode.node), N(e.episode.end),
				N(ticks_between(e.episode.start, e.episode.end)), N(e.episode.ns));
	log->written = mark;
}

void snapshot_write_logs(struct raw_writer *writer, struct lane *lane, struct log_marks marks,
			 bool whole)
{
	struct contacts *contacts = LOAD(lane->contacts);
	if (!contacts)
		return;
	write_contacts(writer, &contacts->log, marks.contacts, whole);
	write_trails(writer, &contacts->history.log, marks.trails, whole);
	raw_put(writer, RAW_LOGS, N(LOAD(contacts->log.threshold)),
		N(LOAD(contacts->history.log.threshold)));
}
