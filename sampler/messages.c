// The part of calls.h that is about messages and collectives.
#include "sampler/calls.h"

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

struct contact sample_run_contact_post(uint64_t communicator, int peer, int tag, enum raw_role role,
				       uint64_t bytes)
{
	struct lane *lane = own_lane;
	struct call_site *site = lane ? lane->open_site : NULL;
	if (!site)
		return (struct contact){0};
	struct contact contact = {
		.posted = lane->open_ticks, .role = role, .tag = tag, .bytes = bytes};
	bool is_message = role <= RAW_PROBES;
	if (role == RAW_SENDS || bytes)
		site_tally(site, RAW_BY_SIZE, bytes);
	if (is_message && peer < 0)
		return contact;
	struct channel *channel = contact.channel =
		channel_find(communicator, is_message ? peer : -1, tag, role == RAW_SENDS);
	if (!channel)
		return contact;
	contact.sequence = advance(&channel->sequence, role != RAW_PROBES);
	contact.before = channel->last_posted ? channel->last_posted : lane->first_ticks;
	if (role != RAW_PROBES)
		channel->last_posted = contact.posted;
	if (role == RAW_SENDS)
		advance(&channel->bytes, bytes);
	return contact;
}

void sample_run_contact_withdraw(const struct contact *contact)
{
	if (contact->channel)
		advance(&contact->channel->sequence, -1);
}

void sample_run_contact_end(const struct contact *contact)
{
	struct lane *lane = own_lane;
	if (!contact->channel || !lane || !lane->open_site)
		return;
	if (!lane->contacts)
		STORE(lane->contacts, contacts_create());
	struct contacts *contacts = lane->contacts;
	if (contacts && contacts->count++ < MOST_CONTACTS) {
		contacts->ended[contacts->count - 1] = *contact;
	} else if (trace_is_on()) {
		lane_set_busy(lane, true);
		trace_add_contact(contact);
		lane_set_busy(lane, false);
	}
}

void sample_run_call_found_nothing(void)
{
	if (own_lane)
		own_lane->polling.has_failed = true;
}
