#include "sampler/safe/system/children.h"

#include "sampler/safe/system/tables.h"

#include <signal.h>

static struct pool children;
static uint32_t lock;

void children_add(struct child child)
{
	uint64_t mask = sys_block_signals(); // a handler of SIGCHLD waits too
	if (sys_lock(&lock, 1000)) {
		struct child *slot = pool_prepare(&children, sizeof *slot);
		if (slot) {
			*slot = child;
			pool_publish(&children);
		}
		sys_unlock(&lock);
	}
	sys_mask_signals(SIG_SETMASK, mask);
}

uint32_t children_count(void)
{
	return LOAD(children.count);
}

struct child children_at(uint32_t index)
{
	return *(struct child *)pool_at(&children, index, sizeof(struct child));
}

void children_after_fork(void)
{
	children = (struct pool){0};
	lock = 0;
}
