#include "launch/check.h"

#include ARCH_HEADER
#include "format/settings.h"
#include "launch/check_launcher.h"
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

static bool print_stacks(FILE *out, const char *installation)
{
	g_autofree char *bundled = g_build_filename(installation, BUNDLED_LIBUNWIND, NULL);
	bool is_bundled = dlopen(bundled, RTLD_NOW | RTLD_LOCAL);
	bool is_there = is_bundled || dlopen(ARCH_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
	text_paragraph(out, "stacks    ",
		       is_there ? "yes: %s is installed."
				: "unavailable: install %s on every node.",
		       is_bundled ? "the bundle's libunwind" : ARCH_LIBUNWIND);
	return is_there;
}

// One line, however long, to be copied into a message.
static void print_request(FILE *out, const struct plan *plan, bool has_libunwind)
{
	g_autoptr(GPtrArray) wishes = g_ptr_array_new();
	int error = plan->hardware_error;
	if ((error == EACCES || error == EPERM) && kernel_setting("perf_event_paranoid", 0) > 2)
		g_ptr_array_add(wishes, "set `sysctl kernel.perf_event_paranoid=2`");
	else if (error == EACCES || error == EPERM || error == ENOSYS)
		g_ptr_array_add(wishes, "allow the system call perf_event_open");
	else if (error == ENOENT || error == ENODEV)
		g_ptr_array_add(wishes,
				"pass the CPU's performance counters on to the virtual machine");
	if (!error && kernel_setting("nmi_watchdog", 0) > 0)
		g_ptr_array_add(wishes, "set `sysctl kernel.nmi_watchdog=0`");
	if (!has_libunwind)
		g_ptr_array_add(wishes, "install libunwind");
	if (!wishes->len) {
		fputs("\nThere is nothing to ask of the administrator.\n", out);
		return;
	}
	g_ptr_array_add(wishes, NULL);
	g_autofree char *all = g_strjoinv(" and ", (char **)wishes->pdata),
			*host = text_printable(g_get_host_name());
	fprintf(out,
		"\nProfiling works as it is. For more, send the administrator this line:\n"
		"On nodes like %s, please %s, so that I can profile my own jobs.\n",
		host, all);
}

void check_print(FILE *out, const char *installation)
{
	g_auto(Plan) plan = {0};
	plan_make(&plan, RAW_HARDWARE, DEFAULT_RATE_HZ, "");
	text_paragraph(out, "", "For %s on %s:", g_get_user_name(), g_get_host_name());
	print_sources(out, &plan);
	print_counters(out, &plan);
	print_counting(out, installation);
	bool has_libunwind = print_stacks(out, installation);
	check_launcher_print(out, installation);
	print_request(out, &plan, has_libunwind);
}
