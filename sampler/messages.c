// The part of calls.h that is about messages and collectives.
#include "sampler/calls.h"

#include "sampler/safe/counted.h"
#include "sampler/safe/lane.h"

static bool calls_overlap = true;

void sample_run_calls_are_serialized(void)
{
	calls_overlap = false;
}

static uint64_t advance(uint64_t *total, uint64_t amount)
{
	if (calls_overlap)
		return __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
	STORE(*total, *total + amount);
	return *total - amount;
}

static inline __attribute__((always_inline)) void post(struct lane *lane, struct contact *contact,
						       const struct envelope *envelope)
{
	if (counting) { // the waits are those of the plain run
		*contact = (struct contact){0};
		return;
	}
	enum raw_role role = envelope->role;
	uint64_t bytes = envelope->bytes;
	bool is_message = role <= RAW_PROBES;
	if (role == RAW_SENDS || (bytes && !is_message))
		site_tally(lane->open_site, RAW_BY_SIZE, bytes);
	struct channel *channel =
		is_message && envelope->peer < 0
			? NULL
			: channel_find(envelope->communicator, is_message ? envelope->peer : -1,
				       envelope->tag, role == RAW_SENDS);
	*contact = (struct contact){channel, .posted = lane->open_ticks, .role = role,
				    .tag = envelope->tag, .bytes = bytes};
	if (!channel)
		return;
	contact->sequence = advance(&channel->sequence, role != RAW_PROBES);
	contact->before = channel->last_posted ? channel->last_posted : lane->first_ticks;
	if (role != RAW_PROBES)
		channel->last_posted = lane->open_ticks;
	if (role == RAW_SENDS)
		advance(&channel->bytes, bytes);
}

void sample_run_contact_post(struct contact *contact, const struct envelope *envelope)
{
	struct lane *lane = own_lane;
	if (lane && lane->open_site)
		post(lane, contact, envelope);
	else
		*contact = (struct contact){0};
}

void sample_run_contact_withdraw(const struct contact *contact)
{
	if (contact->channel)
		advance(&contact->channel->sequence, -1);
}

static bool has_room(const struct lane *lane)
{
	return lane->contacts && lane->contacts->count < MOST_CONTACTS;
}

static __attribute__((noinline)) void end_without_room(struct lane *lane, struct contact contact)
{
	if (!lane->contacts)
		STORE(lane->contacts, contacts_create());
	struct contacts *contacts = lane->contacts;
	if (contacts && contacts->count++ < MOST_CONTACTS) {
		contacts->ended[contacts->count - 1] = contact;
	} else if (trace_is_on()) {
		lane_set_busy(lane, true);
		trace_add_contact(&contact);
		lane_set_busy(lane, false);
	}
}

void sample_run_contact_end(const struct contact *contact, uint64_t bytes)
{
	struct lane *lane = own_lane;
	if (!contact->channel || !lane || !lane->open_site)
		return;
	struct contact spare,
		*ended = has_room(lane) ? &lane->contacts->ended[lane->contacts->count++] : &spare;
	*ended = *contact;
	ended->bytes = bytes;
	if (ended == &spare)
		end_without_room(lane, spare);
}

void sample_run_contact_make(const struct envelope *envelope)
{
	struct lane *lane = own_lane;
	if (!lane || !lane->open_site)
		return;
	struct contact spare,
		*ended = has_room(lane) ? &lane->contacts->ended[lane->contacts->count] : &spare;
	post(lane, ended, envelope);
	if (ended->channel && ended == &spare)
		end_without_room(lane, spare);
	else if (ended->channel)
		lane->contacts->count++;
}

void sample_run_call_add_bytes(struct call_site *site, uint64_t bytes)
{
	if (site)
		advance(&site->late_bytes, bytes);
}

void sample_run_call_found_nothing(void)
{
	if (own_lane)
		own_lane->polling.has_failed = true;
}
