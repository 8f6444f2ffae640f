// Built twice, into libraries of one shape that differ in the name of a function.
#include "cases.h"

#ifndef PLUGIN_WORK
#define PLUGIN_WORK first_work
#endif
#define NAMED_WORKER(name) WORKER(name)
NAMED_WORKER(PLUGIN_WORK)

int count_in_thread(void)
{
	static __thread int counts[1024];
	return ++counts[512];
}
