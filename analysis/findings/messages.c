// Time that goes into moving many small messages, as opposed to waiting for a late partner.
#include "analysis/findings/properties.h"

#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "base/numbers.h"
#include "profile/call_kinds.h"

enum {
	LAST_SMALL_CLASS = 11,  // under 2 KiB, where latency outweighs bandwidth on any network
	FEWEST_A_SECOND = 2000, // per thread: fewer cost too little at any usual latency
	LAST_QUICK_CLASS = 16,  // under 66 us
};

struct site_sums {
	double messages, small, small_bytes, quick_s;
};

static void add_bucket(struct site_sums *sums, const struct call_bucket *bucket)
{
	if (bucket->by == RAW_BY_DURATION && bucket->class <= LAST_QUICK_CLASS)
		sums->quick_s += bucket->amount / 1e9;
	if (bucket->by == RAW_BY_SIZE)
		sums->messages += bucket->count;
	if (bucket->by == RAW_BY_SIZE && bucket->class <= LAST_SMALL_CLASS) {
		sums->small += bucket->count;
		sums->small_bytes += bucket->amount;
	}
}

static struct site_sums *sum_sites(const struct profile *profile, struct site_sums *all)
{
	struct site_sums *sites = g_new0(struct site_sums, profile_count(profile, TABLE_ROWS) + 1);
	for_each (const struct call_bucket, bucket, profile->tables[TABLE_BUCKETS]) {
		add_bucket(&sites[bucket->site], bucket);
		add_bucket(all, bucket);
	}
	return sites;
}

// A profile cannot tell the few instructions between calls from the calls' own cost.
static const double ALWAYS_LATENCY_S = 2e-6;

// Receives and waits have no sizes, so the cost is that of all quick calls, less their waiting.
static double small_transfer_s(const struct profile *profile, const struct site_sums *sites,
			       const struct site_sums *all)
{
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_MPI);
	double seconds = 0;
	for_each_pointer (const struct row, row, rows) {
		const struct site_sums *site = &sites[row - row_at(profile, 0)];
		double small_part = site->messages > 0 ? site->small / site->messages
						       : all->small / all->messages;
		seconds += small_part * CLAMP(row->time.self - row->wait_s, 0, site->quick_s);
	}
	return seconds;
}

static bool has_many_small(const struct analysis *analysis, const struct site_sums *all)
{
	return all->small > 0 && all->small >= all->messages / 2 &&
	       all->small >= FEWEST_A_SECOND * analysis->overview->all_s;
}

static double latency_limit_s(double transfer_s, double messages)
{
	// A round trip with its overheads is a few transfers, and no fast network takes longer.
	const double transfers = 4, longest_s = 20e-6;
	return CLAMP(transfers * transfer_s / messages, ALWAYS_LATENCY_S, longest_s);
}

double longest_latency_s(const struct analysis *analysis)
{
	struct site_sums all = {0};
	g_autofree struct site_sums *sites = sum_sites(analysis->profile, &all);
	return has_many_small(analysis, &all)
		       ? latency_limit_s(small_transfer_s(analysis->profile, sites, &all),
					 all.small)
		       : 0;
}

bool wait_is_polling(const struct profile *profile, const struct wait_row *wait)
{
	const char *call = function_in(profile, wait->context)->name;
	return wait->between_polls_s > 0 || call_type_of(call).kind == CALL_POLL;
}

bool cause_is_own_code(const struct profile *profile, const struct cause *cause)
{
	return cause->frame != NONE &&
	       function_at(profile, frame_at(profile, cause->frame)->function)->kind ==
		       FUNCTION_CODE;
}

// The partner is late only by the time that our own last message took to reach it.
bool wait_is_latency(const struct profile *profile, const struct wait_row *wait, double longest_s)
{
	double per_call_s = wait->seconds / MAX(wait->calls, 1);
	return !wait_is_polling(profile, wait) && wait->cause.activity != RAW_WITHOUT_CPU &&
	       per_call_s < (cause_is_own_code(profile, &wait->cause)
				     ? MIN(longest_s, ALWAYS_LATENCY_S)
				     : longest_s);
}

void find_small_messages(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	struct site_sums all = {0};
	g_autofree struct site_sums *sites = sum_sites(profile, &all);
	if (!has_many_small(analysis, &all))
		return;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_MPI);
	const struct row *busiest = NULL;
	double seconds = small_transfer_s(profile, sites, &all),
	       longest_s = latency_limit_s(seconds, all.small);
	for_each_pointer (const struct row, row, rows) {
		const struct site_sums *site = &sites[row - row_at(profile, 0)];
		if (!busiest || site->small > sites[busiest - row_at(profile, 0)].small)
			busiest = row;
	}
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS])
		if (wait_is_latency(profile, wait, longest_s))
			seconds += wait->seconds;
	if (!busiest || !analysis_is_worth(analysis, seconds))
		return;
	const struct site_sums *site = &sites[busiest - row_at(profile, 0)];
	g_autofree char *count = text_count(all.small),
			*size = text_bytes(all.small_bytes / all.small),
			*call = call_in_words(profile, busiest->context, 2);
	const double all_but_few = 0.95;
	struct finding *finding = analysis_add(analysis, seconds, 0.8);
	finding->what = g_strdup_printf("%s messages of %s on average, %s from %s.", count, size,
					site->small > all_but_few * all.small   ? "all"
					: blame_is_most(site->small, all.small) ? "most"
										: "many",
					call);
	finding_set_place(finding, busiest->key.function, busiest->key.file, busiest->key.line,
			  busiest->context);
}
