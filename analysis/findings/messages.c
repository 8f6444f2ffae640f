// Time that goes into moving many small messages, as opposed to waiting for a late partner.
#include "analysis/findings/properties.h"

#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "base/numbers.h"
#include "base/shares.h"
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

// A profile cannot tell the few instructions between calls from the calls' own cost.
static const double ALWAYS_LATENCY_S = 2e-6;

// All zeros unless there are many.
struct small_messages {
	double count, bytes, transfer_s;
	double latency_s; // the longest wait that can be mere latency
	const struct row *busiest;
	double busiest_count;
};

// One-sided calls have no histogram of sizes, so a site's mean stands for all its calls.
static void add_accesses(struct site_sums *sums, const struct row *row)
{
	sums->messages += row->calls;
	if (row->bytes < row->calls * (1 << LAST_SMALL_CLASS)) {
		sums->small += row->calls;
		sums->small_bytes += row->bytes;
	}
}

static enum call_kind kind_of(const struct profile *profile, const struct row *row)
{
	return call_type_of(function_at(profile, row->key.function)->name).kind;
}

static bool is_one_sided(enum call_kind kind)
{
	return kind == CALL_ACCESS || kind == CALL_EPOCH || kind == CALL_FENCE;
}

static bool moves_messages(enum call_kind kind)
{
	return (kind >= CALL_SEND && kind <= CALL_FENCE) || kind >= CALL_BARRIER;
}

static struct small_messages measure(const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autofree struct site_sums *sites =
		g_new0(struct site_sums, profile_count(profile, TABLE_ROWS) + 1);
	for_each (const struct call_bucket, bucket, profile->tables[TABLE_BUCKETS])
		add_bucket(&sites[bucket->site], bucket);
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_MPI);
	struct site_sums by_side[2] = {{0}}; // by is_one_sided
	struct small_messages small = {0};
	for_each_pointer (const struct row, row, rows) {
		struct site_sums *site = &sites[row - row_at(profile, 0)];
		enum call_kind kind = kind_of(profile, row);
		if (kind == CALL_ACCESS)
			add_accesses(site, row);
		if (function_at(profile, row->key.function)->kind != FUNCTION_MPI)
			*site = (struct site_sums){0};
		by_side[is_one_sided(kind)].messages += site->messages;
		by_side[is_one_sided(kind)].small += site->small;
		small.count += site->small;
		small.bytes += site->small_bytes;
	}
	if (small.count <= 0 || small.count < (by_side[0].messages + by_side[1].messages) / 2 ||
	    small.count < FEWEST_A_SECOND * analysis->cpu_loss->undisturbed_s)
		return (struct small_messages){0};
	for_each_pointer (const struct row, row, rows) {
		const struct site_sums *site = &sites[row - row_at(profile, 0)];
		enum call_kind kind = kind_of(profile, row);
		// Receives, waits and flushes have no sizes, so they count in the run's proportion.
		const struct site_sums *sized =
			site->messages > 0 ? site : &by_side[is_one_sided(kind)];
		if (site->messages > 0 || moves_messages(kind))
			small.transfer_s += part_of(sized->small, sized->messages) *
					    CLAMP(row->time.self - row->wait_s, 0, site->quick_s);
		if (!small.busiest || site->small > small.busiest_count) {
			small.busiest = row;
			small.busiest_count = site->small;
		}
	}
	// A round trip with its overheads is a few transfers, and no fast network takes longer.
	const double transfers = 4, longest_s = 20e-6;
	small.latency_s =
		CLAMP(transfers * small.transfer_s / small.count, ALWAYS_LATENCY_S, longest_s);
	return small;
}

double longest_latency_s(const struct analysis *analysis)
{
	return measure(analysis).latency_s;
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
	if (cause_is_own_code(profile, &wait->cause))
		longest_s = MIN(longest_s, ALWAYS_LATENCY_S);
	return !wait_is_polling(profile, wait) && wait->cause.activity != RAW_WITHOUT_CPU &&
	       wait->seconds / MAX(wait->calls, 1) < longest_s;
}

void find_small_messages(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	struct small_messages small = measure(analysis);
	const struct row *busiest = small.busiest;
	double seconds = small.transfer_s;
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS])
		if (wait_is_latency(profile, wait, small.latency_s))
			seconds += wait->seconds;
	const double least_share = 0.05; // larger messages still cost a good part of it
	if (!busiest || !analysis_is_worth(analysis, seconds) ||
	    seconds < least_share * analysis->cpu_loss->undisturbed_s)
		return;
	g_autofree char *count = text_count(small.count),
			*size = text_bytes(small.bytes / small.count),
			*call = call_in_words(profile, busiest->context, 2);
	const double all_but_few = 0.95;
	struct finding *finding = analysis_add(analysis, seconds, 0.8);
	finding->what = g_strdup_printf("%s messages of %s on average, %s from %s.", count, size,
					small.busiest_count > all_but_few * small.count   ? "all"
					: blame_is_most(small.busiest_count, small.count) ? "most"
											  : "many",
					call);
	finding_set_call(finding, analysis->profile, busiest, busiest->context);
}
