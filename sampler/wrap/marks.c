// Where the program names its phases: the marks of include/sample_run.h, and MPI_Pcontrol.
#include "include/sample_run.h"
#include "sampler/calls.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/wrap/next.h"

#include <unistd.h>

// Fortran pads with blanks, and IPM's users end its strings with a NUL.
static void mark(bool begins, const char *text, size_t length)
{
	struct thread_state *thread = own_thread;
	char name[REGION_NAME_SIZE];
	size_t used = 0;
	for (; used < length && used < sizeof name - 1 && text[used]; used++)
		name[used] = text[used];
	while (used && name[used - 1] == ' ')
		used--;
	name[used] = '\0';
	if (!thread || thread->busy || !used)
		return;
	thread_set_busy(thread, true);
	polling_end_batch(&thread->polling);
	(begins ? regions_begin : regions_end)(&thread->regions, !thread->number, name);
	thread_set_busy(thread, false);
}

EXPORT void swab(const void *from, void *to, ssize_t count)
{
	uint64_t sum = -(uint64_t)count, length = sum & 0xffff;
	if (sum - length == SAMPLE_RUN_BEGIN || sum - length == SAMPLE_RUN_END)
		mark(sum - length == SAMPLE_RUN_BEGIN, from, length);
	else
		NEXT(swab)(from, to, count);
}

// The standard's own use has no name, and then `name` is whatever a register held.
void sample_run_pcontrol(int level, const char *name, uint64_t length)
{
	enum {
		PAGE = 4096
	};
	char text[REGION_NAME_SIZE] = {0};
	if (level != 1 && level != -1)
		return;
	length = length < sizeof text ? length : sizeof text - 1;
	uint64_t on_page = PAGE - (uint64_t)name % PAGE;
	if (!sys_copy(text, (uint64_t)name, length) &&
	    (on_page >= length || !sys_copy(text, (uint64_t)name, on_page)))
		return;
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if (*c < ' ' || *c >= 0x7f)
			return;
	mark(level == 1, text, length);
}
