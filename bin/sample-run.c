#include "aggregate/failure.h"
#include "bin/cli.h"
#include "launch/check.h"
#include "launch/child.h"
#include "launch/command.h"
#include "launch/environment.h"
#include "launch/events/catalogue.h"
#include "launch/events/plan.h"
#include "launch/installation.h"
#include "launch/output.h"
#include "report/summary.h"
#include "report/text.h"
#include "sampler/environment.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
	SOURCE = 256,
	KEEP_RAW,
	SOURCES,
	CHECK,
	LIST_EVENTS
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
	"  srun sample-run -o run-17 ./app; sample-report run-17\n",
	"o:r:e:q",
	(const struct option[]){{"output", required_argument, NULL, 'o'},
				{"rate", required_argument, NULL, 'r'},
				{"events", required_argument, NULL, 'e'},
				{"check", no_argument, NULL, CHECK},
				{"list-events", no_argument, NULL, LIST_EVENTS},
				{"source", required_argument, NULL, SOURCE},
				{"source-dir", required_argument, NULL, SOURCES},
				{"keep-raw", no_argument, NULL, KEEP_RAW},
				{"quiet", no_argument, NULL, 'q'},
				CLI_STANDARD_OPTIONS},
	true,
	EXIT_BEFORE_START};

typedef struct request {
	const char *output;
	struct sampling sampling;
	bool source_is_forced, quiet;
	struct merge_options merge;
	GString *events;
	int question; // CHECK, LIST_EVENTS or 0
	char **command;
} Request;

