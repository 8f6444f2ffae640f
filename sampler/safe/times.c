#include "sampler/safe/times.h"

#include "sampler/safe/text.h"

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

static uint64_t waiting_ns(int tid)
{
	char path[64] = "/proc/self/task/", line[96];
	text_append_number(path, sizeof path, tid);
	text_append(path, sizeof path, "/schedstat");
	sys_read_file(path, line, sizeof line);
	const char *field = line;
	text_take_number(&field);
	return text_take_number(&field);
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static struct thread_clocks read_clocks(int tid, bool may_open_files)
{
	struct thread_clocks now = {.waiting = may_open_files ? waiting_ns(tid) : 0,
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

void times_start(struct times *times, bool may_open_files)
{
	int tid = (int)sys(SYS_gettid);
	struct thread_clocks now = read_clocks(tid, may_open_files);
	advance_sequence(times);
	times->at_start = now;
	times->tid = tid;
	times->threads++;
	advance_sequence(times);
}

void times_stop(struct times *times, bool may_open_files)
{
	struct thread_clocks life =
		difference(read_clocks(times->tid, may_open_files), times->at_start);
	advance_sequence(times);
	times->of_earlier_threads = sum(times->of_earlier_threads, life);
	times->tid = 0;
	advance_sequence(times);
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
		length = times->cpus[i] == '0' ? length : i + 1;
	}
	times->cpus[length] = '\0';
}

void times_refresh(struct times *times, uint64_t explained_ns, uint64_t openmp_ns,
		   bool kernel_is_sampled)
{
	read_affinity(times);
	struct thread_clocks total;
	bool read = read_total(times, &total);
	if (!read && !read_total(times, &total)) // it may have been starting or ending just then
		return;
	// The kernel cannot say which of a thread's pauses fell inside MPI. Within one interval,
	// the time that nothing explains tells what share of them fell outside.
	struct thread_clocks step = difference(total, times->total);
	uint64_t kernel = kernel_is_sampled ? 0 : step.kernel;
	uint64_t blocked = excess(step.wall, step.cpu + step.waiting);
	// OpenMP's waits mostly sleep, so they are the first to be taken for what was blocked.
	uint64_t awake = excess(blocked, excess(openmp_ns, times->openmp_ns)),
		 asleep = blocked - awake;
	uint64_t pauses = kernel + step.waiting + awake;
	uint64_t unexplained = excess(step.wall, excess(explained_ns, times->explained_ns));
	if (pauses) {
		uint64_t outside = unexplained < pauses ? unexplained : pauses;
		times->outside_kernel += scaled(kernel, outside, pauses);
		times->outside_waiting += scaled(step.waiting, outside, pauses);
		times->outside_blocked += scaled(awake, outside, pauses);
	}
	unexplained = excess(unexplained, pauses);
	times->outside_blocked += unexplained < asleep ? unexplained : asleep;
	total.waiting = times->total.waiting + step.waiting; // a failed reading must not undo it
	times->total = total;
	times->explained_ns = explained_ns;
	times->openmp_ns = openmp_ns;
}
