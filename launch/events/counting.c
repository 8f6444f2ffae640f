#include "launch/events/counting.h"

#include "base/files.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int event_open(struct event_code code, uint64_t period)
{
	struct perf_event_attr attributes = {.size = PERF_ATTR_SIZE_VER5,
					     .type = code.type,
					     .config = code.config,
					     .config1 = code.config1,
					     .config2 = code.config2,
					     .sample_period = period,
					     .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
							    PERF_FORMAT_TOTAL_TIME_RUNNING,
					     .disabled = 1,
					     .exclude_kernel = 1,
					     .exclude_hv = 1};
	return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int event_try(struct event_code code)
{
	int fd = event_open(code, 10000000);
	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

double event_count(struct event_code code, void (*work)(const void *), const void *argument)
{
	struct {
		uint64_t count, enabled_ns, running_ns;
	} reading = {0};
	int fd = event_open(code, 0);
	if (fd < 0)
		return -1;
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(argument);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	gboolean ran = read(fd, &reading, sizeof reading) == sizeof reading && reading.running_ns;
	close(fd);
	return ran ? (double)reading.count * (double)reading.enabled_ns / (double)reading.running_ns
		   : -1;
}

int kernel_setting(const char *name, int otherwise)
{
	g_autofree char *text = file_text("/proc/sys/kernel", name);
	return *text ? (int)g_ascii_strtoll(text, NULL, 10) : otherwise;
}
