#include "sampler/safe/descriptors.h"

#include "sampler/safe/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/select.h>

// Numbers beyond this would make the kernel's table, which every fork copies, too large.
enum {
	HIGHEST_START = 4096,
	ROOM = 16384
};

static uint32_t lock;

static struct rlimit get_limit(void)
{
	struct rlimit limit = {0};
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
	return limit;
}

bool descriptors_to_spare(void)
{
	return get_limit().rlim_max > FD_SETSIZE || get_limit().rlim_max > get_limit().rlim_cur;
}

// Descriptors above the soft limit stay valid, and take none from the program.
static long copy_above_limit(int fd, struct rlimit limit)
{
	struct rlimit raised = limit, meanwhile = {0};
	if (raised.rlim_max - raised.rlim_cur > ROOM)
		raised.rlim_cur += ROOM;
	else
		raised.rlim_cur = raised.rlim_max;
	if (sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, 0))
		return -EMFILE;
	long copy = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit.rlim_cur);
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, &meanwhile);
	if (meanwhile.rlim_cur != raised.rlim_cur) // another thread set its own limit just now
		sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &meanwhile, 0);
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
		sys_unlock(&lock);
	}
	sys(SYS_close, fd);
	return copy < 0 ? -EMFILE : (int)copy;
}

void descriptors_after_fork(void)
{
	lock = 0;
}
