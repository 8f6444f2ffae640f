#include "sampler/settings.h"

#include "format/launchers.h"
#include "format/settings.h"
#include "sampler/safe/output/binary_copies.h"
#include "sampler/safe/output/raw_directory.h"
#include "sampler/safe/output/trace.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

static bool is_part_of_launch(const char *program)
{
	return path_is_launcher(program) || !strcmp(basename(program), "sample-run") ||
	       !strcmp(basename(program), "sample-agent");
}

static void find_program(void)
{
	// Without an interpreter, the dynamic linker was started as the program, and loaded this
	// one.
	if (!getauxval(AT_BASE) && realpath(program_invocation_name, process.program))
		return;
	ssize_t length = readlink("/proc/self/exe", process.program, sizeof process.program - 1);
	if (length < 0)
		text_append(process.program, sizeof process.program, program_invocation_name);
}

static void read_events(const char *list)
{
	process.events[0] = (struct event_spec){.name = "cycles",
						.type = PERF_TYPE_HARDWARE,
						.config = PERF_COUNT_HW_CPU_CYCLES,
						.period = 2500000000U / process.rate_hz,
						.hz = process.rate_hz,
						.role = RAW_ROLE_CYCLES};
	for (process.event_count = 1; list && *list && process.event_count < RAW_MAX_EVENTS;) {
		struct event_spec *event = &process.events[process.event_count++];
		text_take_word(&list, event->name, sizeof event->name);
		event->type = text_take_number(&list);
		event->config = text_take_number(&list);
		event->config1 = text_take_number(&list);
		event->config2 = text_take_number(&list);
		event->period = text_take_number(&list);
		event->hz = text_take_number(&list);
		event->role = text_take_number(&list);
		event->flops = text_take_number(&list);
	}
}

// A raw code means something else on another CPU, where it would give wrong numbers.
static void read_node(const char *node)
{
	process.cpu_code = arch_cpu_model();
	bool is_same_cpu = text_take_number(&node) == process.cpu_code;
	for (unsigned i = 1; i < process.event_count; i++)
		process.events[i].is_foreign =
			!is_same_cpu && process.events[i].type >= PERF_TYPE_RAW;
	if (!is_same_cpu)
		return;
	if (text_take_number(&node) && process.source == RAW_HARDWARE) {
		process.source_error[RAW_HARDWARE] = ERROR_HYBRID_CPU;
		process.source = RAW_CLOCK;
	}
	process.max_rate_hz = text_take_number(&node);
	text_append(process.node_notes, sizeof process.node_notes, node);
}

static void read_rank(void)
{
	struct rank_variables variables = rank_variables_find();
	process.rank = variables.rank ? (int)text_take_number(&variables.rank) : -1;
	process.size = variables.size ? (int)text_take_number(&variables.size) : 0;
	process.launched = process.size;
}

// The second name is left out: the parts of one heterogeneous Slurm job differ in it.
static void read_launch(void)
{
	const struct launch_variables *launcher = launch_variables_find();
	const char *name = launcher ? getenv(launcher->names[0]) : NULL;
	process.launch = name ? raw_checksum((const uint8_t *)name, strlen(name)) : 0;
}

static void name_launch(const char *program)
{
	if (strcmp(basename(program), "mpiexec.hydra") != 0)
		return;
	char name[48];
	snprintf(name, sizeof name, "%d.%llu", getpid(),
		 (unsigned long long)sys_clock_ns(CLOCK_REALTIME));
	setenv(ENV_LAUNCH, name, true);
}

void settings_find_original(const char *build_id)
{
	const char *original = getenv(ENV_PROGRAM), *name = basename(process.program);
	size_t length = strlen(build_id);
	if (!original || !length || strncmp(original, build_id, length) != 0 ||
	    original[length] != ' ')
		return;
	original += length + 1;
	// A copy that the user has named otherwise is a program of its own.
	if (!strcmp(name, basename(original)) ||
	    !strncmp(name, "slurm_bcast_", strlen("slurm_bcast_"))) {
		process.program[0] = '\0';
		text_append(process.program, sizeof process.program, original);
	}
}

bool settings_read(void)
{
	const char *settings = getenv(ENV_SETTINGS), *preload = getenv("LD_PRELOAD");
	// Valgrind would end the program over our helper thread.
	if (!settings || getauxval(AT_SECURE) || (preload && strstr(preload, "vgpreload")))
		return false;
	process.rate_hz = text_take_number(&settings);
	process.source = text_take_number(&settings);
	text_take_word(&settings, process.job, sizeof process.job);
	text_append(process.directory, sizeof process.directory, settings);
	find_program();
	name_launch(process.program);
	if (process.rate_hz < MIN_RATE_HZ || process.rate_hz > MAX_RATE_HZ ||
	    process.source > RAW_TIMER || process.directory[0] != '/' ||
	    is_part_of_launch(process.program))
		return false;
	process.page_size = getauxval(AT_PAGESZ);
	read_events(getenv(ENV_EVENTS));
	const char *node = getenv(ENV_NODE);
	read_node(node ? node : "");
	read_rank();
	const char *spare = getenv(ENV_SPARE);
	raw_directory_init(spare ? spare : "");
	read_launch();
	const char *mounts = getenv(ENV_MOUNTS);
	binary_copies_init(mounts ? text_take_number(&mounts) : 0);
	process.is_to_count = getenv(ENV_COUNT);
	process.allocator = getenv(ENV_MEMORY) ? RAW_ALLOCATOR_SAMPLED : RAW_ALLOCATOR_IGNORED;
	const char *trace = getenv(ENV_TRACE);
	trace_start(trace ? text_take_number(&trace) : 0);
	return true;
}
