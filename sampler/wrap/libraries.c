// Libraries that go away, and what libunwind would leave in the program.
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/stacks/frames.h"
#include "sampler/safe/system/process.h"
#include "sampler/unwinder.h"
#include "sampler/wrap/next.h"

#include <errno.h>
#include <unistd.h>

EXPORT int dlclose(void *library)
{
	// From a copy, the unmapping itself is seen.
	bool is_seen = counting && counted_is_due();
	if (is_seen)
		counted_resume(own_thread);
	int status = NEXT(dlclose)(library);
	if (!process_is_recording())
		return status;
	frames_forget_libraries();
	if (counting && !is_seen)
		counting->forget_libraries();
	return status;
}

// libunwind opens a pipe for probing addresses, which our way of calling it never needs. Were that
// closed afterwards, a program that shares our libunwind would find its own files behind the
// numbers. Refused, it is opened when such a program first needs it.
EXPORT int pipe2(int ends[2], int flags)
{
	if (!unwinder_is_loading)
		return NEXT(pipe2)(ends, flags);
	errno = EMFILE;
	return -1;
}
