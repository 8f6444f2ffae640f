#include "sampler/safe/output/helper.h"

#include "sampler/safe/loops/replays.h"
#include "sampler/safe/memory/resident.h"
#include "sampler/safe/output/raw_file.h"
#include "sampler/safe/output/turns.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/safe/system/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <time.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
	STACK_SIZE = 64 << 10,
	// Below 0.25 s and 2% of the run by the time that a write and a late wake-up may take.
	SHORTEST_INTERVAL_NS = 200 * NS_PER_MS,
	// Go exits by a bare system call, which leaves no time for a last write.
	SHORTEST_GO_INTERVAL_NS = 10 * NS_PER_MS,
	INTERVALS_PER_RUN = 55,
	LONGEST_INTERVAL_S = 60,
	// A stalled file system may hold up the end of a process for this long, and no longer.
	PATIENCE_S = 10,
};

static struct helper {
	uint32_t tid; // cleared by the kernel when it ends
	uint32_t ready, requests, answers;
	uint32_t saving; // the lock of the program's threads that ask for a write
	bool wanted, stopping, ended;
	const struct thread_state *exiting;
	struct status asked;
	char program[PATH_MAX];
} helper;

// It began with a copy of the program's descriptors, which would keep pipes and locks open.
static void close_inherited_files(void)
{
	if (!sys(SYS_close_range, 0, ~0U, 0))
		return;
	sys(SYS_close, 0); // so that there is a free one
	long directory = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
	_Alignas(struct dirent64) char entries[2048] = {0};
	for (long size; (size = sys(SYS_getdents64, directory, entries, sizeof entries)) > 0;)
		for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
			const char *name = ((struct dirent64 *)(entries + at))->d_name;
			long fd = (long)text_take_number(&name);
			if (fd != directory)
				sys(SYS_close, fd);
		}
	for (int fd = 0; fd < (directory < 0 ? 8192 : 1); fd++)
		sys(SYS_close, fd);
}

static uint64_t interval_ns(void)
{
	uint64_t share = (sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns) / INTERVALS_PER_RUN;
	uint64_t longest = (uint64_t)LONGEST_INTERVAL_S * NS_PER_S;
	uint64_t shortest = process.has_go_runtime ? SHORTEST_GO_INTERVAL_NS : SHORTEST_INTERVAL_NS;
	return MAX(MIN(MAX(share, shortest), longest), turns_round_ns());
}

// Ranks that take no turns write at the same moments, so that their pauses do not add up.
static uint64_t next_write(uint64_t now, uint64_t interval)
{
	uint64_t latest = now + interval;
	if (turns_round_ns() || interval < SHORTEST_INTERVAL_NS)
		return turns_last_by(latest);
	return latest - latest % SHORTEST_INTERVAL_NS;
}

// The program's last thread may leave by a bare system call.
static bool is_alone(void)
{
	return process_stat_field(3) == 'Z' && process_stat_field(20) <= 2;
}

static int run(void)
{
	close_inherited_files();
	STORE(helper.ready, 1);
	sys_wake(&helper.ready);
	sys(SYS_prctl, PR_SET_NAME, "sample-run");
	sys(SYS_chdir, "/");
	uint64_t due = turns_last_by(0);
	for (uint64_t check_due = 0, own_cpu_ns = 0; !LOAD(helper.stopping);) {
		uint32_t requests = LOAD(helper.requests);
		uint64_t pause_ns = looks_take_round(), now = sys_clock_ns(CLOCK_MONOTONIC);
		replays_run();
		bool asked = requests != helper.answers,
		     writes = resident_watch() || asked || now >= due,
		     checks = writes || now >= check_due;
		if (checks) {
			signals_keep_handler();
			check_due = now + NS_PER_S;
		}
		struct status status = asked ? helper.asked : (struct status){0};
		bool alone = checks && !asked && is_alone();
		if (alone)
			status = (struct status){RAW_EXITED,
						 .code = (int)process_stat_field(52) >> 8};
		if (writes || alone) {
			status.next_write_ns = interval_ns();
			status.is_turn = now >= due || !turns_round_ns();
			if (status.is_turn)
				due = next_write(now, status.next_write_ns);
			uint64_t before = own_cpu_ns;
			own_cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
			process.start_cpu_ns += own_cpu_ns - before;
			if (asked || !LOAD(helper.ended))
				raw_file_save(&status);
		}
		if (alone) // the status of the last thread to leave is that of the process
			return status.code;
		STORE(helper.answers, requests);
		if (asked)
			sys_wake(&helper.answers);
		sys_wait(&helper.requests, requests, MIN(due - now, pause_ns));
	}
	return 0;
}

// Before glibc 2.26, a return from here would end the whole process.
static int run_and_exit(void *unused __attribute__((unused)))
{
	return (int)sys(SYS_exit, run());
}

static void wait_for(uint32_t *word, uint32_t least)
{
	uint64_t deadline = sys_clock_ns(CLOCK_MONOTONIC) + (uint64_t)PATIENCE_S * NS_PER_S;
	for (uint32_t seen;
	     (seen = LOAD(*word)) < least && sys_clock_ns(CLOCK_MONOTONIC) < deadline;)
		sys_wait(word, seen, 100 * NS_PER_MS);
}

