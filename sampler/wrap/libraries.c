// Libraries that go away, and what libunwind would leave in the program.
#include "sampler/start.h"
#include "sampler/wrap/next.h"

#include <errno.h>
#include <unistd.h>

EXPORT int dlclose(void *library)
{
	int status = NEXT(dlclose)(library);
	if (process.pid && frames_lock()) {
		modules_forget_libraries();
		frames_unlock();
	}
	return status;
}

// libunwind opens a pipe for probing addresses, which our way of calling it never needs. Were that
// closed afterwards, a program that uses libunwind too would find its own files behind the numbers.
// Refused, it is opened when such a program first needs it.
EXPORT int pipe2(int ends[2], int flags)
{
	if (!start_loading_libunwind)
		return NEXT(pipe2)(ends, flags);
	errno = EMFILE;
	return -1;
}
