#include "sampler/settings.h"

#include "format/settings.h"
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

// These pass the environment on to the ranks, and are no part of the user's program.
static bool is_launcher(const char *program)
{
	static const char *const launchers[] = {"mpirun",
						"mpiexec",
						"mpiexec.hydra",
						"hydra_pmi_proxy",
						"hydra_bstrap_proxy",
						"orterun",
						"orted",
						"prterun",
						"prted",
						"prte",
						"srun",
						"aprun",
						"jsrun",
						"ssh",
						"sample-run",
						"sample-agent"};
	const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
	for (size_t i = 0; i < LENGTH(launchers); i++)
		if (!strcmp(name, launchers[i]))
			return true;
	return false;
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
	static const char *const variables[][2] = ENV_RANK_VARIABLES;
	process.rank = -1;
	for (size_t i = 0; i < LENGTH(variables) && process.rank < 0; i++) {
		const char *rank = getenv(variables[i][0]), *size = getenv(variables[i][1]);
		// A batch script has SLURM_PROCID too, but no step and so no size.
		if (rank && (size || strcmp(variables[i][0], "SLURM_PROCID") != 0)) {
			process.rank = (int)text_take_number(&rank);
			process.size = size ? (int)text_take_number(&size) : 0;
		}
	}
	process.launched = process.size;
}

// The second name is left out: the parts of one heterogeneous Slurm job differ in it.
static void read_launch(void)
{
	static const char *const variables[][3] = ENV_LAUNCH_VARIABLES;
	size_t launcher = 0;
	while (launcher < LENGTH(variables) && !getenv(variables[launcher][0]))
		launcher++;
	const char *name = launcher < LENGTH(variables) ? getenv(variables[launcher][1]) : NULL;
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
	    is_launcher(process.program))
		return false;
	process.page_size = getauxval(AT_PAGESZ);
	read_events(getenv(ENV_EVENTS));
	const char *node = getenv(ENV_NODE);
	read_node(node ? node : "");
	read_rank();
	const char *spare = getenv(ENV_SPARE);
	raw_directory_init(spare ? spare : "");
	read_launch();
	process.is_to_count = getenv(ENV_COUNT);
	process.allocator = getenv(ENV_MEMORY) ? RAW_ALLOCATOR_SAMPLED : RAW_ALLOCATOR_IGNORED;
	const char *trace = getenv(ENV_TRACE);
	trace_start(trace ? text_take_number(&trace) : 0);
	return true;
}
