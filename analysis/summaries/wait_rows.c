#include "analysis/summaries/wait_rows.h"

#include "analysis/selection.h"
#include "base/interner.h"
#include "profile/mpi_values.h"

// The last rank that had a wait, and its seconds so far.
struct last_rank {
	int rank;
	double rank_s;
};

struct summing {
	struct profile *profile;
	const struct attribution *attribution;
	const int *row_ids;
	struct interner ids;
	GArray *last_ranks, *by_cause_rank; // by wait; doubles
};

// Adds waiting, or time that may be waiting, to the rows of its context. Returns the call's site.
static int add_to_rows(const struct summing *summing, const struct mpi_value *value)
{
	int site = NONE;
	for_each_link (link, summing->attribution,
		       summing->attribution->of_context[value->context]) {
		int id = summing->row_ids[link->row];
		if (!link->self || id == NONE)
			continue;
		struct row *row = row_at(summing->profile, id);
		if (row->key.view == VIEW_MPI)
			site = id;
		if (value->kind == MPI_WAIT) {
			row->wait_s += (double)value->amount / 1e9;
			row->estimated_wait_s += (double)value->estimated_ns / 1e9;
		} else if (value->kind == MPI_UNKNOWN) {
			row->unknown_s += (double)value->amount / 1e9;
		}
	}
	return site;
}

static void add_bucket(struct summing *summing, int site, const struct mpi_value *value)
{
	int *id = INTERNED(&summing->ids, TABLE_BUCKETS, site, value->kind, value->class);
	if (*id == NONE)
		*id = profile_add(summing->profile, TABLE_BUCKETS,
				  &(struct call_bucket){site, value->kind, value->class, 0, 0});
	call_bucket_at(summing->profile, *id)->count += (double)value->count;
	call_bucket_at(summing->profile, *id)->amount += (double)value->amount;
}

static void add_traffic(struct summing *summing, int thread, const struct mpi_value *value)
{
	const struct process *sender =
		process_at(summing->profile, thread_at(summing->profile, thread)->process);
	int to = value->class >= RAW_OTHER_JOB ? NONE : sender->first_rank + value->class;
	int *id = INTERNED(&summing->ids, TABLE_TRAFFIC, sender->rank, to);
	if (*id == NONE)
		*id = profile_add(summing->profile, TABLE_TRAFFIC,
				  &(struct traffic){sender->rank, to, 0, 0});
	traffic_at(summing->profile, *id)->messages += (double)value->count;
	traffic_at(summing->profile, *id)->bytes += (double)value->amount;
}

// Returns the seconds that this rank has now caused of the wait.
static double add_cause_rank(struct summing *summing, int wait, int rank, double seconds)
{
	int *id = INTERNED(&summing->ids, TABLE_WAITS, wait, rank);
	if (*id == NONE) {
		*id = (int)summing->by_cause_rank->len;
		g_array_set_size(summing->by_cause_rank, *id + 1);
		wait_row_at(summing->profile, wait)->cause_ranks += rank != NONE;
	}
	return g_array_index(summing->by_cause_rank, double, *id) += seconds;
}

static void add_wait(struct summing *summing, int rank, int site, const struct mpi_value *value)
{
	struct profile *profile = summing->profile;
	const struct cause *cause = &value->cause;
	int *id = INTERNED(&summing->ids, value->context, value->class, value->is_sporadic,
			   cause->activity,
			   cause->frame == NONE ? NONE : frame_at(profile, cause->frame)->function);
	if (*id == NONE) {
		*id = profile_add(profile, TABLE_WAITS,
				  &(struct wait_row){site, value->context, value->class,
						     value->is_sporadic, .cause = *cause});
		g_array_append_vals(summing->last_ranks, &(struct last_rank){.rank = NONE}, 1);
	}
	struct wait_row *wait = wait_row_at(profile, *id);
	struct last_rank *last = &g_array_index(summing->last_ranks, struct last_rank, *id);
	double seconds = (double)value->amount / 1e9;
	wait->seconds += seconds;
	wait->estimated_s += (double)value->estimated_ns / 1e9;
	wait->between_polls_s += (double)value->between_polls_ns / 1e9;
	wait->calls += (double)value->count;
	// A rank's threads come together.
	wait->ranks += last->rank != rank;
	last->rank_s = (last->rank == rank ? last->rank_s : 0) + seconds;
	last->rank = rank;
	if (last->rank_s >= wait->rank_s) {
		wait->rank = rank;
		wait->rank_s = last->rank_s;
	}
	double caused = add_cause_rank(summing, *id, cause->rank, seconds);
	if (caused > wait->cause_rank_s) {
		// Of several ways from the same rank, the direct one says more.
		bool is_direct = wait->cause.rank == cause->rank && wait->cause.via_rank == NONE;
		wait->cause_rank_s = caused;
		if (!is_direct)
			wait->cause = *cause;
	}
}

void mpi_summarize(struct profile *profile, const GArray *threads,
		   const struct attribution *attribution, const int *row_ids)
{
	g_autoptr(GArray) last_ranks = g_array_new(FALSE, TRUE, sizeof(struct last_rank));
	g_autoptr(GArray) by_cause_rank = g_array_new(FALSE, TRUE, sizeof(double));
	struct summing summing = {profile, attribution, row_ids, {0}, last_ranks, by_cause_rank};
	profile_clear(profile, TABLE_WAITS);
	profile_clear(profile, TABLE_BUCKETS);
	profile_clear(profile, TABLE_TRAFFIC);
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i), rank = thread_rank(profile, thread);
		struct cursor cursor = blob_begin(thread_values_at(profile, thread)->mpi);
		for (struct mpi_value value; rank != NONE && mpi_values_next(&cursor, &value);) {
			if (value.kind == MPI_TRAFFIC) {
				add_traffic(&summing, thread, &value);
				continue;
			}
			int site = add_to_rows(&summing, &value);
			if (site != NONE && value.kind < MPI_TRAFFIC)
				add_bucket(&summing, site, &value);
			if (site != NONE && value.kind == MPI_WAIT)
				add_wait(&summing, rank, site, &value);
		}
	}
	interner_deinit(&summing.ids);
}
