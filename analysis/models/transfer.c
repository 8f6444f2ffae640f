// Each site's calls are priced on both machines, and its measured time moves by the difference.
#include "analysis/models/transfer.h"

#include "profile/call_kinds.h"

#include <math.h>

enum side {
	HERE,
	THERE,
	SIDES
};

struct site {
	enum call_kind kind; // what it is priced as
	bool is_posted;
	double completed; // calls, but for polls that found nothing
	double price_s[SIDES];
};

struct pricing {
	const struct profile *profile;
	const struct move *move;
	enum pattern pairs;   // what a message is taken to cost
	struct site *sites;   // by row
	double pool_s[SIDES]; // the cost that falls in whichever calls complete the messages
};

static struct site site_of(const char *call)
{
	struct call_type type = call_type_of(call);
	struct site site = {type.kind, .is_posted = type.form == CALL_POSTS};
	if ((type.kind == CALL_RECEIVE && type.form != CALL_BLOCKS) ||
	    (type.kind == CALL_SEND && type.form == CALL_PREPARES))
		site.kind = CALL_LOCAL;
	else if (type.kind == CALL_EXCHANGE && site.is_posted)
		site.kind = CALL_SEND;
	return site;
}

static const struct machine *machine_on(const struct pricing *pricing, enum side side)
{
	return side == HERE ? pricing->move->here : pricing->move->there;
}

// Prices compare only if they are of the same thing, and a file that was typed in may lack some.
static bool has_both(const struct pricing *pricing, enum pattern pattern)
{
	return machine_message_seconds(pricing->move->here, pattern, 0) &&
	       machine_message_seconds(pricing->move->there, pattern, 0);
}

static double tree_steps(double ranks)
{
	return ceil(log2(MAX(ranks, 2)));
}

static double price(const struct pricing *pricing, enum side side, enum call_kind kind,
		    double bytes)
{
	const struct machine *machine = machine_on(pricing, side);
	double ranks = run_of(pricing->profile)->ranks, steps = tree_steps(ranks),
	       measured_steps = tree_steps(machine->ranks);
	if ((kind == CALL_BARRIER || kind == CALL_FENCE) && pricing->move->here->barrier_us &&
	    pricing->move->there->barrier_us)
		return machine->barrier_us / 1e6 * steps / measured_steps;
	switch (kind) {
	case CALL_BARRIER:
	case CALL_FENCE:
	case CALL_CREATE:
	case CALL_ALLREDUCE:
		return steps *
		       (has_both(pricing, PATTERN_ALLREDUCE)
				? machine_message_seconds(machine, PATTERN_ALLREDUCE, bytes) /
					  measured_steps
				: machine_message_seconds(machine, pricing->pairs, bytes));
	case CALL_ONE_TO_ALL:
	case CALL_ALL_TO_ONE:
		return steps * machine_message_seconds(machine, PATTERN_ONE_WAY, bytes);
	case CALL_ALLGATHER:
		return steps * machine_message_seconds(machine, pricing->pairs,
						       bytes * (ranks - 1) / steps);
	case CALL_ALLTOALL:
		return (ranks - 1) *
		       machine_message_seconds(machine, pricing->pairs, bytes / ranks);
	default:
		return machine_message_seconds(machine, pricing->pairs, bytes);
	}
}

static void charge(struct pricing *pricing, struct site *site, double count, double bytes)
{
	for (enum side side = 0; side < SIDES; side++) {
		double whole = price(pricing, side, site->kind, bytes);
		// A nonblocking collective is paid for in the call that completes it.
		double own = site->is_posted && site->kind >= CALL_CREATE ? 0 : whole;
		if (site->kind == CALL_SEND)
			own = has_both(pricing, PATTERN_SEND)
				      ? fmin(whole,
					     machine_message_seconds(machine_on(pricing, side),
								     PATTERN_SEND, bytes))
				      : 0;
		site->price_s[side] += count * own;
		pricing->pool_s[side] += count * (whole - own);
	}
}

// The calls with a histogram of sizes, which is priced.
static bool has_sizes(enum call_kind kind)
{
	return kind == CALL_SEND || kind == CALL_EXCHANGE || kind > CALL_BARRIER;
}

static bool is_priced_by_calls(enum call_kind kind)
{
	return kind == CALL_ACCESS || kind == CALL_FENCE || kind == CALL_CREATE ||
	       kind == CALL_BARRIER;
}

static bool receives(const struct site *site)
{
	return site->kind == CALL_RECEIVE || site->kind == CALL_POLL;
}

static bool completes(const struct site *site)
{
	return receives(site) || (site->kind == CALL_SEND && !site->is_posted);
}

