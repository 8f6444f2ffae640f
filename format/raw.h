// The raw file of one process: a header, then checksummed blocks of records.
// A record is its type, its length and its fields; numbers are LEB128 and a string is its length
// and bytes. Values are running totals, so the last record about a thing is the one that holds.
// Readers skip types that they do not know and read absent trailing fields as 0: new logs and
// new fields need no new version.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RAW_MAGIC "SMPLRAW\n"
#define RAW_VERSION 2
// Marks the first of RAW_PROCESS's lines for the report as the reason why flops are not counted.
#define RAW_NO_FLOP_RATE "No flop rate: "

struct raw_header {
	char magic[8];
	uint32_t version;
	uint32_t header_size;
	// errno of the last write if it failed. Set in place, which a full disk still allows.
	uint32_t write_error;
	uint32_t reserved;
};

struct raw_block_header {
	uint32_t size; // of the records that follow
	uint32_t checksum;
};

enum {
	RAW_MAX_BLOCK = 1 << 16,
	RAW_MAX_STRING = 4096,
	RAW_MAX_DEPTH = 1024,
	RAW_MAX_THREADS = 1 << 14,
	RAW_MAX_NODES = 1 << 21, // of one thread
	RAW_MAX_MODULES = 1 << 14,
	RAW_MAX_EVENTS = 24,
	RAW_MAX_CODE_BLOCKS = 1 << 21,
	RAW_MAX_REGIONS = 1000,
	RAW_MAX_CONSTRUCTS = 1 << 18, // of one thread
	RAW_MAX_SLOTS = 4096,         // of a timeline
	RAW_MAX_CHANNELS = 1 << 18,
	RAW_MAX_FILES = 1 << 12,
	RAW_MAX_PARTNERS = 32,
	RAW_MAX_RESIDENT = 256,
	RAW_MAX_FILE_USES = 1 << 16,   // of one thread
	RAW_OTHER_JOB = (1 << 22) - 1, // as a peer: a process outside MPI_COMM_WORLD
	RAW_MAX_LOG = 1 << 16,         // entries
	RAW_KEEPS_NOTHING = 255,       // as a log's threshold
	// Class n has the amounts from 2 to the n - 1 up to below 2 to the n. Class 0 has only 0.
	RAW_CLASSES = 44,
	RAW_FIRST_LONG_CLASS = 18, // calls of 131 us or more take their stack
};

