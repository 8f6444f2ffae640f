#include "sampler/safe/mpi/channels.h"

#include "sampler/safe/system/process.h"

enum {
	// A peer's tags fall in classes, in each of which the first few have channels of their own:
	// about 100 in all, which is more than codes with fixed tags use.
	TAG_CLASSES = 13,
	OWN_CHANNELS_A_CLASS = 8,
	// These take 4 MB. Further tags all get the number 0, which is right if they count steps.
	MOST_SHARING_NUMBERINGS = 80000,
	LOCK_PATIENCE_MS = 1000,
};

struct tag_class {
	uint32_t own_channels;
	struct channel *shared;
};

struct pool channels;
bool calls_overlap = true;
static struct pool tag_classes, numberings;
static struct map channels_by_key, tag_classes_by_key, numberings_by_key;
static uint32_t lock;

void channels_forget(void)
{
	channels = tag_classes = numberings = (struct pool){0};
	channels_by_key = tag_classes_by_key = numberings_by_key = (struct map){0};
	lock = 0;
}

static uint64_t key_of(uint64_t communicator, const struct envelope *envelope, uint32_t tag)
{
	return (communicator + ((uint64_t)(envelope->peer + 1) << 34 | (uint64_t)tag << 2 |
				raw_role_sends(envelope->role) << 1)) |
	       1;
}

static uint64_t id_of_pair(const struct envelope *envelope)
{
	if (!raw_role_is_of_pair(envelope->role))
		return 0;
	uint64_t own = (uint32_t)process.rank, peer = (uint32_t)envelope->peer;
	return raw_mix((raw_role_sends(envelope->role) ? own << 32 | peer : peer << 32 | own) + 1);
}

static uint64_t id_of_tag(const struct envelope *envelope)
{
	return raw_mix(envelope->communicator + (uint32_t)envelope->tag);
}

static void *find_or_add(struct map *map, uint64_t key, struct pool *pool, size_t size,
			 uint32_t most)
{
	void *item = map_get(map, key);
	if (item || pool->count >= most || !(item = pool_prepare(pool, size)) ||
	    !map_put(map, key, item))
		return map_get(map, key);
	pool_publish(pool);
	return item;
}

static struct channel *add_channel(uint64_t id, uint64_t communicator, int peer)
{
	struct channel *channel =
		channels.count < RAW_MAX_CHANNELS ? pool_prepare(&channels, sizeof *channel) : NULL;
	if (channel) {
		*channel = (struct channel){.id = id,
					    .peer = peer,
					    .index = channels.count,
					    .communicator = communicator};
		pool_publish(&channels);
	}
	return channel;
}

// Needs the lock. Sets the event's channel and numbering, and what its sequence starts from.
static void place(struct comm_event *event, const struct envelope *envelope, uint64_t key)
{
	struct tag_class *class = find_or_add(
		&tag_classes_by_key,
		key_of(envelope->family, envelope, (uint32_t)envelope->tag % TAG_CLASSES),
		&tag_classes, sizeof *class, RAW_MAX_CHANNELS);
	event->channel = map_get(&channels_by_key, key);
	if (class && !event->channel && class->own_channels < OWN_CHANNELS_A_CLASS) {
		class->own_channels++;
		struct channel *own = add_channel(id_of_pair(envelope) + id_of_tag(envelope),
						  envelope->communicator, envelope->peer);
		if (own && map_put(&channels_by_key, key, own))
			event->channel = own;
	} else if (class && !event->channel) {
		if (!class->shared)
			class->shared =
				add_channel(id_of_pair(envelope), envelope->family, envelope->peer);
		event->channel = class->shared;
		event->sequence = id_of_tag(envelope);
		event->numbering = find_or_add(&numberings_by_key, key, &numberings,
					       sizeof(struct numbering), MOST_SHARING_NUMBERINGS);
		return;
	}
	event->numbering = event->channel ? &event->channel->numbering : NULL;
}

static __attribute__((noinline)) void place_with_lock(struct comm_event *event,
						      const struct envelope *envelope, uint64_t key)
{
	event->numbering = NULL;
	if (sys_lock(&lock, LOCK_PATIENCE_MS)) {
		place(event, envelope, key);
		sys_unlock(&lock);
	}
	if (!event->channel)
		process_lose(RAW_LOST_CHANNELS);
}

void channel_number(struct comm_event *event, const struct envelope *envelope, uint64_t posted)
{
	enum raw_role role = envelope->role;
	uint64_t key = key_of(envelope->communicator, envelope, envelope->tag);
	*event = (struct comm_event){map_get(&channels_by_key, key), .posted = posted, .role = role,
				     .tag = envelope->tag, .bytes = envelope->bytes};
	if (event->channel)
		event->numbering = &event->channel->numbering;
	else
		place_with_lock(event, envelope, key);
	struct channel *channel = event->channel;
	if (!channel)
		return;
	if (event->numbering) {
		event->withdrawn = event->numbering->withdrawn;
		event->sequence +=
			add_to_total(&event->numbering->next, raw_role_is_numbered(role));
	}
	event->before = channel->last_posted;
	if (role != RAW_PROBES)
		channel->last_posted = posted;
	if (role == RAW_SENDS) {
		add_to_total(&channel->bytes, envelope->bytes);
		add_to_total(&channel->messages, 1);
	}
}

void channel_unpair(struct comm_event *event)
{
	channel_number(event,
		       &(struct envelope){.bytes = event->bytes, .peer = -1, .role = RAW_UNPAIRED},
		       event->posted);
}

void channel_withdraw(const struct comm_event *event)
{
	struct numbering *numbering = event->numbering;
	if (!numbering || event->role != RAW_RECEIVES)
		return;
	numbering->last_withdrawn = channel_final_sequence(event);
	numbering->withdrawn++;
	add_to_total(&numbering->next, -1);
}
