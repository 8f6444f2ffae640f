// A merged profile in memory: the tables of profile.db (docs/internals/profile-format.md) as
// arrays. An id is an index into its table, or NONE. Strings belong to the profile, may be NULL
// where the schema says so, and are the user's own bytes: not always UTF-8, nor fit for a terminal.
#pragma once

#include "base/arrays.h"
#include "base/none.h"
#include "base/readers.h"
#include "format/raw.h"
#include "profile/kinds.h"
#include "profile/loop_bodies.h"

#include <glib.h>
#include <stdbool.h>

enum counting {
	NOT_COUNTED,
	COUNTED_EXACTLY,
	COUNTED_PARTLY,
	COUNTED_OTHER_WORK, // so different from the plain run's that no rate can be given
};

struct run {
	const char *command, *program, *mpi_library;
	int64_t started;    // seconds since 1970
	int64_t started_ns; // the same moment, to compare with files' times; 0 if unknown
	double wall_s;
	int exit_status; // NONE if unknown
	int complete, running;
	int unnamed_modules; // that hold time, but were gone or rebuilt at the merge
	int decoded;         // its machine has --count
	int ranks, hosts;
	int source;                // enum raw_source
	const char *source_reason; // why not a better one
	int rate_hz;
	int64_t samples, complete_stacks, lost_samples;
	const char *raw_stamp; // tells whether raw/ has changed since

	const char *cpu_model; // of rank 0, or NULL
	int places_states; // or else, in format 2, a state's caller is only code that ran after it
	int allocator;     // enum raw_allocator
	int64_t trace_limit; // in bytes; 0 without --trace
	int has_mixes;       // its locations have
	int vector_bits;     // the CPU's widest; 0 if not known
	int unused;          // a column that is part of the checksum in format 2

	// Of the counted run.
	int counting;
	int64_t counted_samples, missed_samples; // outside MPI calls: in counted code, and not
	double counted_wall_s;
	const char *counted_stamp; // of the last counted/ that was looked at, or NULL
};

// A note's code, by which a later step finds it. Stored in profile.db, so new ones go last.
enum note_topic {
	NOTE_RUN,
	NOTE_COUNTS,       // goes with the counts that the profile holds
	NOTE_ATTEMPT,      // why the last counted run was of no use
	NOTE_NO_FLOP_RATE, // a hint that counts make needless
	NOTE_TOPICS,
};

struct note {
	int is_warning; // or a hint
	const char *text;
	int topic;
};

struct module {
	const char *path, *name, *build_id;
	int is_system;          // a library, and so not the user's
	int64_t size, mtime_ns; // tell builds apart that have no ID; 0 if unknown
};

struct source_file {
	const char *path;
	GBytes *text;        // NULL if it was not kept
	const char *problem; // why not, or why it may not match
};

struct compiler {
	const char *name, *flags;
};

struct class
{
	const char *name;
};

struct function {
	const char *name;
	int kind, module, file, line, class, compiler;
	int is_starter; // the `main` that gfortran adds, which only calls the program
	enum {
		FROM_MODULE = 1,
		FROM_LIBRARY
	} origin; // not stored: function_is_library fills it in
};

struct loop {
	int function, parent, depth, file, line, end_line;
	int64_t address, end_address;
	int routine; // where the user wrote it, if that was inlined into the function; or NONE
};

// An instruction. For a function that is not code, its one place.
struct location {
	int64_t address;
	int loop, first_frame, frame_count;
	GBytes *work;       // of one execution (profile/work.h), or NULL
	const char *detail; // the file of a call on files, or the reason for a state; or NULL
	GBytes *mix;        // the work of the instructions that run as often as it does, or NULL
};

// The first frame of a location is the compiled function, and the others are inlined into it.
struct frame {
	int function, file, line;
};

// A phase that the program named. All its times but wall_s are of the selected threads.
struct region {
	const char *name;
	int parent;
	double entries;
	double wall_s; // by its own timer, on the slowest rank
	int slowest_rank;
	double self_s, total_s, wait_s;
	double time_s[TIME_KINDS]; // only the timed kinds
};

struct context {
	int parent, location;
	int region; // the same as its parent's
};

enum {
	METRIC_TIME,
	METRIC_CALLS,
	METRIC_FIRST_EVENT,
	MOST_METRICS = 64
};
enum metric_role {
	ROLE_REQUESTED,
	ROLE_CYCLES,
	ROLE_INSTRUCTIONS,
	ROLE_FLOPS,
	ROLE_VECTOR_FLOPS
};
enum metric_state {
	METRIC_MEASURED,
	METRIC_FAILED,
	METRIC_NEVER_RAN,
	METRIC_SILENT
};

