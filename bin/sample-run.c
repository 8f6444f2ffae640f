#include "base/error.h"
#include "bin/cli.h"
#include "bin/run/second_run.h"
#include "format/settings.h"
#include "launch/check.h"
#include "launch/command.h"
#include "launch/events/catalogue.h"
#include "launch/events/plan.h"
#include "launch/installation.h"
#include "report/progress.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
	SOURCE = 2,
	RATE,
	EVENTS,
	TRACE_SIZE
};

enum {
	DEFAULT_TRACE_MB = 200,
	MOST_TRACE_MB = 100000
};

static const struct cli cli = {
	"sample-run",
	"Usage: sample-run [OPTION]... [--] COMMAND...\n"
	"Run COMMAND as usual, sample every thread of every rank, and print where the time went.\n"
	"\n"
	"  -o, --output DIR   where to keep the profile (sample-PROGRAM-N)\n"
	"  -r, --rate HZ      samples a second in each thread, from 1 to 10000 (250)\n"
	"  -e, --events LIST  also sample these: cache, branch, or names, each with an optional "
	"@PERIOD\n"
	"  --count            run COMMAND twice, the second time to count instructions and flops\n"
	"                     exactly, with no hardware counters; it writes its files twice too\n"
	"  --count-into DIR   do only that second run, for the profile in DIR\n"
	"  --trace            also keep every MPI and OpenMP event, for exact waits and "
	"sample-export\n"
	"  --trace-size MB    the same, up to this size for all ranks together (200)\n"
	"  --memory           also sample allocations, for the bytes that each line holds\n"
	"  --source SOURCE    hardware, clock or timer; by default the first that works\n"
	"  --source-dir DIR   where the sources are now, if they have moved since the build\n"
	"  --keep-raw         keep each process's raw file after the merge\n"
	"  -q, --quiet        print no summary\n"
	"  --check            say what this machine allows, and how to get more\n"
	"  --list-events      list the events that it has\n"
	"  -h, --help         show this help\n"
	"  -V, --version      show the version\n"
	"\n"
	"The exit status is COMMAND's; 127 if it is not found, and 125 if sample-run cannot start "
	"it.\n"
	"\n"
	"Examples:\n"
	"  sample-run mpirun -np 4 ./app input.dat\n"
	"  sample-run -o before -r 1000 -e cache,page-faults ./app\n"
	"  sample-run --count mpirun -np 4 ./app input.dat\n"
	"  srun sample-run -o run-17 ./app; sample-report run-17\n",
	.stops_at_command = true, .usage_status = EXIT_BEFORE_START};

typedef struct options {
	struct request request;
	bool source_is_forced, count, check, list_events;
	const char *count_into;
	GString *events;
} Options;

