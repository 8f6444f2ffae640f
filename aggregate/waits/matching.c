#include "aggregate/waits/matching.h"

#include "aggregate/waits/clocks.h"
#include "aggregate/waits/locks.h"
#include "aggregate/waits/progress.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
	// How far apart the times of one moment may be, on one host and on two that were aligned.
	SKEW_ON_HOST_NS = 10000,
	SKEW_BETWEEN_HOSTS_NS = 1000000,
	// An ID has one send and one receive, unless tags were reused past the sampler's limit.
	// It is also the most members of a collective whose progress is looked at.
	MOST_PARTIES_TRIED = 64,
};

struct matching {
	struct ledger *ledger;
	struct match **matches; // by thread, then as its parties
	unsigned highest_threshold;
	struct lock_matching locks;
};

static int by_post(const void *a, const void *b)
{
	const struct party *left = *(struct party *const *)a, *right = *(struct party *const *)b;
	return (left->posted > right->posted) - (left->posted < right->posted);
}

static struct match *match_of(const struct matching *matching, const struct party *party)
{
	const GArray *parties = book_at(matching->ledger, party->thread)->parties;
	return &matching->matches[party->thread][party - (const struct party *)parties->data];
}

static enum wait_kind kind_of(const struct ledger *ledger, const struct party *party)
{
	const struct book *book = book_at(ledger, party->thread);
	switch (party->role) {
	case RAW_SENDS:
		return WAIT_LATE_RECEIVER;
	case RAW_RECEIVES:
	case RAW_PROBES:
		return WAIT_LATE_SENDER;
	case RAW_IS_SPREAD_TO:
		return WAIT_LATE_BROADCAST;
	case RAW_GATHERS:
		return WAIT_EARLY_REDUCE;
	case RAW_SIGNALS:
	case RAW_AWAITS:
		return ledger_site_at(book, stratum_at(book, party->stratum)->site)->type.kind ==
				       CALL_EPOCH
			       ? WAIT_EPOCH
			       : WAIT_COLLECTIVE;
	default:
		return WAIT_COLLECTIVE;
	}
}

// A partner that came after our call had ended was not needed, as for a buffered send. One that had
// posted in time may still hold us up until it next calls MPI, which is when most messages move.
static void consider(struct match *match, const struct party *own, const struct party *other)
{
	if (!other || other == own)
		return;
	int64_t arrival =
		other->start <= own->end ? MAX(other->start, other->posted) : other->posted;
	match->overlaps |= other->posted <= own->end && other->end >= own->start;
	if (arrival > own->start && arrival <= own->end && arrival > match->arrival) {
		match->late = other;
		match->arrival = arrival;
	}
}

static int64_t last_arrival(const struct match *match, const struct party *own)
{
	return MAX(own->start, match->arrival);
}

// For a partner that has posted, and whose own call for this contact does not last to our end. The
// sender of a message that it has handed over is no longer needed.
static void consider_progress(const struct ledger *ledger, struct match *match,
			      const struct party *own, const struct party *other)
{
	int64_t from = last_arrival(match, own);
	if (other->start <= own->end)
		from = own->role == RAW_SENDS ? MAX(from, other->end) : own->end;
	if (other->posted > own->end || other->thread == own->thread ||
	    own->end - from < LONG_CALL_NS)
		return;
	struct progress progress = progress_of(book_at(ledger, other->thread), from, own->end);
	match->is_doubtful |= progress.was_outside && !progress.back;
	if (progress.back) {
		match->late = progress.back;
		match->arrival = progress.back->start;
	}
}

// No message arrives before it is sent. If one seems to, the two ends have counted differently.
static bool can_be_pair(const struct ledger *ledger, const struct party *send,
			const struct party *receive)
{
	bool on_one_host =
		book_at(ledger, send->thread)->host == book_at(ledger, receive->thread)->host;
	// Without a number, an earlier or later message of that tag has the same ID.
	if ((send->is_unnumbered || receive->is_unnumbered) && send->end < receive->posted)
		return false;
	return send->role == RAW_SIGNALS ||
	       send->posted <=
		       receive->end + (on_one_host ? SKEW_ON_HOST_NS : SKEW_BETWEEN_HOSTS_NS);
}