struct metric {
	const char *name;
	int role, state, is_hardware; // from METRIC_FIRST_EVENT on
};

// The exact total of one of a thread's events. Those of a thread are together.
struct count {
	int thread, metric;
	double amount; // scaled up to the time that it was enabled
	double enabled_s, running_s;
};

enum ending {
	ENDED_EXIT,
	ENDED_EXEC,
	ENDED_SIGNAL,
	ENDED_ABORT,   // it called MPI_Abort
	ENDED_UNSEEN,  // it is gone, and its file just stops
	ENDED_UNKNOWN, // its file is damaged
	NOT_ENDED,
};

struct process {
	int rank; // NONE for a process outside the ranks, such as the script that starts them
	int world, world_size; // aggregate/processes/worlds.h
	int first_rank;        // what the world's rank 0 is numbered here
	const char *host, *command;
	const char *host_cpus; // as in "0-7,16-23", or NULL
	int pid;
	int ending, ending_code;
	int mpi_state; // enum raw_mpi_state
	int is_main;   // it is the rank's program, not a script around it or a child
	double wall_s, before_mpi_s;
	int64_t peak_kib;
	GBytes *resident; // profile/memory_values.h, or NULL

	const char *trace, *trace_problem; // its file in trace/, and what is wrong with it; or NULL
	int64_t trace_bytes, trace_cut_ticks;
	int trace_cut; // enum trace_cut
	// A moment in its ticks and as in timelines, and the length of a tick.
	int64_t clock_ticks;
	double clock_s, tick_s;
};

struct thread {
	int process, number;
	int lives;   // how many threads had this number in turn
	int working; // or an idle helper, whose time off the CPU is left out of the other tables
	double wall_s;
	double user_s, kernel_s, no_cpu_s, blocked_s; // add up to wall_s
	double time_s[TIME_KINDS]; // TIME_COMPUTE is what was sampled outside timed calls
	int64_t samples;
	int ended_process; // it crashed, or called abort or MPI_Abort
	int last_context;
	double unseen_s;    // from last_context to the end of its record
	double open_call_s; // how long it had been in a timed call at last_context, or 0
	double asleep_s;    // how long it had slept there, or 0
	int awaited;        // enum raw_awaited
	int awaited_thread; // the number, in its process, of the thread that it waits for
	int times_io;       // its calls on files were timed
	double wait_s;      // the part of its time in MPI that went in waiting
	double unknown_s;   // the part between ranks that may be waiting or transfer
	double setup_s;     // the part in starting and ending MPI that is no waiting
	int in_teams;       // its OpenMP constructs were timed
	int largest_team;   // that it was in; 0 if not known
	int at_once;        // the most threads of its process that worked at once; 0 if not known
	double joining_s;   // blocked while another thread of the program had the team
	double untimed_s;   // working for an OpenMP runtime outside any timed region
	// Of its time in OpenMP, what it lost to imbalance, to serial code, and to its master's
	// MPI calls.
	double imbalance_s, limited_s, idle_in_mpi_s;
	const char *cpus; // where it may run: hex digits of four CPUs each from 0 up, or NULL
	int clock_khz;    // 0 if it was not measured
	GBytes *work, *rate_inputs; // profile/work.h; NULL without counts
	GBytes *sampled_work;       // the same; NULL without mixes
	double start_s;             // of its timeline, since the run's first thread began
	double slot_s;              // of its timeline
};

// Of the thread with the same id: see profile/values.h.
struct thread_values {
	GBytes *packed;
	GBytes *mpi;      // profile/mpi_values.h, or NULL
	GBytes *openmp;   // profile/construct_values.h, or NULL
	GBytes *counted;  // profile/work.h; NULL if the counted run had no such thread
	GBytes *timeline; // profile/timeline.h, or NULL
	GBytes *trace;    // profile/trace_key.h, or NULL
	GBytes *memory;   // profile/memory_values.h, or NULL
};

// A message or collective that a thread was still waiting for at last_context. Those of a thread
// are together.
struct partner {
	int thread;
	int role;        // enum raw_role
	int peer;        // its rank in the thread's MPI world; NONE for any, and for a collective
	int tag;         // NONE for any, and for what has none
	int members;     // of the communicator; 0 for MPI_COMM_WORLD
	int is_optional; // the call may end without it
	int64_t communicator;
	int64_t bytes; // NONE if not known
};

