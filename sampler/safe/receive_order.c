#include "sampler/safe/receive_order.h"

#include <limits.h>

enum {
	// 3 MB. With more at once, no receive is paired until all of them have ended.
	MOST_POSTINGS = 1 << 14,
};

enum posting_state {
	OPEN,     // a wildcard that has not completed
	UNTRACED, // a wildcard whose message will never be known
	HELD_UP,  // by an earlier wildcard
	NUMBERED,
};

struct posting {
	struct posting *next, *previous;
	uint64_t order;
	struct envelope envelope;
	struct contact contact;
	enum posting_state state;
	bool holds_up;     // some later posting
	bool is_abandoned; // no contact points here
};

bool receive_order_is_needed;
uint32_t receive_order_settled;
// Rings in the order of posting: the first two states, and the third.
static struct posting wildcards = {.next = &wildcards, .previous = &wildcards},
		      held_up = {.next = &held_up, .previous = &held_up};
static struct pool postings;
static struct posting *unused;
static uint64_t posted_so_far;
static uint32_t lock, open_wildcards;
// A wildcard that found no room points here. Its message is counted when it completes.
static struct posting no_room;
static bool is_overrun;

static void take_lock(void)
{
	while (calls_overlap && !sys_lock(&lock, UINT_MAX))
		continue;
}

static void unlink_posting(struct posting *posting)
{
	posting->previous->next = posting->next;
	posting->next->previous = posting->previous;
}

// Requests mostly complete in the order of posting or in its reverse.
static void link_in_order(struct posting *ring, struct posting *posting)
{
	struct posting *before = ring->next->order > posting->order ? ring : ring->previous;
	while (before != ring && before->order > posting->order)
		before = before->previous;
	posting->previous = before;
	posting->next = before->next;
	before->next = before->next->previous = posting;
}

static struct posting *posting_create(void)
{
	struct posting *posting = unused;
	if (posting)
		unused = posting->next;
	else if (postings.count < MOST_POSTINGS &&
		 (posting = pool_prepare(&postings, sizeof *posting)))
		pool_publish(&postings);
	return posting;
}

static void posting_destroy(struct posting *posting)
{
	posting->next = unused;
	unused = posting;
}

static bool fits(const struct envelope *wildcard, const struct envelope *message)
{
	return wildcard->communicator == message->communicator &&
	       (wildcard->peer == ANY_PEER || wildcard->peer == message->peer) &&
	       (wildcard->tag == ANY_TAG || wildcard->tag == message->tag);
}

// The first wildcard in that state which was posted before `order` and fits the envelope.
static struct posting *first_fitting(const struct envelope *envelope, uint64_t order,
				     enum posting_state state)
{
	for (struct posting *wildcard = wildcards.next;
	     wildcard != &wildcards && wildcard->order < order; wildcard = wildcard->next)
		if (wildcard->state == state && fits(&wildcard->envelope, envelope))
			return wildcard;
	return NULL;
}

static bool is_held_up(const struct envelope *envelope, uint64_t order)
{
	struct posting *wildcard = first_fitting(envelope, order, OPEN);
	if (wildcard)
		wildcard->holds_up = true;
	return wildcard;
}

static void number(struct contact *contact, const struct envelope *envelope, uint64_t posted,
		   uint64_t order)
{
	channel_number(contact, envelope, posted);
	if (is_overrun || first_fitting(envelope, order, UNTRACED))
		channel_unpair(contact);
}

static void number_if_free(struct posting *posting)
{
	if (is_held_up(&posting->envelope, posting->order))
		return;
	unlink_posting(posting);
	number(&posting->contact, &posting->envelope, posting->contact.posted, posting->order);
	posting->state = NUMBERED;
	if (posting->is_abandoned)
		posting_destroy(posting);
}

static void number_those_freed(void)
{
	for (struct posting *posting = held_up.next, *next; posting != &held_up; posting = next) {
		next = posting->next;
		number_if_free(posting);
	}
	STORE(receive_order_settled, receive_order_settled + 1);
}

