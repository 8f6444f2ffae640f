// Reads one process's raw file (format/raw.h). Every index in the result is in range.
#pragma once

#include "base/cursor.h"
#include "format/raw.h"
#include "format/trace.h"
#include "symbolize/symbolize.h"

struct raw_node {
	uint32_t parent, depth;
	enum raw_node_kind kind;
	uint32_t which; // module + 1, site, mark or metric
	uint64_t address, count, value;
	const char *reason; // of a cell whose place is known, or NULL
};

struct raw_site {
	const char *name;
	uint32_t module; // + 1
	uint64_t address, calls, ns, bytes;
	uint64_t failed_polls, failed_ns, between_polls_ns, with_comm_events;
	uint32_t region;
	struct raw_class {
		uint64_t count, amount;
	} classes[RAW_HISTOGRAMS][RAW_CLASSES];
};

struct raw_construct {
	enum raw_construct_kind kind;
	uint32_t module, holder_module; // + 1
	uint64_t address, holder_address;
	uint32_t region, master;
	uint64_t totals[RAW_TOTALS], lost_ns[RAW_OVERHEADS];
	bool is_open;
};

// Communication events and intervals have times in ticks. A slot that was never written is all 0.
struct raw_comm_event {
	uint64_t id, since, posted, start, end;
	int peer;
	uint32_t site, node, lead_up, of_call;
	uint8_t role, priority;
	bool is_unnumbered;
};

struct raw_interval {
	uint64_t start, end, ns;
	uint32_t lead_up, node;
	uint8_t activity, priority;
};

struct raw_channel {
	int peer;
	uint64_t messages, bytes;
};

struct raw_region {
	const char *name;
	uint32_t parent;
	uint64_t entries, ns;
};

struct raw_clock {
	uint64_t ticks, since_1970_ns;
	double ns_per_tick; // 0 if the file has none
};

struct raw_count {
	uint64_t count, enabled_ns, running_ns;
};

struct raw_code_block {
	uint64_t count, address;
	uint32_t module, size;
	enum raw_block_kind kind;
};

struct raw_region_times {
	uint64_t self_ns, off_cpu_ns, blocked_ns;
};

struct raw_file_use {
	uint32_t site, file;
	uint64_t calls, ns, bytes;
};

struct raw_allocations {
	uint32_t node;
	uint64_t allocations, allocated, at_peak, live;
};

struct raw_partner {
	uint32_t node;
	uint64_t ns, communicator;
	int64_t bytes; // -1 if not known
	enum raw_role role;
	int peer, tag, members;
	bool is_optional;
};

struct raw_resident {
	uint64_t ns, kib;
};

struct raw_thread {
	uint32_t number;
	GArray *nodes, *sites, *constructs;
	GArray *looks; // its second tree, until the end of the file joins that to `nodes`
	GArray *file_uses, *allocations, *partners;
	GArray *regions; // struct raw_region_times, by number
	enum raw_source source;
	bool is_timed_by_cycles; // in version 1, no task clock ran beside the cycle counter
	uint64_t threads, wall_ns, cpu_ns, user_ticks_ns, kernel_ticks_ns, no_cpu_ns;
	uint64_t outside_kernel_ns, outside_no_cpu_ns, outside_blocked_ns;
	uint32_t open_site; // + 1
	uint64_t open_ns;
	uint32_t open_file;
	uint32_t asleep_node;             // or 0
	uint64_t asleep_ns, uncounted_ns; // the latter is not in that node's value yet
	enum raw_awaited awaited;
	uint32_t awaited_thread;
	uint32_t last_node;
	uint64_t unseen_ns; // since the sample at last_node
	bool alive, faulted;
	int clock_khz;
	const char *cpus; // or NULL
	uint64_t start_ticks;
	bool is_mpi_helper, is_in_league;
	int largest_team, most_in_teams, most_workers;
	GArray *blocks; // struct raw_code_block
	GArray *comm_events, *intervals;
	bool is_traced;   // the trace has all its communication events
	GArray *timeline; // uint32_t: node << 2 | raw_activity
	uint64_t timeline_start;
	unsigned timeline_shift;
	unsigned comm_events_threshold, lead_ups_threshold;
	struct raw_count counts[RAW_MAX_EVENTS];
};

struct raw_event {
	const char *name; // NULL if there is no such event
	enum raw_event_role role;
	unsigned flops;
	int error;
	bool is_software;
};

struct raw_trace {
	uint64_t job_bytes; // 0 without --trace
	uint64_t size, cut_ticks;
	enum trace_cut cut;
	int error;
	GArray *open;              // struct raw_open_span
	const char *name, *damage; // of its file, once that has been read
};

struct raw_child {
	int pid, wait_status;
	uint64_t since_1970_ns;
};

struct raw_extent {
	uint64_t start, size;
};

struct raw_access {
	uint64_t pc, address;
	int64_t step;
	struct raw_extent block; // of the heap, if it is known
	uint16_t bytes;
	uint8_t pattern; // enum raw_pattern
	bool is_store, is_carried;
};

struct raw_replay {
	uint32_t module, thread, us;
	uint64_t low, high, pc, trips_left;
	double samples;   // that it stands for
	GArray *accesses; // struct raw_access
	GArray *pointers; // struct held_address, or NULL
};

