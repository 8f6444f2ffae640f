#include "sampler/safe/sampling/counted.h"

const struct counting *counting;
char counted_failure[256];

void counted_begin_thread(struct thread_state *thread)
{
	struct counters *counters = LOAD(counting) ? counting->attach(thread->counters) : NULL;
	if (counters)
		STORE(thread->counters, counters);
	thread->is_counted = counters;
}

bool counted_is_due(void)
{
	struct thread_state *thread = own_thread;
	if (!thread || !thread->is_counted || thread->open_site || !process_is_recording())
		return false;
	return thread->is_counted = counting->is_attached(thread->counters);
}

void counted_enter(struct thread_state *thread, ucontext_t *context)
{
	if (!thread->counters)
		counted_begin_thread(thread);
	if (!thread->busy && counted_is_due())
		counting->enter(context);
}

void counted_write_process(struct raw_writer *writer)
{
	if (counting)
		counting->write_process(writer);
	else if (counted_failure[0])
		raw_put(writer, RAW_COUNTING, RAW_NUMBER(0), RAW_STRING(counted_failure));
}
