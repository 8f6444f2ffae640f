// The waits for a child, which tell how the child ended.
#include "sampler/safe/system/children.h"
#include "sampler/safe/system/process.h"
#include "sampler/wrap/next.h"

#include <sys/wait.h>
#include <time.h>

// Hands the status on to a caller that wants it, and returns `child`.
static pid_t note_status(pid_t child, const int *status, int *callers_status)
{
	if (child <= 0)
		return child;
	if (callers_status)
		*callers_status = *status;
	if ((WIFEXITED(*status) || WIFSIGNALED(*status)) && process_is_recording())
		children_add((struct child){child, *status, sys_clock_ns(CLOCK_REALTIME)});
	return child;
}

EXPORT pid_t wait(int *status)
{
	int own;
	return note_status(NEXT(wait)(&own), &own, status);
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
	int own;
	return note_status(NEXT(waitpid)(pid, &own, options), &own, status);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
	int own;
	return note_status(NEXT(wait3)(&own, options, usage), &own, status);
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
	int own;
	return note_status(NEXT(wait4)(pid, &own, options, usage), &own, status);
}
