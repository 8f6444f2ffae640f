// What all ranks recorded of their calls and contacts, gathered for working out who waited for whom
// (docs/waits.md). Times are ns on one clock.
#pragma once

#include "aggregate/raw/reader.h"
#include "profile/call_kinds.h"
#include "profile/profile.h"

// One rank's part in a message or collective.
struct party {
	uint64_t id;
	int64_t since, posted, start, end; // as in RAW_CONTACT; `since` may be 0
	int thread, peer;
	uint32_t stratum, trail, of_call;
	uint8_t role, priority; // the second is 0 if only the trace has it
	bool is_unnumbered;
};

struct episode {
	int64_t start, end;
	double ns;
	uint32_t trail;
	int context;
	enum raw_activity activity;
};

// Calls that are alike: of one site, path and class of duration. The logged ones stand for all.
struct stratum {
	int site, class;
	int context;  // NONE for short calls, which are spread over the site's paths
	bool is_poll; // the polls that found nothing
	double calls, ns;
	// Worked out.
	bool is_estimate;
	double waited[WAIT_KINDS];
	double unknown_ns; // may be waiting or transfer
};

struct ledger_site {
	struct call_type type;
	int context;   // its costliest
	GArray *paths; // struct share: where its short calls were made
	bool has_contacts;
	double between_polls_ns;
};

struct share {
	int context;
	double part;
};

// A logged call, as far as its partners were logged too.
struct instance {
	const struct party *own, *late; // the second is NULL if it did not wait
	int64_t arrival;
	enum {
		PAIRED,
		UNPAIRED,      // what its wait leaves of it is unknown
		PARTLY_LOGGED, // in these two, partners' logs were thinned
		NOT_LOGGED,
	} pairing;
	enum wait_kind kind;
};

// One thread's. Without MPI calls it has only its host and start.
struct book {
	int rank, host;
	bool lacks_ranks;   // some rank of its world has no book
	int64_t start;      // of its timeline, or 0
	int64_t marks[2];   // its host's struct raw_clock, and a minute after that
	unsigned threshold; // of its log
	GArray *traced;     // all its parties, or NULL; until they take the place of the logged
	GArray *parties;    // by time
	GArray *episodes;   // by trail
	GArray *sites, *strata, *instances;
	GByteArray *values; // profile/mpi_values.h
};

struct ledger {
	struct profile *profile;
	GArray *books; // by thread
	GArray *hosts; // struct raw_clock, of the first process seen there
	GHashTable *host_numbers;
	int64_t origin_ns; // the earliest start
	bool is_traced;    // every book has all its parties
	bool is_whole;     // the same, or no log was thinned
};

void ledger_init(struct ledger *ledger, struct profile *profile);
void ledger_deinit(struct ledger *ledger);

// From the contexts of the thread's nodes and of its sites. Until the book is in the ledger, its
// times are ticks, and it knows neither its host nor its thread.
void book_init(struct book *book, const struct raw_process *process, const struct raw_thread *raw,
	       const int *node_contexts, const int *site_contexts);
void book_deinit(struct book *book);

// For each thread of the profile in turn. Leaves *taken empty.
void ledger_add_book(struct ledger *ledger, const struct raw_process *process, struct book *taken);

// Once the profile has all threads and their values: works the waits out, and stores them.
void ledger_settle(struct ledger *ledger);

static inline struct book *book_at(const struct ledger *ledger, int thread)
{
	return &g_array_index(ledger->books, struct book, thread);
}

static inline struct stratum *stratum_at(const struct book *book, guint index)
{
	return &g_array_index(book->strata, struct stratum, index);
}

static inline struct ledger_site *ledger_site_at(const struct book *book, int index)
{
	return &g_array_index(book->sites, struct ledger_site, index);
}

static inline int parties_by_start(const void *a, const void *b)
{
	const struct party *left = *(struct party *const *)a, *right = *(struct party *const *)b;
	return (left->start > right->start) - (left->start < right->start);
}

// How many have a time up to `time` in the field at that offset, by which they are sorted.
static inline guint parties_until(struct party *const *parties, guint count, size_t field,
				  int64_t time)
{
	guint low = 0, high = count;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (G_STRUCT_MEMBER(int64_t, parties[middle], field) <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static inline double instance_wait(const struct instance *instance)
{
	return instance->late ? (double)(instance->arrival - instance->own->start) : 0;
}

static inline double stratum_wait(const struct stratum *stratum)
{
	double sum = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		sum += stratum->waited[kind];
	return sum;
}

// The paths of a stratum's calls. `whole` is room for the one that long calls have.
static inline const struct share *stratum_shares(const struct book *book,
						 const struct stratum *stratum, struct share *whole,
						 guint *count)
{
	const GArray *paths = ledger_site_at(book, stratum->site)->paths;
	*whole = (struct share){stratum->context, 1};
	*count = stratum->context == NONE ? paths->len : 1;
	return stratum->context == NONE ? (const struct share *)paths->data : whole;
}
