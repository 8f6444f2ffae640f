#include "launch/check.h"

#include ARCH_HEADER
#include "format/settings.h"
#include "launch/count_obstacle.h"
#include "launch/events/plan.h"
#include "report/text.h"

#include <dlfcn.h>
#include <errno.h>

static void print_sources(FILE *out, const struct plan *plan)
{
	static const char *const sources[][2] = {
		[RAW_HARDWARE] = {"hardware  ", "time, cycles, instructions and IPC"},
		[RAW_CLOCK] = {"clock     ", "time, and software events such as page-faults"},
		[RAW_TIMER] = {"timer     ", "time alone, at the kernel's tick rate or less, with "
					     "kernel time not told apart"}};
	bool chosen = false;
	for (int source = RAW_HARDWARE; source <= RAW_TIMER; source++) {
		g_autofree char *obstacle = plan_source_obstacle(plan, source);
		if (obstacle)
			text_paragraph(out, sources[source][0], "unavailable: %s.", obstacle);
		else
			text_paragraph(out, sources[source][0], "%s: %s.",
				       chosen ? "works" : "WILL BE USED", sources[source][1]);
		if (source == RAW_HARDWARE && plan->hardware_error == ENOENT)
			text_paragraph(out, "          ",
				       "A virtual machine's host can pass them on (QEMU: -cpu "
				       "host,pmu=on).");
		chosen |= !obstacle;
	}
}

static void print_counters(FILE *out, const struct plan *plan)
{
	if (plan->flops.cpus)
		text_paragraph(out, "flops     ",
			       "yes: the events for %s counted known loops correctly.",
			       plan->flops.cpus);
	else
		text_paragraph(out, "flops     ", "unavailable: %s.",
			       plan->no_flops ? plan->no_flops : "they need the hardware source");
	if (plan->hardware_error)
		return;
	if (kernel_setting("nmi_watchdog", 0) > 0)
		text_paragraph(out, "counters  ",
			       "the NMI watchdog holds one; `sudo sysctl kernel.nmi_watchdog=0` "
			       "frees it.");
	int most = kernel_setting("perf_event_max_sample_rate", MAX_RATE_HZ);
	if (most < MAX_RATE_HZ)
		text_paragraph(out, "rate      ",
			       "the kernel throttles events above %d Hz; `sudo sysctl "
			       "kernel.perf_event_max_sample_rate=100000` lifts that.",
			       most);
}

static void print_counting(FILE *out, const char *installation)
{
	g_autofree char *obstacle = count_obstacle(installation);
	if (obstacle)
		text_paragraph(out, "--count   ", "unavailable: %s.", obstacle);
	else
		text_paragraph(
			out, "--count   ",
			"works: exact instructions and flops, from a second run of the command.");
}

static void print_parts(FILE *out, const char *installation)
{
	void *libunwind = dlopen(ARCH_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
	text_paragraph(out, "stacks    ",
		       libunwind ? "yes: %s is installed."
				 : "unavailable: install %s on every node.",
		       ARCH_LIBUNWIND);
	static const char *const mpis[][2] = {{"openmpi", "Open MPI  "}, {"mpich", "MPICH     "}};
	for (size_t i = 0; i < G_N_ELEMENTS(mpis); i++) {
		g_autofree char *shim =
			g_strdup_printf("%s/libsample-mpi-%s.so", installation, mpis[i][0]);
		text_paragraph(out, mpis[i][1],
			       g_file_test(shim, G_FILE_TEST_EXISTS)
				       ? "calls are timed."
				       : "calls are not timed; for that, build with `make "
					 "MPICC=its-mpicc`.");
	}
}

void check_print(FILE *out, const char *installation)
{
	g_auto(Plan) plan = {0};
	plan_make(&plan, RAW_HARDWARE, DEFAULT_RATE_HZ, "");
	text_paragraph(out, "", "For %s on %s:", g_get_user_name(), g_get_host_name());
	print_sources(out, &plan);
	print_counters(out, &plan);
	print_counting(out, installation);
	print_parts(out, installation);
}