struct instruction {
	int function;
	int64_t address;
	const char *text;
	int file, line, loop_depth;
};

// What a row of each view is about. Unnamed keys are NONE.
enum view {
	VIEW_FUNCTIONS,   // function
	VIEW_LINES,       // function, file, line
	VIEW_LOOPS,       // function, loop
	VIEW_CLASSES,     // class
	VIEW_MODULES,     // module
	VIEW_TREE,        // parent row, function, inlined
	VIEW_CALLS,       // caller, function
	VIEW_MPI,         // function (the call), caller, file, line; without a line, location
	VIEW_ADDRESSES,   // function, location
	VIEW_STATES,      // function (the state), caller, file, line, location (for the reason)
	VIEW_MPI_CALLERS, // parent row (the site), function (the call), caller (of the site's
			  // routine), file, line
	VIEW_LIBRARIES,   // module (a system library), function (the user's, that called it), file,
			  // line
	VIEW_IO,          // function (the call), caller, file, line, location (for the file)
	VIEW_IO_SITES,    // the same for all files together
	// These two have all the own time once. Without a function, they have a module.
	VIEW_ENTRIES,  // function (of a library); caller (the user's), file, line, if known
	VIEW_ROUTINES, // function (the user's routine, a timed call or a state)
	VIEWS,
};

// Whether a view's spread over the ranks is that of the total and not of the own time.
static inline bool view_spreads_total(enum view view)
{
	return view == VIEW_TREE || view == VIEW_CALLS;
}

struct row_key {
	int view, parent, function, caller, inlined, module, class, loop, location, file, line;
};

struct measure {
	double self, total, samples, total_samples;
};

struct row {
	struct row_key key;
	struct measure time; // in seconds
	double calls, bytes;
	// Over the ranks: of the total in the tree and the calls, otherwise of the own time.
	double min_s, max_s;
	double outside_ranks_s; // the part of that time that belongs to no rank
	int slowest_rank;
	int ranks; // how many have any time
	// Of the own time in MPI calls: waiting, how much of that is an estimate, and not known.
	double wait_s, estimated_wait_s, unknown_s;
	// Of a routine whose cost grows: its share in the first and the last quarter of the steps.
	double first_part, last_part;
	double most_instructions;   // of a function, counted in any one process
	double timed_s[TIME_KINDS]; // of a class: in the calls that it is the innermost class above
	int context;                // the one with the most of its own time
	GBytes *events; // a struct measure for each metric from METRIC_FIRST_EVENT, or NULL
	GBytes *work, *rate_inputs; // profile/work.h; NULL without counts
	GBytes *sampled_work;       // profile/work.h, or NULL
	GBytes *folded;             // profile/tree_nodes.h, or NULL
};

enum wait_kind {
	WAIT_LATE_SENDER,
	WAIT_LATE_RECEIVER,
	WAIT_COLLECTIVE,
	WAIT_LATE_BROADCAST,
	WAIT_EARLY_REDUCE,
	WAIT_EPOCH, // for the other side of MPI_Win_start or MPI_Win_wait
	WAIT_LOCK,
	WAIT_PROGRESS, // for the target of one-sided access to call MPI
	WAIT_KINDS,
};

// Whether a figure for waiting means anything, beside the time of which that is not known.
static inline bool wait_is_known(double wait_s, double unknown_s, double calls_s)
{
	const double negligible = 0.1;
	return unknown_s <= MAX(wait_s, negligible * calls_s);
}

// Where a chain of waits began. What is not known is NONE.
struct cause {
	int rank;
	int via_rank;       // the partner that was late, if that is another
	int activity;       // enum raw_activity
	int context, frame; // the frame is one of the context's
	int is_shared;      // the waiting rank runs that function too
};
#define NO_CAUSE ((struct cause){NONE, NONE, NONE, NONE, NONE, false})

// Wait rows, call buckets and traffic are sums over the selected threads, as the rows are.

// Waits on one call path, of one kind, with one cause on whichever rank.
struct wait_row {
	int site; // a row of VIEW_MPI
	int context, kind, is_sporadic;
	double seconds, estimated_s, calls;
	double between_polls_s; // in a loop of polls, but outside the calls
	int ranks, rank;        // how many waited, and which most
	double rank_s;
	struct cause cause; // on the rank that caused most
	int cause_ranks;
	double cause_rank_s;
};

