// Makes one thread's book from its raw records.
#include "aggregate/waits/job_logs.h"

#include "base/interner.h"
#include "profile/mpi_values.h"

#include <math.h>

struct entry {
	struct book *book;
	const struct raw_thread *raw;
	const int *node_contexts;
	double ns_per_tick;
	struct interner strata;
};

static const struct raw_site *raw_site_at(const struct entry *entry, guint site)
{
	return &g_array_index(entry->raw->sites, struct raw_site, site);
}

enum {
	POLLS = RAW_CLASSES
}; // in place of a class

static guint stratum_for(struct entry *entry, guint site, int class, guint node)
{
	int *index = INTERNED(&entry->strata, site, class, node);
	if (*index == NONE) {
		struct stratum stratum = {(int)site, class,
					  node ? entry->node_contexts[node] : NONE,
					  .is_poll = class == POLLS};
		*index = (int)g_array_append_val(entry->book->strata, stratum)->len - 1;
	}
	return *index;
}

static void add_to_stratum(struct entry *entry, guint site, int class, guint node, double calls,
			   double ns)
{
	guint index = stratum_for(entry, site, class, node);
	struct stratum *stratum = stratum_at(entry->book, index);
	stratum->calls = MAX(stratum->calls + calls, 0);
	stratum->ns = MAX(stratum->ns + ns, 0);
}

static void add_sites(struct entry *entry, const int *site_contexts)
{
	for (guint i = 0; i < entry->raw->sites->len; i++) {
		const struct raw_site *raw = raw_site_at(entry, i);
		struct ledger_site site = {call_type_of(raw->name), site_contexts[i],
					   g_array_new(FALSE, TRUE, sizeof(struct share)),
					   raw->with_contacts > 0, (double)raw->between_polls_ns};
		g_array_append_val(entry->book->sites, site);
		if (raw->failed_polls)
			add_to_stratum(entry, i, POLLS, 0, (double)raw->failed_polls,
				       (double)raw->failed_ns);
		for (int by = 0; by < RAW_TALLIES; by++)
			for (int class = 0; class < RAW_CLASSES; class ++) {
				struct raw_class tally = raw->classes[by][class];
				if (tally.count)
					mpi_values_append(
						entry->book->values,
						(struct mpi_value){by, site.context, class,
								   tally.count,
								   .amount = tally.amount});
				if (tally.count && by == RAW_BY_DURATION)
					add_to_stratum(entry, i, class, 0, (double)tally.count,
						       (double)tally.amount);
			}
	}
}

// Long calls move to strata of their own paths. What else a path has is its short calls'.
static void add_paths(struct entry *entry)
{
	const struct raw_thread *raw = entry->raw;
	g_autofree double *short_ns = g_new0(double, raw->nodes->len);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *cell = raw_node_at(raw, i),
				      *call = raw_node_at(raw, cell->parent);
		if (cell->kind != RAW_CELL || call->kind != RAW_CALL)
			continue;
		double ns = (double)cell->value, calls = (double)cell->count;
		int class = (int)cell->which - RAW_FIRST_CLASS_NS;
		short_ns[cell->parent] += cell->which == RAW_CALL_NS ? ns : class >= 0 ? -ns : 0;
		if (class >= 0) {
			add_to_stratum(entry, call->which, class, cell->parent, calls, ns);
			add_to_stratum(entry, call->which, class, 0, -calls, -ns);
		}
	}
	g_autofree double *sums = g_new0(double, raw->sites->len);
	for (guint i = 1; i < raw->nodes->len; i++)
		if (short_ns[i] > 0)
			sums[raw_node_at(raw, i)->which] += short_ns[i];
	for (guint i = 1; i < raw->nodes->len; i++) {
		int site = (int)raw_node_at(raw, i)->which;
		if (short_ns[i] > 0)
			g_array_append_vals(
				ledger_site_at(entry->book, site)->paths,
				&(struct share){entry->node_contexts[i], short_ns[i] / sums[site]},
				1);
	}
	for (guint i = 0; i < raw->sites->len; i++) {
		struct ledger_site *site = ledger_site_at(entry->book, (int)i);
		if (!site->paths->len)
			g_array_append_vals(site->paths, &(struct share){site->context, 1}, 1);
	}
}

static guint stratum_of_contact(struct entry *entry, const struct raw_contact *contact)
{
	if (raw_site_at(entry, contact->site)->failed_polls)
		return stratum_for(entry, contact->site, POLLS, 0);
	double ns = (double)(contact->end - contact->start) * entry->ns_per_tick;
	int class = ns < 1 ? 0 : MIN(ilogb(ns) + 1, RAW_CLASSES - 1);
	// The tick's length is known a little better by now, which may move a call across a border.
	for (const int *step = (const int[]){0, 1, -1, INT_MAX}; *step != INT_MAX; step++) {
		int index = *INTERNED(&entry->strata, contact->site, class + *step, contact->node);
		if (index != NONE && class + *step != POLLS)
			return index;
	}
	return stratum_for(entry, contact->site, class, 0);
}

static int by_end(const void *a, const void *b)
{
	const struct party *left = a, *right = b;
	return (left->end > right->end) - (left->end < right->end);
}