struct raw_cache {
	uint64_t bytes;
	uint32_t cpus; // that share it
};

struct raw_generated {
	uint64_t start, size;
	uint64_t address; // of its struct raw_named_line
};

// A line of Python, or a piece of generated code, which has no file.
struct raw_named_line {
	uint64_t address;
	const char *name, *file;
	int first_line, line;
};

struct raw_process {
	const char *host, *job, *program, *command;
	int pid, parent_pid;
	uint64_t start_ticks, start_since_1970_ns;
	unsigned rate_hz;
	unsigned max_rate_hz; // the kernel's limit, or 0
	const char *node_notes, *host_cpus, *cpu_model;
	uint64_t cpu_code; // arch_cpu_model on its host, or 0

	int rank, size;  // -1 and 0 if unknown
	uint64_t launch; // as in RAW_RANK
	int launched;
	uint64_t before_mpi_ns;
	enum raw_mpi_state mpi_state;
	const char *mpi_library, *mpi_untimed;

	enum raw_ending ending;
	int ending_code;
	const char *executed;
	uint64_t wall_ns, next_write_ns, cpu_ns, peak_kib;
	uint64_t lifetime_cpu_ns; // with the time before its record began; 0 if unknown
	GArray *children;         // struct raw_child
	enum raw_source source;
	int hardware_error, clock_error;
	int paranoid; // -2 if unknown
	uint64_t lost[RAW_LOSSES];

	struct raw_event events[RAW_MAX_EVENTS];
	GArray *modules;    // struct binary_identity; unused entries have no path
	GArray *biases;     // of those
	GPtrArray *threads; // struct raw_thread

	const char *not_counted; // why nothing was counted, or ""; NULL without RAW_COUNTING
	uint64_t departures;     // from the counted copies
	GArray *code_modules;    // like `modules`

	const char *newest_input; // as in RAW_COUNTING
	uint64_t newest_input_ns;

	GPtrArray *replays;         // struct raw_replay
	struct raw_cache caches[3]; // by level - 1
	int vector_bits;

	uint32_t unread_python; // the version of a CPython whose frames are not read, or 0
	GArray *named_lines, *generated;

	struct raw_trace trace;
	struct raw_clock clock;
	GArray *channels, *resident;
	GPtrArray *files; // paths, by number - 1
	enum raw_allocator allocator;
	bool times_io;
	GArray *regions; // by number - 1. Nodes and sites may name more, if the file was cut

	int64_t modified;     // the file, in seconds since 1970
	const char *damage;   // why the record stops early, and where; or NULL
	bool could_not_write; // the damage is final, and not a write that is under way
	GStringChunk *strings;
	// The few records that are not about places, calls or messages, as they were in the file.
	GByteArray *head;
};
typedef struct raw_process RawProcess;

enum {
	RAW_MAX_RANKS = 1 << 22
};

// Fails if not even the process can be made out; later damage only sets `damage`.
struct raw_process *raw_process_parse(const void *bytes, size_t size, GError **error);
// Also fails for a file of another run than `job_key`, unless that is NULL.
struct raw_process *raw_process_read(const char *path, const char *job_key, GError **error);
// Its threads have only their numbers and counts.
struct raw_process *raw_process_from_head(struct cursor head);
void raw_process_free(struct raw_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawProcess, raw_process_free)

static inline struct raw_node *raw_node_at(const struct raw_thread *thread, uint32_t index)
{
	return &g_array_index(thread->nodes, struct raw_node, index);
}

static inline struct raw_site *raw_site_at(const struct raw_thread *thread, uint32_t index)
{
	return &g_array_index(thread->sites, struct raw_site, index);
}

static inline struct raw_construct *raw_construct_at(const struct raw_thread *thread,
						     uint32_t index)
{
	return &g_array_index(thread->constructs, struct raw_construct, index);
}

static inline double raw_construct_lost_ns(const struct raw_construct *construct)
{
	double ns = 0;
	for (int i = 0; i < RAW_OVERHEADS; i++)
		ns += (double)construct->lost_ns[i];
	return ns;
}

// Whether a timer has the time of the samples in this node's cells.
static inline bool raw_node_is_timed(const struct raw_node *node)
{
	return node->kind == RAW_CALL || (node->kind >= RAW_OPENMP && !node->parent);
}

static inline bool raw_node_is_profiler_mark(const struct raw_node *node)
{
	return node->kind == RAW_MARK && node->which == RAW_MARK_PROFILER;
}

static inline bool raw_node_is_cell_of(const struct raw_node *node, enum raw_metric metric)
{
	return node->kind == RAW_CELL && node->which == metric;
}

static inline bool raw_node_is_time(const struct raw_thread *thread, const struct raw_node *node)
{
	return raw_node_is_cell_of(node, RAW_SAMPLED_NS) ||
	       (thread->is_timed_by_cycles && raw_node_is_cell_of(node, RAW_FIRST_EVENT));
}

// Whether the node holds samples of one of the process's events.
static inline bool raw_node_is_event(const struct raw_node *node)
{
	return node->kind == RAW_CELL && node->which >= RAW_FIRST_EVENT &&
	       node->which < RAW_METRICS;
}
