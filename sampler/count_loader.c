#include "sampler/count_loader.h"

#include "sampler/safe/counted.h"
#include "sampler/safe/signals.h"
#include "sampler/safe/text.h"

#include <dlfcn.h>
#include <time.h>

static uint32_t has_tried;

static const struct counting *open_library(void)
{
	static char path[PATH_MAX];
	Dl_info ours;
	if (!dladdr(&has_tried, &ours))
		return NULL;
	text_append(path, sizeof path, ours.dli_fname);
	char *slash = strrchr(path, '/');
	*(slash ? slash + 1 : path) = '\0';
	text_append(path, sizeof path, COUNT_LIBRARY);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	return library ? dlsym(library, COUNT_SYMBOL) : NULL;
}

void count_loader_load(const struct dl_phdr_info *executable)
{
	if (!process.is_to_count)
		return;
	const struct count_host host = {process.program, executable, modules_find_object,
					counted_is_due, signals_sees_any_context};
	const struct counting *library = open_library();
	const char *failure = library ? library->start(&host) : dlerror();
	if (library && !failure)
		STORE(counting, library);
	else
		text_append(counted_failure, sizeof counted_failure,
			    failure ? failure : COUNT_LIBRARY " was not found");
	STORE(has_tried, true);
	sys_wake(&has_tried);
}

// Not for long, as the constructor may be waiting for the thread.
void count_loader_await(void)
{
	uint64_t deadline = process.start_ns + 500 * NS_PER_MS;
	while (process.is_to_count && !LOAD(has_tried) && sys_clock_ns(CLOCK_MONOTONIC) < deadline)
		sys_wait(&has_tried, false, 50 * NS_PER_MS);
}
