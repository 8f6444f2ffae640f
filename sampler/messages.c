// The part of calls.h that is about messages and collectives.
#include "sampler/calls.h"

#include "sampler/safe/mpi/receive_order.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/sampling/thread_state.h"

void sample_run_calls_may_overlap(bool may_overlap)
{
	calls_overlap = may_overlap;
}

static inline __attribute__((always_inline)) void post(struct lane *lane, struct contact *contact,
						       const struct envelope *envelope)
{
	enum raw_role role = envelope->role;
	bool receives = role == RAW_RECEIVES || role == RAW_PROBES;
	if (role == RAW_SENDS || (envelope->bytes && !receives))
		site_tally(lane->open_site, RAW_BY_SIZE, envelope->bytes);
	if (receives && (LOAD(receive_order_is_needed) || envelope_is_wildcard(envelope)))
		receive_order_post(contact, envelope, lane->open_ticks);
	else
		channel_number(contact, envelope, lane->open_ticks);
}

// The waits are those of the plain run, so a counted one has no contacts.
static struct lane *lane_in_call(void)
{
	struct lane *lane = own_lane;
	return lane && lane->open_site && !counting ? lane : NULL;
}

void sample_run_contact_post(struct contact *contact, const struct envelope *envelope)
{
	struct lane *lane = lane_in_call();
	if (lane)
		post(lane, contact, envelope);
	else
		*contact = (struct contact){0};
}

void sample_run_contact_repost(struct contact *contact)
{
	if (lane_in_call())
		contact->posted = own_lane->open_ticks;
}

void sample_run_contact_match(struct contact *contact, const struct envelope *message)
{
	if (contact->posting)
		receive_order_match(contact, message);
}

void sample_run_contact_withdraw(struct contact *contact)
{
	if (contact->posting)
		receive_order_withdraw(contact);
	else
		channel_withdraw(contact);
}

void sample_run_contact_abandon(struct contact *contact)
{
	if (contact->posting)
		receive_order_abandon(contact);
}

static bool has_room(const struct lane *lane)
{
	return lane->contacts && lane->contacts->count < MOST_CONTACTS;
}

static __attribute__((noinline)) void end_without_room(struct lane *lane, struct contact *contact)
{
	if (!lane->contacts)
		STORE(lane->contacts, contacts_create(lane->first_ticks));
	struct contacts *contacts = lane->contacts;
	if (contacts && contacts->count++ < MOST_CONTACTS) {
		contacts->ended[contacts->count - 1] = *contact;
		return;
	}
	sample_run_contact_abandon(contact);
	if (trace_is_on() && contact->channel) {
		lane_set_busy(lane, true);
		trace_add_contact(contact);
		lane_set_busy(lane, false);
	}
}

void sample_run_contact_end(const struct contact *contact, uint64_t bytes)
{
	if (!contact->channel && !contact->posting)
		return;
	struct lane *lane = lane_in_call();
	struct contact spare, *ended = lane && has_room(lane)
					       ? &lane->contacts->ended[lane->contacts->count++]
					       : &spare;
	*ended = *contact;
	ended->bytes = bytes;
	if (!lane)
		sample_run_contact_abandon(ended);
	else if (ended == &spare)
		end_without_room(lane, ended);
}

void sample_run_contact_make(const struct envelope *envelope)
{
	struct lane *lane = lane_in_call();
	if (!lane)
		return;
	struct contact spare,
		*ended = has_room(lane) ? &lane->contacts->ended[lane->contacts->count] : &spare;
	post(lane, ended, envelope);
	ended->bytes = envelope->bytes;
	if (!ended->channel && !ended->posting)
		return;
	if (ended == &spare)
		end_without_room(lane, ended);
	else
		lane->contacts->count++;
}

void sample_run_call_add_bytes(struct call_site *site, uint64_t bytes)
{
	if (site)
		add_to_total(&site->late_bytes, bytes);
}

void sample_run_call_found_nothing(void)
{
	if (own_lane)
		own_lane->polling.has_failed = true;
}

void sample_run_request_lost(void)
{
	process_lose(RAW_LOST_REQUESTS);
}
