#include "sampler/safe/sampling/counted.h"

const struct counting *counting;
char counted_failure[256];

void counted_begin_thread(struct lane *lane)
{
	struct counters *counters = LOAD(counting) ? counting->attach(lane->counters) : NULL;
	if (counters)
		STORE(lane->counters, counters);
	lane->is_counted = counters;
}

bool counted_is_due(void)
{
	struct lane *lane = own_lane;
	if (!lane || !lane->is_counted || lane->open_site || !process_is_recording())
		return false;
	return lane->is_counted = counting->is_attached(lane->counters);
}

void counted_enter(struct lane *lane, ucontext_t *context)
{
	if (!lane->counters)
		counted_begin_thread(lane);
	if (!lane->busy && counted_is_due())
		counting->enter(context);
}

void counted_write_process(struct raw_writer *writer)
{
	if (counting)
		counting->write_process(writer);
	else if (counted_failure[0])
		raw_put(writer, RAW_COUNTING, RAW_NUMBER(0), RAW_STRING(counted_failure));
}
