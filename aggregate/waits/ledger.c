#include "aggregate/waits/ledger.h"

#include "aggregate/interner.h"
#include "aggregate/waits/causes.h"
#include "aggregate/waits/estimates.h"
#include "aggregate/waits/incidents.h"
#include "aggregate/waits/matching.h"
#include "aggregate/waits/mpi_values.h"

#include <math.h>

static const int64_t MINUTE_NS = 60000000000;

void ledger_init(struct ledger *ledger, struct profile *profile)
{
	*ledger = (struct ledger){profile, g_array_new(FALSE, TRUE, sizeof(struct book)),
				  g_array_new(FALSE, TRUE, sizeof(struct raw_clock)),
				  g_hash_table_new(NULL, NULL), .origin_ns = INT64_MAX};
}

void ledger_deinit(struct ledger *ledger)
{
	for (guint id = 0; id < ledger->books->len; id++) {
		struct book *book = book_at(ledger, (int)id);
		if (!book->sites)
			continue;
		for (guint i = 0; i < book->sites->len; i++)
			g_array_unref(ledger_site_at(book, (int)i)->paths);
		GArray *arrays[] = {book->parties, book->episodes, book->sites, book->strata,
				    book->instances};
		for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
			g_array_unref(arrays[i]);
		g_clear_pointer(&book->traced, g_array_unref);
		g_clear_pointer(&book->values, g_byte_array_unref);
	}
	g_array_unref(ledger->books);
	g_array_unref(ledger->hosts);
	g_hash_table_unref(ledger->host_numbers);
}

struct entry {
	struct book *book;
	const struct raw_thread *raw;
	const int *node_contexts;
	struct raw_clock clock;
	struct interner strata;
};

// All processes of a host go by one's clock, so that their ticks stay exactly comparable.
static int host_number(struct ledger *ledger, const struct raw_process *process)
{
	const char *host = profile_intern(ledger->profile, process->host);
	int number = GPOINTER_TO_INT(g_hash_table_lookup(ledger->host_numbers, host));
	if (!number) {
		number = (int)g_array_append_val(ledger->hosts, process->clock)->len;
		g_hash_table_insert(ledger->host_numbers, (void *)host, GINT_TO_POINTER(number));
	}
	return number - 1;
}

static int64_t time_of(const struct entry *entry, uint64_t ticks)
{
	double ns =
		(double)((int64_t)ticks - (int64_t)entry->clock.ticks) * entry->clock.ns_per_tick;
	return (int64_t)entry->clock.since_1970_ns + llround(CLAMP(ns, -0x1p58, 0x1p58));
}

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