static void request_clear(struct request *request)
{
	g_strfreev(request->merge.source_directories);
	g_string_free(request->events, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static enum raw_source choose_source(const char *name)
{
	static const char *const names[] = {
		[RAW_HARDWARE] = "hardware", [RAW_CLOCK] = "clock", [RAW_TIMER] = "timer"};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!strcmp(name, names[i]))
			return i;
	cli_usage_error(&cli, "--source takes hardware, clock or timer, not '%s'", name);
}

static void read_options(int argc, char **argv, struct request *request)
{
	request->sampling.rate_hz = DEFAULT_RATE_HZ;
	request->events = g_string_new(NULL);
	for (int option; (option = cli_next_option(&cli, argc, argv)) != -1;) {
		request->output = option == 'o' ? optarg : request->output;
		request->quiet |= option == 'q';
		request->merge.keep_raw |= option == KEEP_RAW;
		request->source_is_forced |= option == SOURCE;
		if (option == SOURCE)
			request->sampling.source = choose_source(optarg);
		request->question =
			option == CHECK || option == LIST_EVENTS ? option : request->question;
		if (option == 'e')
			g_string_append_printf(request->events, "%s%s",
					       request->events->len ? "," : "", optarg);
		if (option == 'r')
			request->sampling.rate_hz =
				cli_number(&cli, "-r", MIN_RATE_HZ, MAX_RATE_HZ);
		if (option == SOURCES)
			cli_add_directory(&cli, &request->merge.source_directories);
	}
	request->command = argv + optind;
	request->sampling.events = request->events->str;
	if (request->question && *request->command)
		cli_usage_error(&cli, "--check and --list-events take no command");
	if (!request->question && !*request->command)
		cli_usage_error(&cli,
				"give a command to run, as in: sample-run mpirun -np 4 ./app");
	if (request->output && !*request->output)
		cli_usage_error(&cli, "-o needs the name of a directory");
}

static int answer(int question, const char *installation)
{
	if (question == CHECK)
		check_print(stdout, installation);
	else
		catalogue_print(stdout);
	return cli_finish(&cli);
}

static bool choose_events(const struct request *request, GError **error)
{
	const struct sampling *sampling = &request->sampling;
	g_auto(Plan) plan = {0};
	plan_make(&plan, sampling->source, sampling->rate_hz, sampling->events);
	if (plan.refusals->len)
		return fail_with(error, "%s", (char *)plan.refusals->pdata[0]);
	g_autofree char *obstacle =
		request->source_is_forced ? plan_source_obstacle(&plan, sampling->source) : NULL;
	if (obstacle)
		return fail_with(error,
				 "cannot sample with the %s source: %s. Leave out --source to get "
				 "the best that works",
				 sampling->source == RAW_HARDWARE ? "hardware" : "clock", obstacle);
	plan_export(&plan);
	return true;
}

static void print_next_steps(const struct output *output, const char *lead, const char *options)
{
	g_autofree char *name = command_quote((char *[]){output->directory, NULL}),
			*safe = text_printable(name);
	fprintf(stderr, "%ssample-report %s%s\n", lead, safe, options);
}

// Nothing that goes wrong from here on changes the exit status, which is the program's.
static void merge_and_summarize(const struct request *request, const struct output *output,
				const struct job *job)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (output_remove_if_empty(output)) {
		text_paragraph(stderr, "sample-run: ", "%s",
			       job->warning ? job->warning
					    : "no profile, as no process was sampled. The program "
					      "did not start, was static or set-uid, "
					      "could not write, or ran on hosts that do not share "
					      "this directory.");
		return;
	}
	job_write(job, output->raw_directory, true, NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = directory_merge(output->directory, &request->merge, &error);
	// A launcher may exit before the ranks that it has killed are gone.
	if (profile && run_of(profile)->running) {
		g_usleep(G_USEC_PER_SEC / 2);
		profile_destroy(profile);
		profile = directory_merge(output->directory, &request->merge, &error);
	}
	struct report report;
	if (profile && request->quiet) {
		summary_print_notes(stderr, profile, true);
	} else if (profile && report_init(&report, profile, &(struct selection){0}, NULL)) {
		fputc('\n', stderr);
		summary_print(stderr, &report, NONE);
		print_next_steps(output, "More: sample-annotate, or ",
				 " --view loops|tree|mpi|ranks");
		report_deinit(&report);
	}
	if (error)
		text_paragraph(stderr, "sample-run: ",
			       "%s. The raw files are kept, for sample-merge to try again.",
			       error->message);
}

int main(int argc, char **argv)
{
	g_auto(Request) request = {0};
	read_options(argc, argv, &request);
	g_autoptr(GError) error = NULL;
	g_autofree char *installation = installation_directory(&error);
	if (!installation || !choose_events(&request, &error))
		return cli_fail(&cli, error, EXIT_BEFORE_START);
	if (request.question)
		return answer(request.question, installation);
	int status = command_check(request.command, &error);
	if (status)
		return cli_fail(&cli, error, status);

	g_auto(RankForm) form = {0};
	bool per_rank = rank_form_detect(&form);
	g_auto(Job) job = {.key = per_rank ? g_strdup(form.job_key) : g_uuid_string_random(),
			   .command = command_quote(request.command),
			   .program = g_strdup(command_program(request.command)),
			   .warning = command_warning(request.command),
			   .host = g_strdup(g_get_host_name()),
			   .pid = getpid(),
			   .start_ticks = per_rank ? 0 : process_start_ticks(getpid())};
	g_auto(Output) output = {0};
	if (!output_claim(&output, request.output, &job, per_rank ? &form : NULL, &error))
		return cli_fail(&cli, error, EXIT_BEFORE_START);
	request.sampling.job_key = job.key;
	request.sampling.raw_directory = output.raw_directory;
	environment_prepare(installation, &request.sampling, !per_rank);

	if (per_rank) {
		if (form.rank == 0 && job.warning)
			text_paragraph(stderr, "sample-run: ", "%s", job.warning);
		else if (form.rank == 0 && !request.quiet)
			print_next_steps(
				&output,
				"sample-run: to see the profile, during the job or after it, run: ",
				"");
		status = child_become(request.command[0], request.command, &error);
		return cli_fail(&cli, error, status);
	}
	struct child_end end = {0};
	if (!child_run(request.command, &end, &error)) {
		output_remove_if_empty(&output);
		return cli_fail(&cli, error, end.status);
	}
	job.ended = true;
	job.exit_status = end.status;
	job.wall_s = end.wall_s;
	job.cpu_s = end.cpu_s;
	merge_and_summarize(&request, &output, &job);
	// Only this tells the shell to leave the loop or script that we are in.
	if (end.interrupted)
		raise(SIGINT);
	return end.status;
}