static void match_message(const struct matching *matching, struct party *const *group, guint count)
{
	for (guint i = 0; i < count; i++) {
		const struct party *own = group[i];
		struct match *match = match_of(matching, own);
		bool sends = raw_role_sends(own->role), has_other_end = false;
		for (guint j = i > MOST_PARTIES_TRIED ? i - MOST_PARTIES_TRIED : 0;
		     j < MIN(count, i + MOST_PARTIES_TRIED); j++) {
			const struct party *other = group[j];
			if (raw_role_sends(other->role) == sends || other->role == RAW_PROBES)
				continue;
			has_other_end = true;
			if (can_be_pair(matching->ledger, sends ? own : other,
					sends ? other : own)) {
				match->is_paired = true;
				consider(match, own, other);
				consider_progress(matching->ledger, match, own, other);
			}
		}
		match->is_unpaired =
			!match->is_paired &&
			(has_other_end || matching->ledger->is_whole || own->peer == RAW_OTHER_JOB);
	}
}

static const struct party *last_until(struct party *const *group, guint count, size_t field,
				      int64_t time)
{
	guint until = parties_until(group, count, field, time);
	return until ? group[until - 1] : NULL;
}

// A broadcast passes through other ranks, which are not known.
static void consider_forwarder(struct match *match, const struct party *own,
			       const struct party *last)
{
	int64_t from = last_arrival(match, own);
	if (last && ends_promptly(from, last->start, own->end))
		consider(match, own, last);
	else if (last && last->start - from >= LONG_CALL_NS)
		match->is_doubtful = true;
}

// The members of a nonblocking one arrive twice: when they post it, and when they wait for it.
static void match_collective(const struct matching *matching, struct party *const *group,
			     guint count)
{
	g_autofree struct party **by_start = g_new(struct party *, count);
	const struct party *root = NULL;
	for (guint i = 0; i < count; i++) {
		by_start[i] = group[i];
		if (group[i]->role == RAW_SPREADS)
			root = group[i];
	}
	qsort(by_start, count, sizeof(struct party *), parties_by_start);
	for (guint i = 0; i < count; i++) {
		const struct party *own = group[i];
		struct match *match = match_of(matching, own);
		bool is_whole = matching->ledger->is_whole;
		guint started =
			parties_until(by_start, count, offsetof(struct party, start), own->end);
		const struct party *last_started = started ? by_start[started - 1] : NULL;
		if (own->role == RAW_IS_SPREAD_TO) {
			consider(match, own, root);
			consider_forwarder(match, own, last_started);
		} else {
			consider(
				match, own,
				last_until(group, count, offsetof(struct party, posted), own->end));
			consider(match, own, last_started);
		}
		for (guint j = started; j < MIN(count, started + MOST_PARTIES_TRIED); j++)
			consider_progress(matching->ledger, match, own, by_start[j]);
		if (own->role == RAW_IS_SPREAD_TO) {
			match->is_paired = root;
			match->is_unpaired = !root && is_whole;
			continue;
		}
		match->overlaps |= count > 1;
		match->is_unpaired =
			own->is_unnumbered || book_at(matching->ledger, own->thread)->lacks_ranks;
		// The members' priorities differ by about one, so near a threshold some may be
		// missing.
		match->is_paired = !match->is_unpaired &&
				   (is_whole || own->priority > matching->highest_threshold);
	}
}

static void match_group(struct matching *matching, struct party **group, guint count)
{
	enum raw_role role = group[0]->role;
	if (raw_role_is_of_lock(role))
		lock_matching_set_window(&matching->locks, group, count);
	else if (role != RAW_UNPAIRED)
		qsort(group, count, sizeof(struct party *), by_post);
	for (guint i = 0; i < count; i++)
		*match_of(matching, group[i]) =
			raw_role_is_of_lock(role)
				? lock_match(&matching->locks, group[i])
				: (struct match){.kind = kind_of(matching->ledger, group[i]),
						 .is_unpaired = role == RAW_UNPAIRED};
	if (raw_role_is_of_pair(role))
		match_message(matching, group, count);
	else if (raw_role_is_collective(role))
		match_collective(matching, group, count);
}

