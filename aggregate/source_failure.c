#include "aggregate/source_failure.h"

#include "format/settings.h"

#include <errno.h>
#include <glib.h>

char *source_failure_explain(enum raw_source source, int error, int paranoid)
{
	if ((error == EACCES || error == EPERM) && paranoid > 2)
		return g_strdup_printf(
			"kernel.perf_event_paranoid is %d; with "
			"`sudo sysctl kernel.perf_event_paranoid=2` perf events would work",
			paranoid);
	switch (error) {
	case EACCES:
	case EPERM:
		return g_strdup_printf("a container's seccomp filter or a security module forbids "
				       "perf_event_open (%s)",
				       error == EPERM ? "EPERM" : "EACCES");
	case ENOSYS:
		return g_strdup("this kernel or sandbox has no perf_event_open (ENOSYS)");
	case EMFILE:
		return g_strdup("the limit on open files leaves no descriptors for perf events; "
				"raise `ulimit -n`");
	case ENFILE:
		return g_strdup("the system's table of open files is full (ENFILE)");
	case ERROR_HYBRID_CPU:
		return g_strdup("this CPU has two kinds of core, and a counter counts on one kind "
				"only; bind the job to the performance cores");
	case ERROR_OTHER_CPU:
		return g_strdup("the event was chosen on a host with another CPU; start sample-run "
				"on each rank's own, as in `srun sample-run -o DIR ./app`");
	case EBUSY:
		return g_strdup("something else is using the hardware counters");
	case ENODATA:
		return g_strdup("this machine's cycle counter opens but does not count");
	case EOPNOTSUPP:
		if (source == RAW_HARDWARE)
			return g_strdup("this machine's hardware counters cannot interrupt");
		break;
	case ENOENT:
	case ENODEV:
		return g_strdup(source == RAW_HARDWARE
					? "this machine has no hardware counters"
					: "this kernel has no task-clock event (ENOENT)");
	default:
		break;
	}
	return g_strdup_printf("perf_event_open failed: %s", g_strerror(error));
}
