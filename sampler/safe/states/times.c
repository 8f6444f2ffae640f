#include "sampler/safe/states/times.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"

#include <time.h>

// The kernel's clocks of one thread, as pthread_getcpuclockid encodes the last of them.
enum cpu_clock {
	USER_AND_KERNEL_TICKS,
	USER_TICKS,
	EXACT
};

static uint64_t cpu_clock_ns(int tid, enum cpu_clock which)
{
	return sys_clock_ns((int)(~(unsigned)tid << 3 | 4 | which));
}

uint64_t times_own_user_ns(void)
{
	return cpu_clock_ns(0, USER_TICKS);
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

void times_own_ticks(uint64_t *user_ns, uint64_t *kernel_ns)
{
	// In this order, a tick between the two readings is the kernel's, as it should be.
	*user_ns = times_own_user_ns();
	*kernel_ns = excess(cpu_clock_ns(0, USER_AND_KERNEL_TICKS), *user_ns);
}

uint64_t times_cpu_ns(int tid)
{
	return cpu_clock_ns(tid, EXACT);
}

void times_read_task_file(int tid, const char *name, char *text, size_t size)
{
	char path[64] = "/proc/self/task/";
	text_append_number(path, sizeof path, tid);
	text_append(path, sizeof path, name);
	sys_read_file(path, text, size);
}

uint64_t times_run_queue_ns(int tid)
{
	char line[96];
	times_read_task_file(tid, "/schedstat", line, sizeof line);
	const char *field = line;
	text_take_number(&field);
	return text_take_number(&field);
}

static struct thread_clocks read_clocks(int tid, bool may_open_files)
{
	struct thread_clocks now = {.waiting = may_open_files ? times_run_queue_ns(tid) : 0,
				    .user = cpu_clock_ns(tid, USER_TICKS),
				    .cpu = cpu_clock_ns(tid, EXACT)};
	now.kernel = excess(cpu_clock_ns(tid, USER_AND_KERNEL_TICKS), now.user);
	now.wall = sys_clock_ns(CLOCK_MONOTONIC);
	return now;
}

static struct thread_clocks difference(struct thread_clocks a, struct thread_clocks b)
{
	return (struct thread_clocks){excess(a.wall, b.wall), excess(a.cpu, b.cpu),
				      excess(a.user, b.user), excess(a.kernel, b.kernel),
				      excess(a.waiting, b.waiting)};
}

static struct thread_clocks sum(struct thread_clocks a, struct thread_clocks b)
{
	return (struct thread_clocks){a.wall + b.wall, a.cpu + b.cpu, a.user + b.user,
				      a.kernel + b.kernel, a.waiting + b.waiting};
}

static void advance_sequence(struct times *times)
{
	__atomic_fetch_add(&times->sequence, 1, __ATOMIC_SEQ_CST);
}

static void begin_life(struct times *times, int tid, struct thread_clocks at_start)
{
	advance_sequence(times);
	times->at_start = at_start;
	times->tid = tid;
	times->threads++;
	advance_sequence(times);
}

void times_start(struct times *times, bool may_open_files)
{
	int tid = (int)sys(SYS_gettid);
	begin_life(times, tid, read_clocks(tid, may_open_files));
}

void times_start_from_creation(struct times *times)
{
	uint64_t age_ns = ticks_to_ns(ticks_between(times->created_ticks, ticks_now()));
	begin_life(times, (int)sys(SYS_gettid),
		   (struct thread_clocks){.wall = sys_clock_ns(CLOCK_MONOTONIC) - age_ns});
}

uint64_t times_stop(struct times *times, bool may_open_files)
{
	// To read /proc costs as much as a short thread does, and one that never slept needs none.
	struct rusage usage = {0};
	bool never_slept = !times->at_start.cpu && !sys(SYS_getrusage, RUSAGE_THREAD, &usage) &&
			   !usage.ru_nvcsw;
	struct thread_clocks life = difference(
		read_clocks(times->tid, may_open_files && !never_slept), times->at_start);
	if (never_slept)
		life.waiting = excess(life.wall, life.cpu);
	advance_sequence(times);
	times->of_earlier_threads = sum(times->of_earlier_threads, life);
	times->tid = 0;
	advance_sequence(times);
	return life.cpu;
}

struct gap times_divide_gap(struct times *times, uint64_t gap_ns, uint64_t wall_ns,
			    uint64_t scheduled_ns)
{
	struct rusage usage = {0};
	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	struct thread_clocks clocks = read_clocks(0, false);
	struct gap_clocks now = {
		times->at_reading.wall + wall_ns, times->sampled_ns, clocks.cpu,     scheduled_ns,
		clocks.user + clocks.kernel,      usage.ru_nvcsw,    usage.ru_nivcsw};
	struct gap gap = gap_divide(&times->at_reading, &now, gap_ns, process.kernel_tick_ns);
	times->at_reading = now;
	times->samples_since_reading = 0;
	STORE(times->gaps.stalled, times->gaps.stalled + gap.stalled);
	STORE(times->gaps.off_cpu, times->gaps.off_cpu + gap.off_cpu);
	STORE(times->gaps.stolen, times->gaps.stolen + gap.stolen);
	__atomic_fetch_add(&process.stalled_ns, gap.stalled, __ATOMIC_RELAXED);
	return gap;
}

static bool read_total(struct times *times, struct thread_clocks *total)
{
	uint32_t sequence = LOAD(times->sequence);
	int tid = times->tid;
	*total = times->of_earlier_threads;
	if (tid) {
		struct thread_clocks now = read_clocks(tid, true);
		if (!now.cpu) // it left without telling us
			return false;
		*total = sum(*total, difference(now, times->at_start));
	}
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return sequence % 2 == 0 && sequence == LOAD(times->sequence);
}

// Left as it was once the thread has ended.
static void read_affinity(struct times *times)
{
	uint8_t mask[sizeof times->cpus / 2] = {0};
	int tid = LOAD(times->tid);
	if (!tid || sys(SYS_sched_getaffinity, tid, sizeof mask, mask) < 0)
		return;
	size_t length = 0;
	for (size_t i = 0; i < 2 * sizeof mask; i++) {
		times->cpus[i] = "0123456789abcdef"[mask[i / 2] >> i % 2 * 4 & 15];
		if (times->cpus[i] != '0')
			length = i + 1;
	}
	times->cpus[length] = '\0';
}

// The kernel takes a stall of a virtual CPU for CPU time, and stolen time for none of its states.
static void add_lost_cpu(struct times *times)
{
	struct thread_clocks total = times->by_kernel.total;
	uint64_t stalled = LOAD(times->gaps.stalled), off_cpu = LOAD(times->gaps.off_cpu);
	uint64_t stolen = LOAD(times->gaps.stolen);
	if (stolen + total.waiting < off_cpu)
		stolen = off_cpu - total.waiting;
	uint64_t outside = LOAD(times->lost_outside_ns), lost = stalled + off_cpu + 1;
	total.cpu = excess(total.cpu, stalled);
	total.waiting += stalled + stolen;
	times->total = total;
	times->outside_waiting =
		times->by_kernel.outside_waiting + scaled(stalled + stolen, outside, lost);
	times->outside_blocked =
		excess(times->by_kernel.outside_blocked, scaled(stolen, outside, lost));
}

void times_refresh(struct times *times, struct explained explained, bool kernel_is_sampled)
{
	read_affinity(times);
	struct thread_clocks total;
	bool read = read_total(times, &total);
	if (!read && !read_total(times, &total)) // it may have been starting or ending just then
		return;
	// The kernel cannot say which of a thread's pauses fell inside MPI. Within one interval,
	// the time that nothing explains tells what share of them fell outside.
	struct thread_clocks step = difference(total, times->by_kernel.total);
	uint64_t kernel =
		kernel_is_sampled
			? 0
			: excess(step.kernel, excess(explained.kernel, times->explained.kernel));
	uint64_t blocked = excess(step.wall, step.cpu + step.waiting);
	uint64_t awake = excess(blocked, excess(explained.asleep, times->explained.asleep)),
		 asleep = blocked - awake;
	uint64_t pauses = kernel + step.waiting + awake;
	uint64_t unexplained = excess(step.wall, excess(explained.all, times->explained.all));
	if (pauses) {
		uint64_t outside = MIN(unexplained, pauses);
		times->outside_kernel += scaled(kernel, outside, pauses);
		times->by_kernel.outside_waiting += scaled(step.waiting, outside, pauses);
		times->by_kernel.outside_blocked += scaled(awake, outside, pauses);
	}
	unexplained = excess(unexplained, pauses);
	times->by_kernel.outside_blocked += MIN(unexplained, asleep);
	// A failed reading must not undo the time waited.
	total.waiting = times->by_kernel.total.waiting + step.waiting;
	times->by_kernel.total = total;
	times->explained = explained;
	add_lost_cpu(times);
}
