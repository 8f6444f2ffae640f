#include "sampler/safe/system/process.h"

#include "sampler/safe/system/text.h"

#include <sys/utsname.h>
#include <time.h>

struct process process;

uint64_t process_stat_field(int number)
{
	static char line[1024];
	sys_read_file("/proc/self/stat", line, sizeof line);
	// The name before the last parenthesis may hold anything.
	const char *field = line + strlen(line);
	while (field > line && *field != ')')
		field--;
	for (int i = 2; *field && i < number; field++)
		i += *field == ' ';
	return number == 3 ? (uint64_t)*field : text_take_number(&field);
}

static uint64_t linux_version(void)
{
	static struct utsname system;
	sys(SYS_uname, &system);
	const char *release = system.release;
	uint64_t major = text_take_number(&release);
	return major << 8 | text_take_number(&release);
}

void process_begin(bool forked)
{
	struct timespec tick = {0};
	sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
	process.kernel_tick_ns = tick.tv_nsec;
	process.follows_ticks = !process.is_to_count && linux_version() >= ARCH_LINUX_DEFERS_TIMERS;
	process.forked = forked;
	process.start_ns = sys_clock_ns(CLOCK_MONOTONIC);
	process.start_since_1970_ns = sys_clock_ns(CLOCK_REALTIME);
	process.start_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	struct rusage usage = {0};
	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	process.start_peak_kib = usage.ru_maxrss;
	process.stalled_ns = 0;
	process.mpi_state = RAW_MPI_NONE;
	memset(process.lost, 0, sizeof process.lost);
	process.pid = (int)sys(SYS_getpid);
}