enum raw_record {
	// host, job, program, command, pid, parent pid, start in /proc's ticks, start since 1970 in
	// ns, rate, whether forked without exec, the kernel's highest rate, lines for the report,
	// the host's CPUs as in "0-7,16-23", their model, raw_allocator, their arch_cpu_model
	RAW_PROCESS = 1,
	// rank + 1 (0: none), size, raw_mpi_state, MPI library, why its calls are not timed, a name
	// that the processes of one start of a launcher share, how many that launcher started (0:
	// unknown), ns until the call that started MPI
	RAW_RANK,
	// index, name, raw_event_role, flops a count, errno if it failed to open, whether it is
	// software
	RAW_EVENT,
	// index, path, build ID, size, modification time in ns, load bias
	RAW_MODULE,
	// Selects the thread that later sites, nodes, values, times and counts belong to: its
	// number
	RAW_THREAD,
	// index, name of the call, module + 1, address, calls, ns, bytes; how many of the calls
	// were polls that found nothing, their ns, and the idle ns between polls; how many
	// completed a communication event; its region's number
	RAW_SITE,
	// index, parent index, raw_node_kind, then for a frame: module + 1 (0: unknown code),
	// address; for the others: site index, raw_mark, raw_metric or construct index. A cell of
	// RAW_KERNEL_NS or RAW_BLOCKED_NS also has its reason, or "". Index 0 is the root.
	RAW_NODE,
	// index of a cell node, count, value
	RAW_VALUE,
	// Of the selected thread: raw_source; how many threads had this number
	// ns: wall, CPU, user, kernel, waiting for a CPU
	// ns outside calls that no sample covers: kernel, waiting for a CPU, blocked
	// the open call's site + 1, and its ns; the node last seen
	// whether the thread lives; whether it caused a fatal signal; ns since it was last seen
	// its CPU's mean clock rate in kHz (0: not measured)
	// the CPUs that it may run on, as hex digits of four CPUs each from CPU 0 up
	// its start in ticks; whether the MPI library started it
	// the size of its largest OpenMP team; the most threads, and the most workers, in all
	// teams of the process when it opened one; whether it led a team of `teams` for another
	// the number of the open call's file, or 0
	RAW_TIMES,
	// event index, count, ns enabled, ns running
	RAW_COUNT,
	// raw_loss, how many
	RAW_LOSS,
	// Ends each write: raw_ending, its code, the program of an exec, ns since the start, ns
	// until the next write, CPU ns of the whole process, peak memory in KiB, raw_source, errno
	// of the hardware and of the clock source, kernel.perf_event_paranoid + 2 (0: unknown), CPU
	// ns since the process was forked
	RAW_STATUS,
	// Only from a counted run, when the process ends, as are RAW_CODE_MODULE and
	// RAW_CODE_BLOCK. Samples inside counted code are RAW_MARK_PROFILER's there, so a frame's
	// samples outside calls are what was missed. Times that a thread left the counted copies,
	// why nothing was counted (or ""), the newest older file that the run read (or ""), and
	// that file's time
	RAW_COUNTING,
	// As RAW_MODULE, with indices of their own
	RAW_CODE_MODULE,
	// Of the selected thread: index, count, code module's index, address, size, raw_block_kind.
	// Blocks may overlap and repeat, and then add up.
	RAW_CODE_BLOCK,
	// A moment in ticks and in ns since 1970, and the length of a tick in 2^-32 ns. The
	// processes of a host have the same ticks.
	RAW_CLOCK_RATE,
	// What the process sent to a rank; a rank may have several: index, world rank, messages,
	// bytes
	RAW_CHANNEL,
	// Of the selected thread: site index, raw_histogram, class, count, ns or bytes
	RAW_SITE_CLASS,
	// The thresholds of the selected thread's logs of RAW_COMM_EVENT and RAW_LEAD_UP: entries
	// of a lower priority are void
	RAW_LOGS,
	// A message or collective that a call completed (docs/internals/waits.md): slot, priority,
	// an ID that all its ranks share, raw_role, peer's world rank + 1, site index, the call's
	// node or 0, its lead-up or 0, how many such events the call completed, the call's end in
	// ticks; ticks back from there to the call's start, to the event's post, and to the end of
	// the last event with that peer (0: none); whether other events may have its ID
	RAW_COMM_EVENT,
	// What came before logged calls: slot, priority, lead-up, raw_activity, node, end in ticks,
	// length in ticks, ns that it stands for
	RAW_LEAD_UP,
	// A named region: number (from 1), its parent's or 0, name, entries, ns of the thread that
	// was longest in it
	RAW_REGION,
	// Of the selected thread, an OpenMP construct (docs/internals/openmp.md): index,
	// raw_construct_kind, module + 1, address, its named region's number; module + 1 and
	// address of the place that held the lock; the thread that an idle one waits for; each
	// raw_construct_total; ns of each raw_overhead; whether the thread is waiting there now
	RAW_CONSTRUCT,
	// Part of the selected thread's timeline: its start in ticks, n for slots of 2 to the n
	// ticks (a higher n voids all before), the first slot here, and a string with a LEB128
	// number for each slot: 1 + (node << 2 | raw_activity)
	RAW_TIMELINE,
	// With --trace: the job's limit and the trace file's size in bytes, trace_cut, its time in
	// ticks, the errno of a failed write
	RAW_TRACE,
	// What had not ended at the last RAW_TRACE: thread number, trace_kind, index, end so far
	// and length in ticks
	RAW_TRACE_OPEN,
	// In the trace file (format/trace.h): index, the ID that both ends share, the
	// communicator's ID, peer's world rank + 1
	RAW_TRACE_CHANNEL,
	// In the trace file: thread number, and then its next events up to the record's end
	RAW_TRACE_EVENTS,
	// A child that the process has waited for: pid, wait status, when in ns since 1970
	RAW_CHILD,
	// Of the selected thread, in a region but in none inside it: the region's number, ns, ns
	// off the CPU, and the part of those in which the thread gave up the CPU itself
	RAW_REGION_TIMES,
	// A file that the process has used: number (from 1), path. Past a limit, the path is a
	// pattern with *
	RAW_FILE,
	// Of the selected thread, one site's calls on one file: index, site index, file number,
	// calls, ns, bytes
	RAW_FILE_USE,
	// Until the next RAW_THREAD, nodes and values are of the selected thread's second tree: the
	// stacks at which the helper thread has found it asleep
	RAW_LOOKS,
	// Where the selected thread sleeps now: a node of its second tree or 0, ns since it fell
	// asleep, ns of a timed sleep that no node has yet, raw_awaited, the number of the thread
	// that it waits for
	RAW_ASLEEP,
	// One of the things that the selected thread's open call or loop of polls has long been
	// waiting for; RAW_TIMES voids all before. The call's node, ns since the wait began,
	// raw_role, peer's world rank + 3, tag + 8, bytes + 1 (0: unknown), the communicator's ID,
	// its size (0: MPI_COMM_WORLD), whether the call may end without it
	RAW_PARTNER,
	// The process's resident memory at one time, which voids those with a higher index: index,
	// ns since the start, KiB
	RAW_RESIDENT,
	// Of the selected thread, with --memory: index, node, allocations in 256ths, bytes
	// allocated, bytes live when the process had the most, bytes live now
	RAW_ALLOCATIONS,
	// A sample's loop, replayed (docs/internals/loops.md): module + 1, the lowest address of
	// its instructions, from there the highest and the sample's, thread number, time in us
	// modulo RAW_REPLAY_US_WRAP, n if it stands for 2 to the n samples, about the trips left +
	// 1 (0: unknown). Then for each load and store: its instruction from the lowest,
	// raw_pattern and flags, bytes, and with folded signs its step and its address (0: unknown)
	// from the last
	RAW_REPLAY,
	// This and the next three have a 0 before their fields.
	// A block of the C library's heap: start, size (0: it is gone)
	RAW_HEAP_BLOCK,
	// An address that the next replay's registers or memory held: where, the address
	RAW_POINTER,
	// The bits of the CPU's widest vectors
	RAW_VECTORS,
	// A cache for data: level, KiB, how many CPUs share it
	RAW_CACHE,
	// The process has a CPython: its PY_VERSION_HEX (1: before 3.10), whether its frames are
	// read
	RAW_PYTHON,
	// What an address in RAW_PYTHON_MODULE stands for: the address, function, file, the
	// function's first line, the line
	RAW_PYTHON_LINE,
	// Whole lines of the process's perf map, which names addresses in RAW_GENERATED_MODULE
	RAW_PERF_MAP,
};