// Receives and waits have no sizes, so their measured times say which of them bear the cost.
static void share_pool(struct pricing *pricing, const struct transfer *transfers, int rows)
{
	double all_s = 0;
	for (int id = 0; id < rows; id++)
		if (completes(&pricing->sites[id]))
			all_s += transfers[id].here_s;
	for (int id = 0; id < rows && all_s > 0; id++)
		for (enum side side = 0; side < SIDES && completes(&pricing->sites[id]); side++)
			pricing->sites[id].price_s[side] +=
				pricing->pool_s[side] * transfers[id].here_s / all_s;
}

static struct site *price_sites(const struct profile *profile, const struct move *move,
				const struct transfer *transfers, enum pattern pairs)
{
	int rows = profile_count(profile, TABLE_ROWS);
	struct pricing pricing = {profile, move, pairs, g_new0(struct site, rows + 1), {0}};
	pricing.pairs = has_both(&pricing, pairs) ? pairs : PATTERN_ONE_WAY;
	for (int id = 0; id < rows; id++) {
		const struct row *row = row_at(profile, id);
		struct site *site = &pricing.sites[id];
		if (row->key.view != VIEW_MPI)
			continue;
		*site = site_of(function_at(profile, row->key.function)->name);
		if (is_priced_by_calls(site->kind) && row->calls > 0)
			charge(&pricing, site, row->calls, row->bytes / row->calls);
	}
	for_each (const struct call_bucket, bucket, profile->tables[TABLE_BUCKETS]) {
		struct site *site = &pricing.sites[bucket->site];
		if (bucket->by == RAW_BY_DURATION)
			site->completed += bucket->count;
		else if (has_sizes(site->kind) && bucket->count > 0)
			charge(&pricing, site, bucket->count, bucket->amount / bucket->count);
	}
	share_pool(&pricing, transfers, rows);
	return pricing.sites;
}

static double in_proportion(const struct site *site, double here_s)
{
	return here_s * site->price_s[THERE] / site->price_s[HERE];
}

// Time beyond the price is taken as the rank's own work: packing, matching, cache misses.
static double by_difference(const struct site *site, double here_s, const struct move *move)
{
	double beyond_s = here_s - site->price_s[HERE];
	if (beyond_s >= 0)
		return site->price_s[THERE] + beyond_s * move_clock_ratio(move);
	// What was hidden behind other work can hide as much there, and no more.
	return fmax(site->price_s[THERE] + beyond_s, in_proportion(site, here_s));
}

// A program that polls until a message comes polls less often where that is slower; one that polls
// between pieces of work does not. The profile does not say which it is.
static struct estimate slower_polls(const struct move *move, double polls)
{
	if (polls <= 0 || !move->here->poll_us || !move->there->poll_us)
		return estimate_of(0);
	double more_s =
		polls *
		fmax(move->there->poll_us - move->here->poll_us * move_clock_ratio(move), 0) / 1e6;
	return (struct estimate){more_s / 2, 0, more_s};
}

static struct estimate site_estimate(const struct site *site, const struct site *one_way,
				     double here_s, const struct move *move)
{
	if (site->price_s[HERE] <= 0)
		return estimate_of(here_s * move_clock_ratio(move));
	struct estimate estimate = estimate_of(by_difference(site, here_s, move));
	estimate_allow(&estimate, in_proportion(site, here_s));
	if (one_way->price_s[HERE] > 0)
		estimate_allow(&estimate, by_difference(one_way, here_s, move));
	return estimate;
}

struct transfer *transfers_estimate(const struct profile *profile, const struct move *move)
{
	int rows = profile_count(profile, TABLE_ROWS);
	struct transfer *transfers = g_new0(struct transfer, rows + 1);
	for (int id = 0; id < rows; id++) {
		const struct row *row = row_at(profile, id);
		transfers[id].here_s = fmax(row->time.self - row->wait_s, 0);
		transfers[id].there = estimate_of(transfers[id].here_s);
	}
	if (!move->here->size_count || !move->there->size_count || run_of(profile)->ranks < 2)
		return transfers;
	g_autofree struct site *sites = price_sites(profile, move, transfers, PATTERN_EXCHANGE),
			       *one_way = price_sites(profile, move, transfers, PATTERN_ONE_WAY);
	for (int id = 0; id < rows; id++) {
		struct transfer *transfer = &transfers[id];
		transfer->is_modelled = sites[id].kind == CALL_LOCAL || receives(&sites[id]) ||
					has_sizes(sites[id].kind) ||
					is_priced_by_calls(sites[id].kind);
		if (transfer->is_modelled)
			transfer->there =
				site_estimate(&sites[id], &one_way[id], transfer->here_s, move);
		if (receives(&sites[id]))
			estimate_add(&transfer->there,
				     slower_polls(move,
						  row_at(profile, id)->calls - sites[id].completed),
				     1);
	}
	return transfers;
}