static void options_clear(struct options *options)
{
	g_strfreev(options->request.merge.source_directories);
	g_string_free(options->events, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static enum raw_source choose_source(const char *name)
{
	static const char *const names[] = {
		[RAW_HARDWARE] = "hardware", [RAW_CLOCK] = "clock", [RAW_TIMER] = "timer"};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!strcmp(name, names[i]))
			return i;
	cli_usage_error(&cli, "--source takes hardware, clock or timer, not '%s'", name);
}

static void read_options(int argc, char **argv, struct options *options)
{
	struct request *request = &options->request;
	request->sampling.rate_hz = DEFAULT_RATE_HZ;
	options->events = g_string_new(NULL);
	bool trace = false;
	const struct cli_option table[] = {
		{"output", 'o', .text = &request->output},
		{"rate", 'r', .code = RATE},
		{"events", 'e', .code = EVENTS},
		{"count", .flag = &options->count},
		{"count-into", .text = &options->count_into},
		{"trace", .flag = &trace},
		{"trace-size", .code = TRACE_SIZE},
		{"memory", .flag = &request->sampling.memory},
		{"check", .flag = &options->check},
		{"list-events", .flag = &options->list_events},
		{"source", .code = SOURCE, .choices = "hardware clock timer"},
		{"source-dir", .directories = &request->merge.source_directories},
		{"keep-raw", .flag = &request->merge.keep_raw},
		{"quiet", 'q', .flag = &request->quiet},
		{0}};
	for (int option; (option = cli_read_options(&cli, table, argc, argv)) != -1;) {
		options->source_is_forced |= option == SOURCE;
		if (option == SOURCE)
			request->sampling.source = choose_source(optarg);
		if (option == EVENTS)
			g_string_append_printf(options->events, "%s%s",
					       options->events->len ? "," : "", optarg);
		if (option == RATE)
			request->sampling.rate_hz =
				cli_number(&cli, "-r", MIN_RATE_HZ, MAX_RATE_HZ);
		if (option == TRACE_SIZE)
			request->sampling.trace_bytes =
				cli_number(&cli, "--trace-size", 1, MOST_TRACE_MB) * 1000000ULL;
	}
	if (trace && !request->sampling.trace_bytes)
		request->sampling.trace_bytes = DEFAULT_TRACE_MB * 1000000ULL;
	bool asks = options->check || options->list_events;
	request->merge.progress = request->quiet ? NULL : progress_show;
	request->command = argv + optind;
	request->sampling.events = options->events->str;
	if (asks && *request->command)
		cli_usage_error(&cli, "--check and --list-events take no command");
	if (!asks && !*request->command)
		cli_usage_error(&cli,
				"give a command to run, as in: sample-run mpirun -np 4 ./app");
	if (request->output && !*request->output)
		cli_usage_error(&cli, "-o needs the name of a directory");
	if (options->count_into && !*options->count_into)
		cli_usage_error(&cli, "--count-into needs the name of a profile");
	if (options->count_into && (options->count || request->output || options->events->len ||
				    request->sampling.trace_bytes || request->sampling.memory))
		cli_usage_error(&cli, "--count-into adds only counts to a profile that exists, so "
				      "it takes no --count, -o or -e, and no --trace or --memory");
}

static int answer(bool check, const char *installation)
{
	if (check)
		check_print(stdout, installation);
	else
		catalogue_print(stdout);
	return cli_finish(&cli);
}

static bool choose_events(const struct options *options, GError **error)
{
	const struct sampling *sampling = &options->request.sampling;
	g_auto(Plan) plan = {0};
	plan_make(&plan, sampling->source, sampling->rate_hz, sampling->events);
	if (plan.refusals->len)
		return fail_with(error, "%s", (char *)plan.refusals->pdata[0]);
	g_autofree char *obstacle =
		options->source_is_forced ? plan_source_obstacle(&plan, sampling->source) : NULL;
	if (obstacle)
		return fail_with(error,
				 "cannot sample with the %s source: %s. Leave out --source to get "
				 "the best that works",
				 sampling->source == RAW_HARDWARE ? "hardware" : "clock", obstacle);
	plan_export(&plan);
	return true;
}

static int run(const struct options *options, const struct rank_form *form,
	       const char *counted_into)
{
	g_autoptr(GError) error = NULL;
	g_auto(Launch) launch = {0};
	if (!launch_init(&launch, &options->request, form, counted_into, &error))
		return cli_fail(&cli, error, EXIT_BEFORE_START);
	g_auto(SecondRun) second = {0};
	if (options->count)
		second_run_init(&second, &options->request);
	launch.has_second_run = second.is_possible;
	if (!launch_run(&launch, second.inputs.redirections, &error))
		return cli_fail(&cli, error, launch.end.status);
	enum post_run post_run =
		second.is_possible ? second_run_perform(&second, &launch) : POST_RUN_SAVED;
	if (post_run < POST_RUN_FAILED)
		post_run = post_run_print(&launch);
	// Only this tells the shell to leave the loop or script that we are in.
	if (launch.end.interrupted || second.interrupted || post_run == POST_RUN_INTERRUPTED)
		raise(SIGINT);
	return second.status ? second.status : launch.end.status;
}

// No descriptor of ours may take the number of a standard one. The command still finds it closed.
static void reserve_standard_descriptors(void)
{
	int fd;
	do
		fd = open("/", O_PATH | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	reserve_standard_descriptors();
	g_auto(Options) options = {0};
	struct request *request = &options.request;
	read_options(argc, argv, &options);
	g_autoptr(GError) error = NULL;
	g_autofree char *installation = installation_directory(&error);
	if (!installation || !choose_events(&options, &error))
		return cli_fail(&cli, error, EXIT_BEFORE_START);
	request->installation = installation;
	if (options.check || options.list_events)
		return answer(options.check, installation);
	int status = command_check(request->command, &error);
	if (status)
		return cli_fail(&cli, error, status);

	g_auto(RankForm) form = {0};
	bool per_rank = rank_form_detect(&form);
	if (per_rank && options.count)
		cli_usage_error(
			&cli, "a rank cannot run twice, so --count must come before the launcher. "
			      "Or start the job with `sample-run -o DIR`, and then with "
			      "`sample-run --count-into DIR`");
	g_autofree char *profile =
		options.count_into
			? second_run_find_profile(request, options.count_into, per_rank, &error)
			: NULL;
	if (error)
		return cli_fail(&cli, error, EXIT_BEFORE_START);
	return run(&options, per_rank ? &form : NULL, profile);
}