// A trace is mostly in order already, and sorting would take as much memory again.
static void sort_by_end(GArray *parties)
{
	const struct party *all = (const struct party *)parties->data;
	guint sorted = 1;
	while (sorted < parties->len && all[sorted - 1].end <= all[sorted].end)
		sorted++;
	if (sorted < parties->len)
		g_array_sort(parties, by_end);
}

static int by_trail(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;
	return (left->trail > right->trail) - (left->trail < right->trail);
}

static void add_parties(struct entry *entry, const GArray *contacts, unsigned threshold,
			GArray *parties)
{
	for (guint i = 0; i < contacts->len; i++) {
		const struct raw_contact *c = &g_array_index(contacts, struct raw_contact, i);
		if (!c->of_call || c->priority < threshold)
			continue;
		struct party party = {c->id,
				      (int64_t)c->since,
				      (int64_t)c->posted,
				      (int64_t)c->start,
				      (int64_t)c->end,
				      NONE,
				      c->peer,
				      stratum_of_contact(entry, c),
				      c->priority >= entry->raw->trails_threshold ? c->trail : 0,
				      c->of_call,
				      c->role,
				      c->priority,
				      c->is_unnumbered};
		g_array_append_val(parties, party);
	}
}

static void add_logs(struct entry *entry)
{
	const struct raw_thread *raw = entry->raw;
	struct book *book = entry->book;
	add_parties(entry, raw->contacts, raw->contacts_threshold, book->parties);
	if (raw->traced_contacts) {
		book->traced = g_array_sized_new(FALSE, FALSE, sizeof(struct party),
						 raw->traced_contacts->len);
		add_parties(entry, raw->traced_contacts, 0, book->traced);
		sort_by_end(book->traced);
	}
	for (guint i = 0; i < raw->episodes->len; i++) {
		const struct raw_episode *e = &g_array_index(raw->episodes, struct raw_episode, i);
		struct episode episode = {(int64_t)e->start,
					  (int64_t)e->end,
					  (double)e->ns,
					  e->trail,
					  entry->node_contexts[e->node],
					  e->activity};
		if (e->trail && e->priority >= raw->trails_threshold && episode.context != NONE)
			g_array_append_val(book->episodes, episode);
	}
	sort_by_end(book->parties);
	g_array_sort(book->episodes, by_trail);
}

static int by_peer(const void *a, const void *b)
{
	return ((const struct raw_channel *)a)->peer - ((const struct raw_channel *)b)->peer;
}

static void add_traffic(struct book *book, const struct raw_process *process)
{
	g_autoptr(GArray) channels = g_array_new(FALSE, FALSE, sizeof(struct raw_channel));
	g_array_sort(g_array_append_vals(channels, process->channels->data, process->channels->len),
		     by_peer);
	struct mpi_value sum = {MPI_TRAFFIC, NONE, .cause = NO_CAUSE};
	for (guint i = 0; i < channels->len; i++) {
		const struct raw_channel *channel = &g_array_index(channels, struct raw_channel, i);
		sum.class = channel->peer;
		sum.count += channel->messages;
		sum.amount += channel->bytes;
		if (i + 1 < channels->len && channel[1].peer == channel->peer)
			continue;
		if (sum.count)
			mpi_values_append(book->values, sum);
		sum.count = sum.amount = 0;
	}
}

// A process's traffic goes with the first of its threads that made a call.
static bool is_first_caller(const struct raw_process *process, const struct raw_thread *raw)
{
	guint i = 0;
	while (!((struct raw_thread *)process->threads->pdata[i])->sites->len)
		i++;
	return process->threads->pdata[i] == raw;
}

void book_init(struct book *book, const struct raw_process *process, const struct raw_thread *raw,
	       const int *node_contexts, const int *site_contexts)
{
	*book = (struct book){0};
	// Files from before waits were recorded have no clock.
	if (process->clock.ns_per_tick == 0)
		return;
	book->threshold = raw->contacts_threshold;
	book->start = raw->timeline->len ? (int64_t)raw->timeline_start : 0;
	if (!raw->sites->len || process->rank == NONE)
		return;
	book->parties = g_array_sized_new(FALSE, FALSE, sizeof(struct party), raw->contacts->len);
	book->episodes =
		g_array_sized_new(FALSE, FALSE, sizeof(struct episode), raw->episodes->len);
	book->sites = g_array_new(FALSE, TRUE, sizeof(struct ledger_site));
	book->strata = g_array_new(FALSE, TRUE, sizeof(struct stratum));
	book->instances = g_array_new(FALSE, TRUE, sizeof(struct instance));
	book->values = g_byte_array_new();
	struct entry entry = {book, raw, node_contexts, process->clock.ns_per_tick, {0}};
	interner_init(&entry.strata);
	add_sites(&entry, site_contexts);
	add_paths(&entry);
	add_logs(&entry);
	if (is_first_caller(process, raw))
		add_traffic(book, process);
	interner_deinit(&entry.strata);
}

void book_deinit(struct book *book)
{
	if (!book->sites)
		return;
	for (guint i = 0; i < book->sites->len; i++)
		g_array_unref(ledger_site_at(book, (int)i)->paths);
	GArray *arrays[] = {book->parties, book->episodes, book->sites, book->strata,
			    book->instances};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_array_unref(arrays[i]);
	g_clear_pointer(&book->traced, g_array_unref);
	g_clear_pointer(&book->values, g_byte_array_unref);
}
