#include "aggregate/waits/job_logs.h"

#include "aggregate/waits/causes.h"
#include "aggregate/waits/estimates.h"
#include "aggregate/waits/long_waits.h"
#include "aggregate/waits/matching.h"
#include "aggregate/worlds.h"
#include "profile/mpi_values.h"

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
	for (guint id = 0; id < ledger->books->len; id++)
		book_deinit(book_at(ledger, (int)id));
	g_array_unref(ledger->books);
	g_array_unref(ledger->hosts);
	g_hash_table_unref(ledger->host_numbers);
}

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

// 0 stays 0, for what is not known.
static void turn_into_time(int64_t *ticks, const struct raw_clock *clock)
{
	double ns = (double)(*ticks - (int64_t)clock->ticks) * clock->ns_per_tick;
	if (*ticks)
		*ticks = (int64_t)clock->since_1970_ns + llround(CLAMP(ns, -0x1p58, 0x1p58));
}

static void enter_parties(GArray *parties, int thread, const struct raw_clock *clock)
{
	for (guint i = 0; parties && i < parties->len; i++) {
		struct party *party = &g_array_index(parties, struct party, i);
		party->thread = thread;
		turn_into_time(&party->since, clock);
		turn_into_time(&party->posted, clock);
		turn_into_time(&party->start, clock);
		turn_into_time(&party->end, clock);
	}
}

void ledger_add_book(struct ledger *ledger, const struct raw_process *process, struct book *taken)
{
	int thread = (int)g_array_append_vals(ledger->books, taken, 1)->len - 1;
	*taken = (struct book){0};
	if (process->clock.ns_per_tick == 0)
		return;
	struct book *book = book_at(ledger, thread);
	book->host = host_number(ledger, process);
	const struct raw_clock *clock = &g_array_index(ledger->hosts, struct raw_clock, book->host);
	turn_into_time(&book->start, clock);
	book->marks[0] = (int64_t)clock->since_1970_ns;
	book->marks[1] = book->marks[0] + MINUTE_NS;
	enter_parties(book->parties, thread, clock);
	enter_parties(book->traced, thread, clock);
	for (guint i = 0; book->episodes && i < book->episodes->len; i++) {
		turn_into_time(&g_array_index(book->episodes, struct episode, i).start, clock);
		turn_into_time(&g_array_index(book->episodes, struct episode, i).end, clock);
	}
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

static void keep_worlds_apart(struct ledger *ledger)
{
	const struct profile *profile = ledger->profile;
	g_autofree int *ranks_found = g_new0(int, profile_count(profile, TABLE_PROCESSES) + 1);
	for (int id = 0, last_process = NONE; id < (int)ledger->books->len; id++) {
		struct book *book = book_at(ledger, id);
		int process_id = thread_at(profile, id)->process;
		const struct process *process = process_at(profile, process_id);
		book->rank = process->rank;
		if (!book->sites)
			continue;
		ranks_found[process->world] +=
			process_id != last_process && process->mpi_state != RAW_MPI_NONE;
		last_process = process_id;
		for (guint i = 0; process->world && i < book->parties->len; i++) {
			struct party *party = &g_array_index(book->parties, struct party, i);
			party->id = world_id(process->world, party->id);
		}
	}
	for (int id = 0; id < (int)ledger->books->len; id++) {
		const struct process *process =
			process_at(profile, thread_at(profile, id)->process);
		book_at(ledger, id)->lacks_ranks =
			ranks_found[process->world] < process->world_size;
	}
}

void ledger_settle(struct ledger *ledger)
{
	prefer_trace(ledger);
	keep_worlds_apart(ledger);
	match_parties(ledger);
	place_timelines(ledger);
	keep_clocks(ledger);
	record_incidents(ledger);
	for (guint id = 0; id < ledger->books->len; id++)
		if (book_at(ledger, (int)id)->sites)
			estimate_waits(ledger, book_at(ledger, (int)id));
	record_waits_with_causes(ledger);
	for (int id = 0; id < (int)ledger->books->len; id++) {
		if (!book_at(ledger, id)->sites)
			continue;
		thread_values_at(ledger->profile, id)->mpi =
			g_byte_array_free_to_bytes(g_steal_pointer(&book_at(ledger, id)->values));
		mpi_values_add_up(ledger->profile, id);
	}
}
