#include "sampler/safe/system/descriptors.h"

#include "sampler/safe/system/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/select.h>

// Numbers beyond this would make the kernel's table, which every fork copies, too large.
enum {
	HIGHEST_START = 4096,
	ROOM = 16384,
	LEAST_LIMIT = 256
};

static uint32_t lock;
static int lowest = INT_MAX;     // that we have ever had
static struct rlimit true_limit; // while it is raised

static struct rlimit get_limit(void)
{
	struct rlimit limit = {0};
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
	return limit;
}

bool descriptors_to_spare(void)
{
	struct rlimit limit = get_limit();
	// A new descriptor is among the program's for a moment, so it must be far from running out.
	// Numbers are given out from the bottom, so one tells how many are in use.
	if (limit.rlim_cur < LEAST_LIMIT ||
	    sys(SYS_fcntl, limit.rlim_cur - LEAST_LIMIT / 2, F_GETFD) >= 0)
		return false;
	return limit.rlim_max > FD_SETSIZE || limit.rlim_max > limit.rlim_cur;
}

bool descriptors_may_be_ours(int fd)
{
	return fd >= LOAD(lowest);
}

// Descriptors above the soft limit stay valid, and take none from the program.
static long copy_above_limit(int fd, struct rlimit limit)
{
	struct rlimit raised = limit, meanwhile = {0};
	if (raised.rlim_max - raised.rlim_cur > ROOM)
		raised.rlim_cur += ROOM;
	else
		raised.rlim_cur = raised.rlim_max;
	true_limit = limit;
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, 0);
	long copy = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit.rlim_cur);
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, &meanwhile);
	if (meanwhile.rlim_max &&
	    meanwhile.rlim_cur != raised.rlim_cur) // another thread has just set its own
		sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &meanwhile, 0);
	true_limit.rlim_cur = 0;
	return copy;
}

// Of a generous limit we take at most an eighth, and none of the numbers that select can handle.
static long copy_within_limit(int fd, struct rlimit limit)
{
	if (limit.rlim_cur <= FD_SETSIZE)
		return -EMFILE;
	long copy = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FD_SETSIZE);
	if (copy < 0 || (rlim_t)copy < FD_SETSIZE + limit.rlim_cur / 8)
		return copy;
	sys(SYS_close, copy);
	return -EMFILE;
}

int descriptors_move_away(int fd)
{
	long copy = -EMFILE;
	if (sys_lock(&lock, 1000)) {
		struct rlimit limit = get_limit();
		copy = limit.rlim_cur <= HIGHEST_START && limit.rlim_max > limit.rlim_cur
			       ? copy_above_limit(fd, limit)
			       : copy_within_limit(fd, limit);
		if (copy >= 0 && copy < lowest)
			STORE(lowest, (int)copy);
		sys_unlock(&lock);
	}
	sys(SYS_close, fd);
	return copy < 0 ? -EMFILE : (int)copy;
}

void descriptors_after_fork(void)
{
	if (true_limit.rlim_cur)
		sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &true_limit, 0);
	true_limit.rlim_cur = lock = 0;
}