static void close_wildcard(void)
{
	if (!--open_wildcards)
		is_overrun = false;
	STORE(receive_order_is_needed, open_wildcards || wildcards.next != &wildcards);
}

static void post(struct contact *contact, const struct envelope *envelope, uint64_t posted)
{
	uint64_t order = ++posted_so_far;
	bool must_wait =
		envelope_is_wildcard(envelope) || (!is_overrun && is_held_up(envelope, order));
	struct posting *posting = must_wait ? posting_create() : NULL;
	is_overrun |= must_wait && !posting;
	if (!posting && !envelope_is_wildcard(envelope)) {
		number(contact, envelope, posted, order);
		return;
	}
	*contact = (struct contact){.posted = posted, .role = envelope->role};
	if (posting) {
		*posting =
			(struct posting){.order = order,
					 .envelope = *envelope,
					 .contact = *contact,
					 .state = envelope_is_wildcard(envelope) ? OPEN : HELD_UP};
		link_in_order(envelope_is_wildcard(envelope) ? &wildcards : &held_up, posting);
	}
	contact->posting = posting ? posting : &no_room;
	open_wildcards += envelope_is_wildcard(envelope);
	STORE(receive_order_is_needed, true);
}

void receive_order_post(struct contact *contact, const struct envelope *envelope, uint64_t posted)
{
	take_lock();
	post(contact, envelope, posted);
	sys_unlock(&lock);
}

// Such a wildcard stays for good, unless an earlier one fits all that it does.
static void leave_untraced(struct posting *wildcard)
{
	wildcard->state = UNTRACED;
	if (!first_fitting(&wildcard->envelope, wildcard->order, UNTRACED))
		return;
	unlink_posting(wildcard);
	posting_destroy(wildcard);
}

static void match(struct contact *contact, const struct envelope *message)
{
	struct posting *wildcard = contact->posting;
	bool holds_up = wildcard->holds_up;
	if (wildcard == &no_room) {
		if (message)
			channel_number(contact, message, contact->posted);
		channel_unpair(contact);
	} else if (!message) {
		leave_untraced(wildcard);
		channel_unpair(contact);
	} else {
		unlink_posting(wildcard);
		wildcard->envelope = *message;
		wildcard->state = HELD_UP;
		link_in_order(&held_up, wildcard);
		if (!holds_up)
			number_if_free(wildcard);
	}
	if (holds_up)
		number_those_freed();
	close_wildcard();
}

void receive_order_match(struct contact *contact, const struct envelope *message)
{
	take_lock();
	match(contact, message);
	sys_unlock(&lock);
}

static bool take(struct contact *contact)
{
	struct posting *posting = contact->posting;
	if (posting->state != NUMBERED)
		return false;
	posting->contact.bytes = contact->bytes;
	*contact = posting->contact;
	posting_destroy(posting);
	return true;
}

bool receive_order_take(struct contact *contact)
{
	take_lock();
	bool is_taken = take(contact);
	sys_unlock(&lock);
	return is_taken;
}

void receive_order_abandon(struct contact *contact)
{
	take_lock();
	if (contact->posting->state == OPEN) {
		match(contact, NULL);
	} else if (!take(contact)) {
		contact->posting->is_abandoned = true;
		channel_unpair(contact);
	}
	sys_unlock(&lock);
}

void receive_order_withdraw(struct contact *contact)
{
	take_lock();
	struct posting *posting = contact->posting;
	if (take(contact)) {
		channel_withdraw(contact);
	} else {
		bool is_open = posting->state == OPEN, holds_up = is_open && posting->holds_up;
		if (posting != &no_room) {
			unlink_posting(posting);
			posting_destroy(posting);
		}
		if (holds_up)
			number_those_freed();
		if (is_open)
			close_wildcard();
	}
	sys_unlock(&lock);
}
