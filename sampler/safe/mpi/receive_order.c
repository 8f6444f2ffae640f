#include "sampler/safe/mpi/receive_order.h"

#include <limits.h>

enum {
	// 3 MB. With more at once, no receive is paired until all of them have ended.
	MOST_POSTINGS = 1 << 14,
	BUCKET_BITS = 10,
	MOST_UNTRACED = 16,
};

enum posting_state {
	OPEN,    // a wildcard that has not completed
	HELD_UP, // by an earlier wildcard
	NUMBERED,
};

// In the order of posting.
struct queue {
	struct posting *first, *last;
};

struct posting {
	struct queue *queue; // of open wildcards, or of those that one wildcard holds up
	struct posting *next, *previous;
	struct queue held_up;
	uint64_t order;
	struct envelope envelope;
	struct comm_event event;
	enum posting_state state;
	bool is_abandoned; // no communication event points here
};

bool receive_order_is_needed;
uint32_t receive_order_late_numberings;
static struct queue wildcards[1 << BUCKET_BITS]; // by a hash of their envelopes
// Wildcards whose message will never be known. The last may have been widened to fit further ones,
// up to any communicator, which is 0.
static struct envelope untraced[MOST_UNTRACED];
static unsigned untraced_count;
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

// Makes them neighbours. NULL stands for an end of the queue.
static void join(struct queue *queue, struct posting *earlier, struct posting *later)
{
	if (earlier)
		earlier->next = later;
	else
		queue->first = later;
	if (later)
		later->previous = earlier;
	else
		queue->last = earlier;
}

static void dequeue(struct posting *posting)
{
	join(posting->queue, posting->previous, posting->next);
}

// Requests mostly complete in the order of posting or in its reverse.
static void enqueue(struct queue *queue, struct posting *posting)
{
	struct posting *before =
		queue->first && queue->first->order < posting->order ? queue->last : NULL;
	while (before && before->order > posting->order)
		before = before->previous;
	posting->queue = queue;
	join(queue, posting, before ? before->next : queue->first);
	join(queue, before, posting);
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
	return (!wildcard->communicator || wildcard->communicator == message->communicator) &&
	       (wildcard->peer == ANY_PEER || wildcard->peer == message->peer) &&
	       (wildcard->tag == ANY_TAG || wildcard->tag == message->tag);
}

static struct queue *wildcards_like(uint64_t communicator, int peer, int tag)
{
	uint64_t key = communicator + ((uint64_t)(uint32_t)peer << 32 | (uint32_t)tag);
	return &wildcards[raw_mix(key) >> (64 - BUCKET_BITS)];
}

// An open wildcard that was posted before `order` and fits the message, or NULL. A new receive
// takes the latest, as wildcards mostly complete in order; any other takes the earliest.
static struct posting *find_holder(const struct envelope *message, uint64_t order)
{
	const struct queue *queues[] = {
		wildcards_like(message->communicator, ANY_PEER, message->tag),
		wildcards_like(message->communicator, message->peer, ANY_TAG),
		wildcards_like(message->communicator, ANY_PEER, ANY_TAG)};
	bool is_new = order > posted_so_far;
	for (size_t i = 0; i < LENGTH(queues); i++)
		for (struct posting *wildcard = is_new ? queues[i]->last : queues[i]->first;
		     wildcard && wildcard->order < order;
		     wildcard = is_new ? wildcard->previous : wildcard->next)
			if (fits(&wildcard->envelope, message))
				return wildcard;
	return NULL;
}

static bool is_untraced(const struct envelope *envelope)
{
	for (unsigned i = 0; i < untraced_count; i++)
		if (fits(&untraced[i], envelope))
			return true;
	return false;
}

static void leave_untraced(const struct envelope *wildcard)
{
	if (is_untraced(wildcard))
		return;
	if (untraced_count < MOST_UNTRACED) {
		untraced[untraced_count++] = *wildcard;
		return;
	}
	struct envelope *last = &untraced[MOST_UNTRACED - 1];
	last->peer = ANY_PEER;
	last->tag = ANY_TAG;
	if (last->communicator != wildcard->communicator)
		last->communicator = 0;
}

static void number(struct comm_event *event, const struct envelope *envelope, uint64_t posted)
{
	channel_number(event, envelope, posted);
	if (is_overrun || is_untraced(envelope))
		channel_unpair(event);
}