// A call waits for the latest of its partners. In an exchange the late rank posts its receive and
// its send within moments of each other, and it is the data that we lack.
static struct instance instance_of(const struct ledger *ledger, const struct party *parties,
				   const struct match *matches, guint count)
{
	struct instance latest = {.own = parties}, sender = latest;
	guint paired = 0;
	bool is_unpaired = ledger->is_whole && count < parties->of_call, overlaps = false,
	     only_sends = true, is_doubtful = false;
	for (guint i = 0; i < count; i++) {
		struct instance own = {&parties[i], matches[i].late, matches[i].arrival,
				       .kind = matches[i].kind};
		paired += matches[i].is_paired;
		is_unpaired |= matches[i].is_unpaired;
		overlaps |= matches[i].overlaps;
		is_doubtful |= matches[i].is_doubtful;
		only_sends &= raw_role_sends(parties[i].role);
		if (!i || instance_wait(&own) > instance_wait(&latest))
			latest = own;
		if (own.kind == WAIT_LATE_SENDER && instance_wait(&own) > instance_wait(&sender))
			sender = own;
	}
	if (sender.late && instance_wait(&sender) >= instance_wait(&latest) / 2) {
		sender.arrival = latest.arrival;
		latest = sender;
	}
	bool has_all = paired >= parties->of_call;
	// A long receive whose messages were all there before it began has waited for something
	// else.
	is_unpaired |= has_all && !latest.late && !overlaps && !only_sends &&
		       parties->end - parties->start >= LONG_CALL_NS;
	is_unpaired |=
		is_doubtful && parties->end - MAX(parties->start, latest.arrival) >= LONG_CALL_NS;
	latest.pairing = is_unpaired             ? UNPAIRED
			 : has_all               ? PAIRED
			 : paired || latest.late ? PARTLY_LOGGED
						 : NOT_LOGGED;
	return latest;
}

static void add_instances(const struct ledger *ledger, struct book *book,
			  const struct match *matches)
{
	const struct party *parties = (const struct party *)book->parties->data;
	for (guint first = 0, end; first < book->parties->len; first = end) {
		for (end = first + 1;
		     end < book->parties->len && parties[end].end == parties[first].end;)
			end++;
		struct instance instance =
			instance_of(ledger, parties + first, matches + first, end - first);
		g_array_append_val(book->instances, instance);
	}
}

// Brings equal IDs together, and keeps the order among them. A sort that compared through the
// pointers would miss the cache at every step.
static void group_by_id(GPtrArray *parties)
{
	struct keyed {
		uint64_t id;
		struct party *party;
	};
	g_autofree struct keyed *from = g_new(struct keyed, parties->len + 1),
				*to = g_new(struct keyed, parties->len + 1);
	for (guint i = 0; i < parties->len; i++)
		from[i] =
			(struct keyed){((struct party *)parties->pdata[i])->id, parties->pdata[i]};
	for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
		guint starts[DIGITS + 1] = {0};
		for (guint i = 0; i < parties->len; i++)
			starts[(from[i].id >> shift) % DIGITS + 1]++;
		for (int digit = 1; digit < DIGITS; digit++)
			starts[digit] += starts[digit - 1];
		for (guint i = 0; i < parties->len; i++)
			to[starts[(from[i].id >> shift) % DIGITS]++] = from[i];
		struct keyed *sorted = to;
		to = from;
		from = sorted;
	}
	for (guint i = 0; i < parties->len; i++)
		parties->pdata[i] = from[i].party;
}

void match_parties(struct ledger *ledger)
{
	int threads = (int)ledger->books->len;
	g_autofree struct match **matches = g_new0(struct match *, threads + 1);
	struct matching matching = {ledger, .matches = matches};
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	for (int id = 0; id < threads; id++) {
		const struct book *book = book_at(ledger, id);
		if (!book->sites)
			continue;
		matches[id] = g_new0(struct match, book->parties->len + 1);
		matching.highest_threshold = MAX(matching.highest_threshold, book->threshold);
		for (guint i = 0; i < book->parties->len; i++)
			g_ptr_array_add(all, &g_array_index(book->parties, struct party, i));
	}
	group_by_id(all);
	clocks_align(ledger, all);
	ledger->is_whole = ledger->is_traced || !matching.highest_threshold;
	lock_matching_init(&matching.locks, ledger);
	for (guint first = 0, count; first < all->len; first += count) {
		count = parties_with_id(all, first);
		match_group(&matching, (struct party **)all->pdata + first, count);
	}
	lock_matching_deinit(&matching.locks);
	for (int id = 0; id < threads; id++) {
		if (matches[id])
			add_instances(ledger, book_at(ledger, id), matches[id]);
		g_free(matches[id]);
	}
}