enum {
	RAW_REPLAY_US_WRAP = 1 << 28,
	RAW_HIGHEST_RARITY = 16,
	// Places of RAW_POINTER that are no addresses. Registers have their numbers from DWARF.
	RAW_FRAME_TOP = 1,
	RAW_FIRST_REGISTER,
};

// How the address of a load or store changes from trip to trip. A later one overrules an earlier.
enum raw_pattern {
	RAW_STRIDED,   // by equal steps, or not at all
	RAW_IRREGULAR, // it is calculated, with unequal steps
	RAW_UNKNOWN_PATTERN,
	RAW_INDIRECT, // it depends on loaded data
	RAW_PATTERNS,
	RAW_IS_STORE = 4,
	RAW_IS_CARRIED = 8, // a floating-point number passes through it to a later trip
};

static inline uint64_t raw_fold_sign(int64_t number)
{
	return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline int64_t raw_unfold_sign(uint64_t number)
{
	return (int64_t)(number >> 1 ^ -(number & 1));
}

enum {
	RAW_PEER_BIAS = 3,
	RAW_TAG_BIAS = 8,
	RAW_WHOLE_ALLOCATION = 256
};

enum raw_allocator {
	RAW_ALLOCATOR_IGNORED, // without --memory
	RAW_ALLOCATOR_SAMPLED,
	RAW_ALLOCATOR_BUILT_IN, // the executable has its own malloc, so its calls cannot be seen
	RAW_ALLOCATOR_STATES,
};

enum raw_awaited {
	RAW_AWAITS_UNKNOWN,
	RAW_AWAITS_MUTEX,  // that the other thread holds
	RAW_AWAITS_ENDING, // of the other thread
	RAW_AWAITED_KINDS,
};

enum raw_construct_kind {
	RAW_OMP_PARALLEL, // its address, and a task's, is the body's if that is known
	RAW_OMP_BARRIER,
	RAW_OMP_SINGLE,
	RAW_OMP_CRITICAL,
	RAW_OMP_LOCK,
	RAW_OMP_ATOMIC,
	RAW_OMP_ORDERED,
	RAW_OMP_TASK,
	RAW_OMP_TASKWAIT,
	RAW_OMP_TASKGROUP,
	RAW_OMP_TASKLOOP,
	RAW_OMP_IDLE,    // a worker between regions; no address
	RAW_OMP_RUNTIME, // samples in the runtime outside its timed calls; only in profiles
	RAW_OMP_KINDS,
};

enum raw_construct_total {
	RAW_INSTANCES,     // what a team does together counts only in its master
	RAW_INSIDE_NS,     // from entry to exit, less its own overheads
	RAW_WORK_NS,       // the same, less those of the constructs inside it too
	RAW_TO_BARRIER_NS, // from the barrier before it until the thread came to its barrier
	RAW_ABSENT_NS,     // idle outside the thread's life, and so no part of its RAW_TIMES
	RAW_TOTALS,
};

enum raw_overhead {
	RAW_IMBALANCE,
	RAW_SYNCHRONISATION,
	RAW_LIMITED,
	RAW_MANAGEMENT,
	RAW_OVERHEADS,
};

enum raw_histogram {
	RAW_BY_DURATION, // calls, but for polls that found nothing
	RAW_BY_SIZE,     // messages sent, and collectives
	RAW_HISTOGRAMS,
};

// A rank's part in a communication event.
enum raw_role {
	RAW_SENDS,
	RAW_RECEIVES,
	RAW_PROBES,        // sees a message and leaves it
	RAW_N_TO_N,        // a collective without a root
	RAW_ONE_TO_N_ROOT, // the root of a broadcast or scatter
	RAW_ONE_TO_N_LEAF,
	RAW_N_TO_ONE_ROOT, // the root of a reduction or gather
	RAW_N_TO_ONE_LEAF,
	// The two ends of what is no message of the program's: a rank's part in a neighbourhood
	// collective with one neighbour, or the start or end of a one-sided epoch.
	RAW_SIGNALS,
	RAW_AWAITS,
	// Calls that take a window's lock or flush under it, and those that release it. All of one
	// window have the same ID.
	RAW_LOCKS_SHARED,
	RAW_LOCKS_EXCLUSIVE,
	RAW_UNLOCKS_SHARED,
	RAW_UNLOCKS_EXCLUSIVE,
	RAW_UNPAIRED, // its partners cannot be found
	RAW_ROLES,
};

static inline bool raw_role_sends(enum raw_role role)
{
	return role == RAW_SENDS || role == RAW_SIGNALS;
}

static inline bool raw_role_is_of_pair(enum raw_role role)
{
	return role <= RAW_PROBES || role == RAW_SIGNALS || role == RAW_AWAITS;
}

static inline bool raw_role_is_collective(enum raw_role role)
{
	return role >= RAW_N_TO_N && role <= RAW_N_TO_ONE_LEAF;
}

static inline bool raw_role_is_of_lock(enum raw_role role)
{
	return role >= RAW_LOCKS_SHARED && role <= RAW_UNLOCKS_EXCLUSIVE;
}

static inline bool raw_role_is_numbered(enum raw_role role)
{
	return role != RAW_PROBES && !raw_role_is_of_lock(role);
}

enum raw_activity {
	RAW_RAN,       // at the node, which may be a call
	RAW_IN_KERNEL, // the node is a cell of that metric, as for RAW_BLOCKED
	RAW_WITHOUT_CPU,
	RAW_BLOCKED,
	RAW_ACTIVITIES,
};

// What a RAW_CODE_BLOCK counts.
enum raw_block_kind {
	RAW_BLOCK_RUNS, // executions of each instruction in it
	// The same, all reached by not taking the conditional branch that ends at its address.
	// Every such branch has one, perhaps of size 0, so the branch was taken in all its other
	// executions.
	RAW_BLOCK_FALLS,
	RAW_BLOCK_REPEATS, // elements moved by the one `rep movs`, `stos` or `lods` in it
};

enum raw_node_kind {
	RAW_FRAME, // an address inside the instruction that was running or calling
	RAW_CALL,
	RAW_MARK,
	RAW_CELL, // holds one metric of its parent
	// An OpenMP construct. Its own cells are of the thread's waiting there. Below a parallel
	// region come the frames of its body, and in a worker the runtime's that lead to that.
	RAW_OPENMP,
	RAW_OPENMP_ALONE, // a parallel region with one thread
};

enum raw_mark {
	RAW_MARK_INCOMPLETE,        // the callers below could not be found
	RAW_MARK_TRUNCATED,         // the callers below were left out at a limit
	RAW_MARK_PROFILER,          // samples of our own work
	RAW_FIRST_REGION_MARK = 16, // plus a region's number: all below happened in it
};

enum raw_metric {
	RAW_SAMPLED_NS, // version 1 has none with the hardware source: event 0 stands for time
	RAW_CALL_NS,    // timed calls; what the site's total has beyond these has no stack
	// Outside timed calls. A cell without a reason says nothing of the place but its region.
	RAW_KERNEL_NS,
	RAW_BLOCKED_NS,
	RAW_FIRST_EVENT,
	RAW_METRICS = RAW_FIRST_EVENT + RAW_MAX_EVENTS,
	// Of page faults: by how much they raised the process's peak memory, and the time of those
	// that did not, as their pages had been given back before.
	RAW_GROWTH_KIB = 61,
	RAW_REFAULT_NS,
	RAW_NO_CPU_NS,           // only its region tells anything
	RAW_FIRST_CLASS_NS = 64, // plus a class: a call's long calls of that duration
};

#define RAW_PYTHON_MODULE "[Python]"
#define RAW_GENERATED_MODULE "[generated code]"
#define RAW_PAGE_FAULT "page fault"

enum raw_source {
	RAW_HARDWARE,
	RAW_CLOCK,
	RAW_TIMER,
	RAW_NO_SOURCE
};

enum raw_event_role {
	RAW_ROLE_OTHER,
	RAW_ROLE_CYCLES,
	RAW_ROLE_INSTRUCTIONS,
	RAW_ROLE_FLOPS, // of unknown width
	RAW_ROLE_SCALAR_FLOPS,
	RAW_ROLE_VECTOR_FLOPS,
};

enum raw_mpi_state {
	RAW_MPI_NONE,
	RAW_MPI_STARTED,
	RAW_MPI_FINISHED
};

enum raw_ending {
	RAW_RUNNING,
	RAW_EXITED,
	RAW_SIGNALLED,
	RAW_ABORTED,
	RAW_EXECUTED
};

enum {
	RAW_EXEC_WITHOUT_SAMPLER = 1 // as the code of an exec: its environment lacks our variables
};

enum raw_loss {
	RAW_LOST_MEMORY,      // samples or calls that there was no memory for
	RAW_LOST_CONTEXTS,    // samples past RAW_MAX_NODES
	RAW_LOST_LATE,        // samples that waited behind a blocked signal
	RAW_LOST_UNWINDER,    // samples taken while libunwind was missing
	RAW_LOST_THREADS,     // threads that were not sampled at all
	RAW_LOST_DESCRIPTORS, // threads that fell back on the timer to leave descriptors free
	RAW_LOST_CLOSED,      // times that the program closed our events
	RAW_LOST_SIGNAL,      // threads that gave our signal up to the program
	RAW_LOST_SLOWED,      // times that the rate was lowered because samples took too long
	RAW_LOST_FORKING,     // samples in new code before our start, or while a thread forked
	RAW_LOST_CHANNELS,    // messages past the limit of channels
	RAW_LOST_REGIONS,     // begun past a limit
	RAW_LOST_REGION_ENDS, // of regions that the thread had not begun
	RAW_LOST_CONSTRUCTS,  // OpenMP constructs past a limit
	RAW_LOST_HANDLER,     // 1 if a bare system call has replaced our signal's handler
	RAW_LOST_REQUESTS,    // MPI requests that there was no memory to follow
	RAW_LOST_ALLOCATIONS, // sampled ones that there was no memory to follow
	RAW_LOSSES,
};

// Scatters the bits of a number, for names that ranks work out alike. Signal-safe.
static inline uint64_t raw_mix(uint64_t number)
{
	number = (number ^ number >> 31) * 0x9e3779b97f4a7c15U;
	number = (number ^ number >> 29) * 0xd1342543de82ef95U;
	return number ^ number >> 32;
}

// FNV-1a. Signal-safe.
static inline uint32_t raw_checksum(const uint8_t *bytes, size_t size)
{
	uint32_t hash = 2166136261U;
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 16777619U;
	return hash;
}
