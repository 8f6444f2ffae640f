#include "launch/probe.h"

#include "aggregate/caveats.h"
#include "aggregate/failure.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static int paranoid_level(void)
{
	g_autofree char *text = NULL;
	return g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL)
		       ? (int)g_ascii_strtoll(text, NULL, 10)
		       : -2;
}

bool probe_source(enum raw_source source, GError **error)
{
	if (source == RAW_TIMER)
		return true;
	struct perf_event_attr attributes = {
		.size = PERF_ATTR_SIZE_VER5,
		.type = source == RAW_HARDWARE ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
		.config = source == RAW_HARDWARE ? PERF_COUNT_HW_CPU_CYCLES
						 : PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = 10000000,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1};
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC),
	    cause = errno;
	if (fd >= 0)
		return !close(fd);
	g_autofree char *reason = source_failure_explain(source, cause, paranoid_level());
	return fail_with(error,
			 "cannot sample with the %s source: %s. Leave out --source to get the best "
			 "that works",
			 source == RAW_HARDWARE ? "hardware" : "clock", reason);
}