struct call_bucket {
	int site, by, class; // as in RAW_SITE_CLASS
	double count, amount;
};

struct traffic {
	int from, to; // `to` is NONE for a process of another MPI job
	double messages, bytes;
};

// An OpenMP construct at one line, summed over the selected threads. Idle time and the runtime's
// own have a row for each function above them, at its costliest line.
struct construct_row {
	int kind; // enum raw_construct_kind
	int function, file, line;
	int location; // only without a line
	int context;  // with most of what was lost
	int holder;   // the frame that took the lock for most of the waiting
	int threads;  // of its largest team
	double count, time_s, work_s;
	double imbalance_s, synchronisation_s, limited_s, management_s;
	double lost_cpu_s; // of imbalance, synchronisation and limited: what lost CPU time explains
	double caused_s;   // waiting anywhere while its lock was held from here
};

// The threads with one number, of all ranks.
struct construct_thread {
	int construct, number;
	double work_s, wait_s, imbalance_s;
};

// What one of the user's lines did with memory, summed over the selected threads.
struct memory_row {
	int function, file, line;
	int context; // one of its call paths, with a large part of its bytes
	// With --memory. The peak is each process's own.
	double allocations, allocated_bytes, peak_bytes, live_bytes;
	// Its page faults: as RAW_GROWTH_KIB and RAW_REFAULT_NS, and all their time.
	double growth_bytes, refault_s, fault_s;
};

// One of the run's longest waits, which come first. Times are as in timelines.
struct long_wait {
	int thread, late_thread, context, kind;
	double start_s, wait_s;
};

enum table {
	TABLE_RUN,
	TABLE_NOTES,
	TABLE_MODULES,
	TABLE_FILES,
	TABLE_COMPILERS,
	TABLE_CLASSES,
	TABLE_FUNCTIONS,
	TABLE_LOOPS,
	TABLE_FRAMES,
	TABLE_LOCATIONS,
	TABLE_CONTEXTS,
	TABLE_METRICS,
	TABLE_PROCESSES,
	TABLE_THREADS,
	TABLE_VALUES,
	TABLE_COUNTS,
	TABLE_INSTRUCTIONS,
	TABLE_ROWS,
	TABLE_WAITS,
	TABLE_BUCKETS,
	TABLE_TRAFFIC,
	TABLE_REGIONS,
	TABLE_CONSTRUCTS,
	TABLE_CONSTRUCT_THREADS,
	TABLE_LONG_WAITS,
	TABLE_PARTNERS,
	TABLE_MEMORY,
	TABLE_BODIES,
	TABLE_ACCESSES,
	TABLES,
};

struct profile {
	GArray *tables[TABLES];
	GStringChunk *strings;
	struct readers readers; // of its most private source; stored as the mode of profile.db
};
typedef struct profile Profile;

// With every table empty.
struct profile *profile_create(void);
void profile_destroy(struct profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_destroy)

