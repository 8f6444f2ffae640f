// One thread's record of OpenMP: its constructs, the teams that it is in, and where it waits.
// Times are ticks. Signal-safe; only the thread writes, from its handler or while it is busy.
#pragma once

#include "sampler/safe/output/trace.h"
#include "sampler/safe/stacks/tree.h"
#include "sampler/safe/system/ticks.h"

enum {
	OMP_MOST_DEPTH = 8, // of parallel regions
	OMP_MOST_HELD = 8,
	OMP_ENDINGS = 4
};

struct construct_sums {
	uint64_t totals[RAW_TOTALS], lost[RAW_OVERHEADS];
};

struct construct {
	enum raw_construct_kind kind;
	uint32_t index, region, master;
	const struct frame *frame, *holder; // FRAME_UNKNOWN's where there is none
	struct construct_sums sums;
	uint64_t unplaced; // waiting that is not yet charged to a stack
	uint64_t unseen;   // a region's time since its master last took its stack,
	struct node *node; // and that stack; for others, any
	uint64_t written;  // belongs to the raw writer
};

// A frame that lasts as long as a parallel region, with what a walk from it needs.
struct opener {
	uint64_t pc, sp, kept[ARCH_KEPT];
};

static inline struct opener opener_from(const struct registers *registers)
{
	struct opener opener = {registers->pc, registers->value[ARCH_SP], {0}};
	for (int i = 0; i < ARCH_KEPT; i++)
		opener.kept[i] = registers->value[arch_kept[i]];
	return opener;
}

// One run of a parallel region. It belongs to the master, who uses it again for the next; what
// changes is grouped so that a worker has few cache lines to fetch.
struct team {
	// For gomp.c, where the team stands in for the body's data.
	_Alignas(CACHE_LINE) void *first_word;
	void (*body)(void *);
	void *data;

	const struct frame *frame;
	uint64_t began;
	uint64_t longest[2]; // offer of an arrival (arrivals.h), by the parity of its phase
	uint32_t serial;
	uint16_t single_phase; // in which a thread waits for a single
	bool has_tasks, is_hooked;

	// By the team's size, as a worker may sit out smaller teams before it looks.
	struct ending {
		uint32_t serial;
		uint64_t ticks, longest;
		const struct node *node; // in the master's tree
	} endings[OMP_ENDINGS];

	_Alignas(CACHE_LINE) struct thread_state *master;
	uint32_t master_number; // a copy, as the master's own cache line keeps changing
	uint32_t runtime;       // for gomp.c

	// The master's stack above the region stands still, so a worker walks it when it needs to.
	_Alignas(CACHE_LINE) struct opener opener;
	const struct member *outer; // the master's place in the enclosing team, or NULL
	const void *return_address; // for ompt.c
};

// A thread's place in a team. A phase is the stretch up to a barrier.
struct member {
	struct team *team;
	struct construct *region;
	uint32_t serial, size; // the second is 0 until the master's body starts
	uint64_t opener_sp;    // 0 in a worker
	uint64_t began, waited_before, own_before;
	uint16_t phase;
	bool is_hooked;
	uint64_t phase_began, locked_before;
	uint64_t arrival, arrival_locked; // at its last barrier, as in arrivals.h
	struct construct *single;         // the last one of this phase
	uint64_t single_began, single_waited_before;
	bool runs_single;
};

struct held_lock {
	const void *id;
	struct construct *construct;
	uint64_t since, waited_before, own_wait;
	const struct frame *waited_for;
};

// A place where a doacross loop waits, for doacross.c.
struct sink {
	const void *caller; // NULL in a free entry
	struct construct *construct;
	uint64_t timed;          // when the last timed call ended
	uint32_t calls, skipped; // since then, and how many may go untimed
};

// The threads in all teams of the process, and how many of them the runtime started.
struct team_census {
	uint32_t threads, workers;
};

struct omp_thread {
	struct thread_state *thread;
	uint32_t largest_team;
	struct team_census most; // seen when the thread opened a team
	uint32_t changes;        // odd while the sums and the open wait do not agree
	struct construct *waiting;
	uint64_t since;
	uint64_t waited, locked; // in all waits that have ended, and in those for locks
	uint32_t depth;
	uint32_t untimed; // regions open past the limit
	struct construct *idle;
	struct construct *task;
	uint64_t task_began, task_waited_before;
	uint32_t held_count;
	struct held_lock held[OMP_MOST_HELD];
	struct sink sinks[8]; // since the thread last entered a team
	struct pool constructs;
	struct map constructs_by_place;
	struct member members[OMP_MOST_DEPTH];
	struct team teams[OMP_MOST_DEPTH];
};

// NULL, with the loss counted, at a limit or for a NULL frame. `other` is the index of a lock
// holder's frame, or the number of an idle thread's master.
struct construct *omp_construct(struct thread_state *thread, enum raw_construct_kind kind,
				const struct frame *frame, uint32_t other);

static inline struct construct *omp_construct_at(const struct omp_thread *omp, uint32_t index)
{
	return pool_at(&omp->constructs, index, sizeof(struct construct));
}

// The innermost, or NULL.
static inline struct member *omp_member(struct omp_thread *omp)
{
	return omp && omp->depth ? &omp->members[omp->depth - 1] : NULL;
}

// With the open wait. Any thread may ask: one that ends meanwhile is missed this once.
static inline uint64_t omp_waited_ticks(const struct omp_thread *omp, uint64_t now)
{
	uint64_t ended = omp ? LOAD(omp->waited) : 0;
	return ended + (omp && LOAD(omp->waiting) ? ticks_between(LOAD(omp->since), now) : 0);
}

static inline void omp_open_wait(struct omp_thread *omp, struct construct *construct, uint64_t now)
{
	STORE(omp->since, now);
	STORE(omp->waiting, construct);
}

// Puts a wait on the thread's timeline.
void omp_show_wait(struct omp_thread *omp, const struct construct *construct, uint64_t start,
		   uint64_t end);

// Returns its length, which the caller must charge.
static inline uint64_t omp_close_wait(struct omp_thread *omp, uint64_t now)
{
	uint64_t ticks = ticks_between(omp->since, now);
	omp_show_wait(omp, omp->waiting, omp->since, now);
	if (trace_is_on())
		trace_add_span(TRACE_WAIT, omp->waiting->index, omp->since, now);
	STORE(omp->waiting, NULL);
	STORE(omp->waited, omp->waited + ticks);
	return ticks;
}

static inline bool omp_is_mutex(enum raw_construct_kind kind)
{
	return kind >= RAW_OMP_CRITICAL && kind <= RAW_OMP_ORDERED;
}

// What the runtime and the C library beneath it occupy. Other code is the program's.
enum code_owner {
	CODE_OF_PROGRAM,
	CODE_OF_RUNTIME, // or ours
	CODE_OF_SYSTEM,
};
void omp_note_code(enum code_owner owner, uint64_t start, uint64_t end);
enum code_owner omp_code_owner(uint64_t pc);
// A runtime that is linked into the program cannot be told from it.
extern bool omp_runtime_is_embedded;