// For a posting that is in no queue.
static void number_or_hold(struct posting *posting)
{
	struct posting *holder = find_holder(&posting->envelope, posting->order);
	posting->state = holder ? HELD_UP : NUMBERED;
	if (holder) {
		enqueue(&holder->held_up, posting);
		return;
	}
	number(&posting->event, &posting->envelope, posting->event.posted);
	if (posting->is_abandoned)
		posting_destroy(posting);
}

// Takes the postings that the wildcard held up, once it is out of its queue.
static void close_wildcard(struct posting *first_held_up)
{
	for (struct posting *posting = first_held_up, *next; posting; posting = next) {
		next = posting->next;
		number_or_hold(posting);
	}
	if (first_held_up)
		STORE(receive_order_late_numberings, receive_order_late_numberings + 1);
	if (!--open_wildcards)
		is_overrun = false;
	STORE(receive_order_is_needed, open_wildcards || untraced_count);
}

static void post(struct comm_event *event, const struct envelope *envelope, uint64_t posted)
{
	bool is_wildcard = envelope_is_wildcard(envelope);
	struct posting *holder =
		is_wildcard || is_overrun ? NULL : find_holder(envelope, posted_so_far + 1);
	struct posting *posting = is_wildcard || holder ? posting_create() : NULL;
	is_overrun |= (is_wildcard || holder) && !posting;
	if (!posting && !is_wildcard) {
		number(event, envelope, posted);
		return;
	}
	*event = (struct comm_event){.posted = posted, .role = envelope->role};
	if (posting) {
		*posting = (struct posting){.order = ++posted_so_far,
					    .envelope = *envelope,
					    .event = *event,
					    .state = holder ? HELD_UP : OPEN};
		enqueue(holder ? &holder->held_up
			       : wildcards_like(envelope->communicator, envelope->peer,
						envelope->tag),
			posting);
	}
	event->posting = posting ? posting : &no_room;
	open_wildcards += is_wildcard;
	STORE(receive_order_is_needed, true);
}

void receive_order_post(struct comm_event *event, const struct envelope *envelope, uint64_t posted)
{
	take_lock();
	post(event, envelope, posted);
	sys_unlock(&lock);
}

static void match(struct comm_event *event, const struct envelope *message)
{
	struct posting *wildcard = event->posting, *first_held_up = wildcard->held_up.first;
	if (wildcard == &no_room) {
		if (message)
			channel_number(event, message, event->posted);
		else
			leave_untraced(&(struct envelope){.peer = ANY_PEER, .tag = ANY_TAG});
		channel_unpair(event);
	} else if (message) {
		dequeue(wildcard);
		wildcard->envelope = *message;
		wildcard->held_up = (struct queue){0};
		number_or_hold(wildcard);
	} else {
		dequeue(wildcard);
		leave_untraced(&wildcard->envelope);
		posting_destroy(wildcard);
		channel_unpair(event);
	}
	close_wildcard(first_held_up);
}

void receive_order_match(struct comm_event *event, const struct envelope *message)
{
	take_lock();
	match(event, message);
	sys_unlock(&lock);
}

static bool take(struct comm_event *event)
{
	struct posting *posting = event->posting;
	if (posting->state != NUMBERED)
		return false;
	posting->event.bytes = event->bytes;
	*event = posting->event;
	posting_destroy(posting);
	return true;
}

bool receive_order_take(struct comm_event *event)
{
	take_lock();
	bool is_taken = take(event);
	sys_unlock(&lock);
	return is_taken;
}

void receive_order_abandon(struct comm_event *event)
{
	take_lock();
	if (event->posting->state == OPEN) {
		match(event, NULL);
	} else if (!take(event)) {
		event->posting->is_abandoned = true;
		channel_unpair(event);
	}
	sys_unlock(&lock);
}

void receive_order_withdraw(struct comm_event *event)
{
	take_lock();
	struct posting *posting = event->posting;
	if (take(event)) {
		channel_withdraw(event);
	} else {
		struct posting *first_held_up = posting->held_up.first;
		bool is_open = posting->state == OPEN;
		if (posting != &no_room) {
			dequeue(posting);
			posting_destroy(posting);
		}
		if (is_open)
			close_wildcard(first_held_up);
	}
	sys_unlock(&lock);
}