void profile_clear(struct profile *profile, enum table table);
// Equal strings give the same pointer, and NULL gives NULL.
const char *profile_intern(struct profile *profile, const char *string);
// Copies the item and returns its id. Pointers into the table do not outlive this.
int profile_add(struct profile *profile, enum table table, const void *item);
// Returns the note, whose topic is NOTE_RUN unless the same text was there already.
struct note *profile_note(struct profile *profile, bool is_warning, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

static inline int profile_count(const struct profile *profile, enum table table)
{
	return (int)profile->tables[table]->len;
}

#define ACCESSOR(type, table)                                                                      \
	static inline struct type *type##_at(const struct profile *profile, int id)                \
	{                                                                                          \
		return &g_array_index(profile->tables[table], struct type, id);                    \
	}
ACCESSOR(note, TABLE_NOTES)
ACCESSOR(module, TABLE_MODULES)
ACCESSOR(source_file, TABLE_FILES)
ACCESSOR(compiler, TABLE_COMPILERS)
ACCESSOR(class, TABLE_CLASSES)
ACCESSOR(function, TABLE_FUNCTIONS)
ACCESSOR(loop, TABLE_LOOPS)
ACCESSOR(frame, TABLE_FRAMES)
ACCESSOR(location, TABLE_LOCATIONS)
ACCESSOR(context, TABLE_CONTEXTS)
ACCESSOR(metric, TABLE_METRICS)
ACCESSOR(process, TABLE_PROCESSES)
ACCESSOR(thread, TABLE_THREADS)
ACCESSOR(thread_values, TABLE_VALUES)
ACCESSOR(count, TABLE_COUNTS)
ACCESSOR(instruction, TABLE_INSTRUCTIONS)
ACCESSOR(row, TABLE_ROWS)
ACCESSOR(wait_row, TABLE_WAITS)
ACCESSOR(call_bucket, TABLE_BUCKETS)
ACCESSOR(traffic, TABLE_TRAFFIC)
ACCESSOR(region, TABLE_REGIONS)
ACCESSOR(construct_row, TABLE_CONSTRUCTS)
ACCESSOR(construct_thread, TABLE_CONSTRUCT_THREADS)
ACCESSOR(long_wait, TABLE_LONG_WAITS)
ACCESSOR(partner, TABLE_PARTNERS)
ACCESSOR(memory_row, TABLE_MEMORY)
ACCESSOR(body, TABLE_BODIES)
ACCESSOR(array_access, TABLE_ACCESSES)
#undef ACCESSOR

// In the order of the table.
#define for_each_row(item, profile, of_view)                                                       \
	for_each (const struct row, item, (profile)->tables[TABLE_ROWS])                           \
		if (item->key.view == (of_view))

static inline struct run *run_of(const struct profile *profile)
{
	return &g_array_index(profile->tables[TABLE_RUN], struct run, 0);
}

// The compiled function that a location or a context is in.
int location_function(const struct profile *profile, int location);
int context_function(const struct profile *profile, int context);
static inline const struct function *function_in(const struct profile *profile, int context)
{
	return function_at(profile, context_function(profile, context));
}
// The `detail` of the context's location.
const char *context_detail(const struct profile *profile, int context);
// The file of a row of VIEW_IO, or the reason of one of VIEW_STATES; or NULL.
const char *row_detail(const struct profile *profile, const struct row *row);
// An MPI call, or one of MPI-IO.
bool function_is_mpi(const struct function *function);
// enum state, or NONE for a function that is no state.
int function_state(const struct function *function);
// MPI's C++ bindings are compiled into the program.
static inline bool function_is_mpi_binding(const struct function *function)
{
	return g_str_has_prefix(function->name, "MPI::");
}

static inline int location_innermost_frame(const struct location *location)
{
	return location->first_frame + location->frame_count - 1;
}

// users_code.c:
// Code in the user's modules.
bool function_is_users(const struct profile *profile, int id);
// Code in a library, or compiled from one into the user's modules.
bool function_is_library(const struct profile *profile, int id);
// Code that has no symbol, and so is called "libm.so.6+0x1a20".
bool function_is_nameless(const struct profile *profile, const struct function *function);
// Code that is the user's, has a name, and was not added by the compiler.
bool function_is_user_written(const struct profile *profile, int id);
// The innermost of its frames that the user wrote, or NULL.
const struct frame *location_users_frame(const struct profile *profile, int location);
// The user's routine that a location counts for: the one with its loop, or else the outermost of
// its frames that the user wrote. NONE if there is none.
int location_routine(const struct profile *profile, int location);
static inline int loop_routine(const struct loop *loop)
{
	return loop->routine == NONE ? loop->function : loop->routine;
}
// The innermost of its frames that the user wrote, or else of all.
const struct frame *context_frame(const struct profile *profile, int context);
// The nearest context, from this one up, that the user wrote; failing that, one in the user's
// modules, or else in any code. NONE gives NONE.
int context_in_user_code(const struct profile *profile, int context);
// The frames of the user's own calls, from a context outwards. Returns how many it filled in.
int context_user_frames(const struct profile *profile, int context, const struct frame **frames,
			int most);
// Takes each packaged module for a library if the user's own code calls it. One that only a
// packaged program calls is part of that program.
void profile_find_libraries(struct profile *profile);

// A filter that ends with the reader of its pipe has not died.
bool process_was_cut_off(const struct process *process);

// Whether it only stands for calls that are timed, as "[MPI]" does.
bool module_is_timed(const struct profile *profile, int module);
bool module_is_c_library(const struct profile *profile, int module);
bool module_is_openmp(const struct profile *profile, int module);
// Whether counts and rates are about its code: not the runtimes of MPI and OpenMP, which spin for
// as long as they wait, nor the vDSO, which has no file to decode.
bool module_does_work(const struct profile *profile, int module);

// The mean over the threads that measured it; 0 if none did.
double profile_clock_ghz(const struct profile *profile);
