#include "aggregate/waits/matching.h"

#include "aggregate/waits/clocks.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS
};

// What one party learns from the others of its contact.
struct match {
	const struct party *late;
	int64_t arrival;
	double known;
};

struct matching {
	struct ledger *ledger;
	struct match **matches; // by thread, then as its parties
	unsigned highest_threshold;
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

// A partner that came after our call had ended was not needed, as for a buffered send. One that had
// posted in time may still hold us up until it next calls MPI, which is when most messages move.
static void consider(struct match *match, const struct party *own, const struct party *other)
{
	int64_t arrival = other->start <= own->end ? other->start : other->posted;
	if (arrival > own->start && arrival <= own->end && arrival > match->arrival) {
		match->late = other;
		match->arrival = arrival;
	}
}

static void match_message(const struct matching *matching, struct party *const *group, guint count)
{
	enum {
		MOST = 64 // a script may run many jobs in turn, and each has the same IDs
	};
	for (guint i = 0; i < count; i++)
		for (guint j = i > MOST ? i - MOST : 0; j < MIN(count, i + MOST); j++) {
			enum raw_role wanted =
				group[i]->role == RAW_SENDS ? RAW_RECEIVES : RAW_SENDS;
			if (group[j]->role != wanted)
				continue;
			match_of(matching, group[i])->known = 1;
			consider(match_of(matching, group[i]), group[i], group[j]);
		}
}

// Of parties in the order of their posts.
static const struct party *last_posted_by(struct party *const *group, guint count, int64_t time)
{
	guint low = 0, high = count;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (group[middle]->posted <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? group[low - 1] : NULL;
}

static void match_collective(const struct matching *matching, struct party *const *group,
			     guint count)
{
	const double partly = 0.25;
	g_autofree struct party **roots = g_new(struct party *, count);
	guint root_count = 0;
	for (guint i = 0; i < count; i++)
		if (group[i]->role == RAW_SPREADS)
			roots[root_count++] = group[i];
	for (guint i = 0; i < count; i++) {
		const struct party *own = group[i];
		struct match *match = match_of(matching, own);
		bool needs_root = own->role == RAW_IS_SPREAD_TO;
		const struct party *last = needs_root ? last_posted_by(roots, root_count, own->end)
						      : last_posted_by(group, count, own->end);
		if (last && last != own)
			consider(match, own, last);
		// The members' priorities differ by about one, so near a threshold some may be
		// missing.
		bool has_all =
			matching->ledger->is_traced || own->priority > matching->highest_threshold;
		match->known = needs_root ? root_count > 0 : has_all ? 1 : count > 1 ? partly : 0;
	}
}

static enum wait_kind kind_of(enum raw_role role)
{
	static const enum wait_kind kinds[RAW_ROLES] = {
		[RAW_SENDS] = WAIT_LATE_RECEIVER,  [RAW_RECEIVES] = WAIT_LATE_SENDER,
		[RAW_PROBES] = WAIT_LATE_SENDER,   [RAW_MEETS] = WAIT_COLLECTIVE,
		[RAW_SPREADS] = WAIT_COLLECTIVE,   [RAW_IS_SPREAD_TO] = WAIT_LATE_BROADCAST,
		[RAW_GATHERS] = WAIT_EARLY_REDUCE, [RAW_IS_GATHERED_FROM] = WAIT_COLLECTIVE};
	return kinds[role];
}

// A call waits for the latest of its partners. In an exchange the late rank posts its receive and
// its send within moments of each other, and it is the data that we lack.
static struct instance instance_of(const struct party *parties, const struct match *matches,
				   guint count)
{
	struct instance latest = {.own = parties}, sender = latest;
	double known = 0;
	for (guint i = 0; i < count; i++) {
		struct instance own = {&parties[i], matches[i].late, matches[i].arrival, 0,
				       kind_of(parties[i].role)};
		known += matches[i].known;
		if (!i || instance_wait(&own) > instance_wait(&latest))
			latest = own;
		if (own.kind == WAIT_LATE_SENDER && instance_wait(&own) > instance_wait(&sender))
			sender = own;
	}
	if (sender.late && instance_wait(&sender) >= instance_wait(&latest) / 2) {
		sender.arrival = latest.arrival;
		latest = sender;
	}
	latest.known = MIN(known / parties->of_call, 1);
	return latest;
}

static void add_instances(struct book *book, const struct match *matches)
{
	const struct party *parties = (const struct party *)book->parties->data;
	for (guint first = 0, end; first < book->parties->len; first = end) {
		for (end = first + 1;
		     end < book->parties->len && parties[end].end == parties[first].end;)
			end++;
		struct instance instance =
			instance_of(parties + first, matches + first, end - first);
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
	struct matching matching = {ledger, matches, 0};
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
	for (guint first = 0, count; first < all->len; first += count) {
		struct party **group = (struct party **)all->pdata + first;
		count = parties_with_id(all, first);
		qsort(group, count, sizeof(struct party *), by_post);
		(group[0]->role < RAW_MEETS ? match_message : match_collective)(&matching, group,
										count);
	}
	for (int id = 0; id < threads; id++) {
		if (matches[id])
			add_instances(book_at(ledger, id), matches[id]);
		g_free(matches[id]);
	}
}