void helper_start(void)
{
	static _Alignas(16) char stack[STACK_SIZE];
	// It touches no thread-local variable, but the stack protector and libunwind's locks read
	// the thread's descriptor, which lies above or below the pointer.
	static uint64_t thread_block[1024] __attribute__((aligned(64)));
	if (LOAD(helper.tid))
		return;
	helper.ready = helper.stopping = false;
	arch_init_thread_block(thread_block + LENGTH(thread_block) / 2);
	uint64_t mask = sys_block_signals();
	int flags = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |
		    CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
	int program_errno = errno;
	// Without a helper, one of the program's threads may be writing just now.
	if (sys_lock(&helper.saving, PATIENCE_S * 1000)) {
		if (__clone(run_and_exit, stack + STACK_SIZE, flags, NULL, &helper.tid,
			    thread_block + LENGTH(thread_block) / 2, &helper.tid) > 0)
			wait_for(&helper.ready, 1);
		sys_unlock(&helper.saving);
	}
	errno = program_errno;
	sys_mask_signals(SIG_SETMASK, mask);
}

static uint32_t request(void)
{
	uint32_t number = __atomic_add_fetch(&helper.requests, 1, __ATOMIC_RELEASE);
	sys_wake(&helper.requests);
	return number;
}

// Keeps the helper from taking the wait for a sleep of the program's.
static void set_saving(bool is_saving)
{
	if (own_thread)
		STORE(own_thread->looks.is_saving, is_saving);
}

void helper_start_and_save(void)
{
	uint32_t first = request();
	set_saving(true);
	helper_start();
	if (LOAD(helper.tid))
		wait_for(&helper.answers, first);
	set_saving(false);
}

bool helper_stop(void)
{
	uint32_t tid = LOAD(helper.tid);
	if (!tid)
		return false;
	// Not in the middle of a write that a thread is waiting for.
	uint64_t mask = sys_block_signals();
	bool locked = sys_lock(&helper.saving, PATIENCE_S * 1000);
	STORE(helper.stopping, true);
	request();
	// The kernel counts it among our threads for a moment after it has cleared the word.
	for (int i = 0; i < PATIENCE_S * 10000 && !sys(SYS_tgkill, process.pid, tid, 0); i++)
		sys_wait(&helper.ready, 1, 100 * NS_PER_US);
	if (locked)
		sys_unlock(&helper.saving);
	sys_mask_signals(SIG_SETMASK, mask);
	return true;
}

void helper_after_fork(void)
{
	memset(&helper, 0, offsetof(struct helper, program));
	helper.wanted = true;
	resident_after_fork();
	replays_after_fork();
	raw_file_forget();
}

void helper_start_if_wanted(void)
{
	if (LOAD(helper.wanted) && __atomic_exchange_n(&helper.wanted, false, __ATOMIC_ACQUIRE))
		helper_start();
}

static void save(struct status status, bool final)
{
	for (uint32_t i = 0; status.ending != RAW_RUNNING && i < threads_count(); i++)
		events_read(&threads_at(i)->events);
	if (status.program) {
		helper.program[0] = '\0';
		text_append(helper.program, sizeof helper.program, status.program);
		status.program = helper.program;
	}
	helper.asked = status;
	if (LOAD(helper.tid)) {
		// The order matters: once `ended` is seen, no periodic write can follow this one.
		STORE(helper.ended, final);
		wait_for(&helper.answers, request());
	} else {
		helper.ended = final;
		raw_file_save(&status);
	}
	if (!final)
		helper.asked = (struct status){0};
}

void helper_save(enum raw_ending ending, int code, const char *program, bool final)
{
	uint64_t mask = sys_block_signals();
	// A forked child that has had no sample has nothing to say, unless it was counted.
	bool has_record = !LOAD(helper.wanted) || (process.is_to_count && ending != RAW_EXECUTED);
	if (has_record && sys_lock(&helper.saving, PATIENCE_S * 1000)) {
		set_saving(true);
		if (!helper.ended && ending == RAW_EXITED)
			STORE(helper.exiting, own_thread);
		if (!helper.ended)
			save((struct status){ending, code, .program = program}, final);
		set_saving(false);
		// Alone, the process would be dead by now: no other thread may exit ahead of the
		// signal.
		if (ending != RAW_SIGNALLED || !final)
			sys_unlock(&helper.saving);
	}
	sys_mask_signals(SIG_SETMASK, mask);
}

void helper_resume(void)
{
	helper.asked = (struct status){0};
	STORE(helper.ended, false);
	helper_nudge();
}

void helper_save_if_exiting(void)
{
	if (LOAD(helper.exiting) != own_thread || !process_is_recording())
		return;
	uint64_t mask = sys_block_signals();
	if (sys_lock(&helper.saving, PATIENCE_S * 1000)) {
		set_saving(true);
		save(helper.asked, true);
		set_saving(false);
		sys_unlock(&helper.saving);
	}
	sys_mask_signals(SIG_SETMASK, mask);
}

void helper_nudge(void)
{
	helper_start_if_wanted();
	if (!LOAD(helper.ended))
		request();
}

void helper_wake(void)
{
	sys_wake(&helper.requests);
}
