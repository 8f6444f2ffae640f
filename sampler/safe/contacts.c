#include "sampler/safe/contacts.h"

#include "sampler/safe/process.h"
#include "sampler/safe/ticks.h"

enum {
	HIGHEST_LEVEL = 40,
	// A large job has many ranks to learn from, and its merge must hold all their logs.
	ENTRIES_OF_JOB = 1 << 20,
	FEWEST_ENTRIES = 256,
	MOST_ENTRIES = 4096,
};

struct pool channels;
struct map channels_by_key;
static uint32_t lock;

void channels_forget(void)
{
	channels = (struct pool){0};
	channels_by_key = (struct map){0};
	lock = 0;
}

struct channel *channel_add(uint64_t key, uint64_t communicator, int peer, unsigned tag_class,
			    bool sends)
{
	uint64_t from = sends ? process.rank : peer, to = sends ? peer : process.rank;
	uint64_t id = peer < 0 ? communicator
			       : raw_mix(communicator + (from << 36 | to << 8 | tag_class));
	if (!sys_lock(&lock, 1000))
		return NULL;
	struct channel *channel = map_get(&channels_by_key, key);
	if (!channel && channels.count < RAW_MAX_CHANNELS &&
	    (channel = pool_prepare(&channels, sizeof *channel))) {
		*channel = (struct channel){.id = id, .peer = peer, .sends = sends};
		channel->index = channels.count;
		if (map_put(&channels_by_key, key, channel))
			pool_publish(&channels);
		else
			channel = NULL;
	}
	sys_unlock(&lock);
	if (!channel)
		process_lose(RAW_LOST_CHANNELS);
	return channel;
}

struct contacts *contacts_create(void)
{
	struct contacts *contacts = sys_map(sizeof *contacts);
	uint32_t entries = ENTRIES_OF_JOB / (process.size > 0 ? process.size : 1);
	entries = entries < FEWEST_ENTRIES ? FEWEST_ENTRIES : entries;
	entries = entries > MOST_ENTRIES ? MOST_ENTRIES : entries;
	if (contacts) {
		log_init(&contacts->log, sizeof(struct contact_entry), entries);
		log_init(&contacts->history.log, sizeof(struct trail_entry), entries);
	}
	return contacts;
}

// The same on every rank, and 1 higher for half as many numbers. Channels that go in step have
// their messages chosen together.
static unsigned level_of(uint64_t sequence)
{
	return __builtin_ctzll(raw_mix(sequence + 1) | 1ULL << HIGHEST_LEVEL);
}

// A call is kept with a chance in proportion to the time from the channel's message before to the
// call's end. That is at least as long as either side can have waited.
void contacts_close_call(struct contacts *contacts, uint32_t site, uint32_t node, uint64_t start,
			 uint64_t end)
{
	uint32_t count = contacts->count < MOST_CONTACTS ? contacts->count : MOST_CONTACTS;
	uint32_t priority = 0;
	uint64_t from = start;
	for (const struct contact *contact = contacts->ended; contact < contacts->ended + count;
	     contact++) {
		uint64_t earliest = contact->before < start ? contact->before : start;
		uint32_t own = level_of(contact->sequence) +
			       class_of(ticks_to_ns(ticks_between(earliest, end)));
		priority = own > priority ? own : priority;
		from = earliest < from ? earliest : from;
	}
	if (priority >= contacts->log.threshold) {
		uint32_t trail = history_want_trail(&contacts->history, from, start, priority);
		for (const struct contact *contact = contacts->ended;
		     contact < contacts->ended + count; contact++) {
			const struct channel *channel = contact->channel;
			struct contact_entry entry = {{.priority = priority},
						      raw_mix(channel->id + contact->sequence),
						      channel->last_ended,
						      contact->posted,
						      start,
						      end,
						      channel->peer,
						      site,
						      node,
						      trail,
						      contacts->count,
						      contact->role};
			log_add(&contacts->log, &entry.header);
		}
	}
	for (uint32_t i = 0; i < count; i++)
		if (contacts->ended[i].role != RAW_PROBES)
			contacts->ended[i].channel->last_ended = end;
	contacts->count = 0;
}
