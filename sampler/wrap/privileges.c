// Calls that our helper thread must sit out: some refuse a process with a second thread, and the
// C library would not tell the helper to give up its privileges with the other threads.
#include "sampler/safe/output/helper.h"
#include "sampler/safe/system/process.h"
#include "sampler/wrap/next.h"

#include <errno.h>
#include <signal.h>

typedef int any_call(long, long, long);

static int call_without_helper(any_call *call, long a, long b, long c)
{
	static uint32_t lock;
	if (!process_is_recording() || !sys_lock(&lock, 1000))
		return call(a, b, c);
	// A forked child's first sample would start one.
	uint64_t mask = sys_mask_signals(SIG_BLOCK, SAMPLE_SIGNAL_BIT);
	bool had_helper = helper_stop();
	int status = call(a, b, c), error = errno;
	if (had_helper)
		helper_start();
	sys_unlock(&lock);
	if (!(mask & SAMPLE_SIGNAL_BIT))
		sys_mask_signals(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
	errno = error;
	return status;
}

#define WRAP(name)                                                                                 \
	EXPORT any_call wrapped_##name __asm__(#name);                                             \
	int wrapped_##name(long a, long b, long c)                                                 \
	{                                                                                          \
		return call_without_helper(NEXT_NAMED(#name), a, b, c);                            \
	}
WRAP(unshare)
WRAP(setns)
WRAP(setuid)
WRAP(seteuid)
WRAP(setreuid)
WRAP(setresuid)
WRAP(setgid)
WRAP(setegid)
WRAP(setregid)
WRAP(setresgid)
WRAP(setgroups)
WRAP(initgroups)