static void add_sites(struct entry *entry, struct profile *profile, const int *site_contexts)
{
	for (guint i = 0; i < entry->raw->sites->len; i++) {
		const struct raw_site *raw = raw_site_at(entry, i);
		struct ledger_site site = {profile_intern(profile, raw->name), site_contexts[i],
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
	double ns = (double)(contact->end - contact->start) * entry->clock.ns_per_tick;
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

static int by_trail(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;
	return (left->trail > right->trail) - (left->trail < right->trail);
}

static void add_parties(struct entry *entry, int thread, const GArray *contacts, unsigned threshold,
			GArray *parties)
{
	for (guint i = 0; i < contacts->len; i++) {
		const struct raw_contact *c = &g_array_index(contacts, struct raw_contact, i);
		if (!c->of_call || c->priority < threshold)
			continue;
		struct party party = {c->id,
				      c->since ? time_of(entry, c->since) : 0,
				      time_of(entry, c->posted),
				      time_of(entry, c->start),
				      time_of(entry, c->end),
				      thread,
				      c->peer,
				      stratum_of_contact(entry, c),
				      c->priority >= entry->raw->trails_threshold ? c->trail : 0,
				      c->of_call,
				      c->role,
				      c->priority};
		g_array_append_val(parties, party);
	}
}

static void add_logs(struct entry *entry, int thread)
{
	const struct raw_thread *raw = entry->raw;
	struct book *book = entry->book;
	add_parties(entry, thread, raw->contacts, raw->contacts_threshold, book->parties);
	if (raw->traced_contacts) { // which are in order
		book->traced = g_array_sized_new(FALSE, FALSE, sizeof(struct party),
						 raw->traced_contacts->len);
		add_parties(entry, thread, raw->traced_contacts, 0, book->traced);
	}
	for (guint i = 0; i < raw->episodes->len; i++) {
		const struct raw_episode *e = &g_array_index(raw->episodes, struct raw_episode, i);
		struct episode episode = {time_of(entry, e->start),
					  time_of(entry, e->end),
					  (double)e->ns,
					  e->trail,
					  entry->node_contexts[e->node],
					  e->activity};
		if (e->trail && e->priority >= raw->trails_threshold && episode.context != NONE)
			g_array_append_val(book->episodes, episode);
	}
	g_array_sort(book->parties, by_end);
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

void ledger_add_thread(struct ledger *ledger, const struct raw_process *process,
		       const struct raw_thread *raw, const int *node_contexts,
		       const int *site_contexts)
{
	int thread = (int)ledger->books->len;
	g_array_set_size(ledger->books, thread + 1);
	// Files from before waits were recorded have no clock.
	if (process->clock.ns_per_tick == 0)
		return;
	struct book *book = book_at(ledger, thread);
	*book = (struct book){process->rank, host_number(ledger, process),
			      .threshold = raw->contacts_threshold};
	struct entry entry = {book,
			      raw,
			      node_contexts,
			      g_array_index(ledger->hosts, struct raw_clock, book->host),
			      {0}};
	book->start = raw->timeline->len ? time_of(&entry, raw->timeline_start) : 0;
	book->marks[0] = (int64_t)entry.clock.since_1970_ns;
	book->marks[1] = book->marks[0] + MINUTE_NS;
	if (!raw->sites->len || process->rank == NONE)
		return;
	book->parties = g_array_new(FALSE, TRUE, sizeof(struct party));
	book->episodes = g_array_new(FALSE, TRUE, sizeof(struct episode));
	book->sites = g_array_new(FALSE, TRUE, sizeof(struct ledger_site));
	book->strata = g_array_new(FALSE, TRUE, sizeof(struct stratum));
	book->instances = g_array_new(FALSE, TRUE, sizeof(struct instance));
	book->values = g_byte_array_new();
	interner_init(&entry.strata);
	add_sites(&entry, ledger->profile, site_contexts);
	add_paths(&entry);
	add_logs(&entry, thread);
	if (is_first_caller(process, raw))
		add_traffic(book, process);
	interner_deinit(&entry.strata);
}

static void place_timelines(struct ledger *ledger)
{
	for (int id = 0; id < (int)ledger->books->len; id++)
		if (book_at(ledger, id)->start)
			ledger->origin_ns = MIN(ledger->origin_ns, book_at(ledger, id)->start);
	ledger->origin_ns = ledger->origin_ns == INT64_MAX ? 0 : ledger->origin_ns;
	for (int id = 0; id < (int)ledger->books->len; id++)
		if (book_at(ledger, id)->start)
			thread_at(ledger->profile, id)->start_s =
				(double)(book_at(ledger, id)->start - ledger->origin_ns) / 1e9;
}

// So that ticks in a trace can be turned into times later on.
static void keep_clocks(const struct ledger *ledger)
{
	for (int id = 0; id < (int)ledger->books->len; id++) {
		const struct book *book = book_at(ledger, id);
		if (!book->marks[1])
			continue;
		const struct raw_clock *clock =
			&g_array_index(ledger->hosts, struct raw_clock, book->host);
		struct process *process =
			process_at(ledger->profile, thread_at(ledger->profile, id)->process);
		process->clock_ticks = (int64_t)clock->ticks;
		process->clock_s = (double)(book->marks[0] - ledger->origin_ns) / 1e9;
		process->tick_s = clock->ns_per_tick / 1e9 *
				  (double)(book->marks[1] - book->marks[0]) / (double)MINUTE_NS;
	}
}

// All or none: the logs are a fair sample, and a trace that lacks the late rank is not.
static void prefer_trace(struct ledger *ledger)
{
	for (int id = 0; id < (int)ledger->books->len; id++)
		if (book_at(ledger, id)->sites && !book_at(ledger, id)->traced)
			return;
	ledger->is_traced = true;
	for (int id = 0; id < (int)ledger->books->len; id++) {
		struct book *book = book_at(ledger, id);
		if (book->sites) {
			g_array_unref(book->parties);
			book->parties = g_steal_pointer(&book->traced);
		}
	}
}

void ledger_settle(struct ledger *ledger)
{
	prefer_trace(ledger);
	match_parties(ledger);
	place_timelines(ledger);
	keep_clocks(ledger);
	record_incidents(ledger);
	for (guint id = 0; id < ledger->books->len; id++)
		if (book_at(ledger, (int)id)->sites)
			estimate_waits(book_at(ledger, (int)id), ledger->hosts->len > 1,
				       ledger->is_traced);
	record_waits_with_causes(ledger);
	for (int id = 0; id < (int)ledger->books->len; id++)
		if (book_at(ledger, id)->sites)
			thread_values_at(ledger->profile, id)->mpi = g_byte_array_free_to_bytes(
				g_steal_pointer(&book_at(ledger, id)->values));
}
