// `probe SOURCE` succeeds if this machine offers the source of samples. The tests decide their
// skips by it, so that a source that the product has broken fails them.
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 2 || !strcmp(argv[1], "timer"))
		return argc < 2;
	int is_hardware = !strcmp(argv[1], "hardware");
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) || files.rlim_max <= FD_SETSIZE ||
	    (is_hardware && !access("/sys/devices/cpu_atom", F_OK))) // a hybrid CPU
		return 1;
	struct perf_event_attr attributes = {
		.size = sizeof attributes,
		.type = is_hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
		.config = is_hardware ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = 1000000,
		.exclude_kernel = 1,
		.exclude_hv = 1};
	int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
	for (int i = 0; i < 1000000; i++)
		__asm__ volatile("");
	uint64_t count = 0;
	return event < 0 || read(event, &count, sizeof count) != sizeof count || !count;
}
