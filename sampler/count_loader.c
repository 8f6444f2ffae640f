#include "sampler/count_loader.h"

#include "sampler/own_files.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/safe/stacks/rule.h"
#include "sampler/safe/system/text.h"

#include <dlfcn.h>
#include <time.h>

static uint32_t has_tried;

static const struct counting *open_library(void)
{
	void *library = dlopen(own_file_path(COUNT_LIBRARY), RTLD_NOW | RTLD_LOCAL);
	return library ? dlsym(library, COUNT_SYMBOL) : NULL;
}

static const struct link_map *find_own_libraries(void)
{
	Dl_info unused;
	struct link_map *library;
	Lmid_t space;
	if (!libunwind.step ||
	    !dladdr1(libunwind.step, &unused, (void **)&library, RTLD_DL_LINKMAP) ||
	    dlinfo(library, RTLD_DI_LMID, &space) || space == LM_ID_BASE)
		return NULL;
	while (library->l_prev)
		library = library->l_prev;
	return library;
}

void count_loader_load(const struct dl_phdr_info *executable)
{
	if (!process.is_to_count)
		return;
	const struct count_host host = {.program = process.program,
					.directory = process.directory,
					.executable = executable,
					.own_libraries = find_own_libraries(),
					.find_object = modules_find_object,
					.is_counting = counted_is_due,
					.is_own_handler = signals_sees_any_context};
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
