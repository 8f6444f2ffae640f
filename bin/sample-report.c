#include "bin/cli.h"
#include "bin/machine_options.h"
#include "report/data.h"
#include "report/html/profile_page.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

enum {
	VIEW = 256,
	TOP,
	SORT,
	RANK,
	THREAD,
	REGION,
	MACHINE,
	PREDICT,
	JSON,
	CSV,
	HTML,
	SOURCES
};

static const struct cli cli = {
	"sample-report",
	"Usage: sample-report [PROFILE] [OPTION]...\n"
	"Show a profile that sample-run made: a directory or its profile.db, by default the newest "
	"here.\n"
	"\n"
	"  --view NAME       summary    the first screen (the default)\n"
	"                    functions  each compiled function, with what was inlined into it\n"
	"                    work       their calls, instructions, flops and bytes, after --count\n"
	"                    lines      source lines; inlined code counts at its own line\n"
	"                    loops      loops; their own time leaves out inner loops and calls\n"
	"                    tree       calls from the top down\n"
	"                    callers    callers and callees of each function\n"
	"                    classes    C++ classes and Fortran modules, inlined methods included\n"
	"                    modules    the executable and its libraries\n"
	"                    libraries  time in system libraries, by the line of yours that called "
	"them\n"
	"                    findings   what is worth fixing, and how much it could win back\n"
	"                    mpi        MPI calls by call site\n"
	"                    waits      who waited for whom, and why\n"
	"                    durations  how long the calls at each site took\n"
	"                    sizes      the sizes of messages and collectives\n"
	"                    traffic    who sent how much to whom\n"
	"                    openmp     OpenMP's constructs, and each thread's waiting there\n"
	"                    efficiency the parallel efficiency and its factors\n"
	"                    regions    the phases that the program named\n"
	"                    states     time in the kernel, blocked or without a CPU, and near "
	"what\n"
	"                    ranks      each rank's time by what ran and by the state of its "
	"threads\n"
	"                    threads    the same for each thread\n"
	"                    counters   exact totals and rates, for the job and each rank\n"
	"                    processes  how each process ended, and where\n"
	"                    roofline   hot loops under the ceilings of --machine, after --count\n"
	"                    prediction each function's and MPI site's time on the --predict "
	"machine\n"
	"  --top N           show N rows; 0 shows all\n"
	"  --sort COLUMN     sort by a heading or a JSON key, such as total, max or calls\n"
	"  --rank LIST       only these ranks, such as 0,4-7\n"
	"  --thread LIST     only these threads of each rank\n"
	"  --region NAME     only this named region; may be repeated\n"
	"  --machine FILE    what sample-machine measured where the program ran\n"
	"  --predict FILE    estimate the times on that other machine; needs --machine\n"
	"  --json            every table, whole, as JSON\n"
	"  --csv             the view as CSV\n"
	"  --html FILE       write a page for a browser: flame graph, source, timeline and more\n"
	"  --source-dir DIR  where the sources are now, if the profile is not merged yet\n"
	"  -h, --help        show this help\n"
	"  -V, --version     show the version\n"
	"\n"
	"Examples:\n"
	"  sample-report\n"
	"  sample-report sample-app-1 --view mpi --sort calls\n"
	"  sample-report --html app.html --machine here.machine\n"
	"  sample-report --view loops --rank 0 --csv > loops.csv\n",
	"",
	(const struct option[]){{"view", required_argument, NULL, VIEW},
				{"top", required_argument, NULL, TOP},
				{"sort", required_argument, NULL, SORT},
				{"rank", required_argument, NULL, RANK},
				{"thread", required_argument, NULL, THREAD},
				{"region", required_argument, NULL, REGION},
				{"machine", required_argument, NULL, MACHINE},
				{"predict", required_argument, NULL, PREDICT},
				{"json", no_argument, NULL, JSON},
				{"csv", no_argument, NULL, CSV},
				{"html", required_argument, NULL, HTML},
				{"source-dir", required_argument, NULL, SOURCES},
				CLI_STANDARD_OPTIONS},
	.usage_status = EXIT_USAGE};

struct request {
	const struct table_view *view; // NULL for the summary
	const char *sort, *page;
	struct machine_options machines;
	int top;
	bool json, csv;
};

static const struct table_view *choose_view(const char *name)
{
	if (view_named(name) || !g_ascii_strcasecmp(name, "summary"))
		return view_named(name);
	char names[256] = "summary";
	for (const struct table_view *view = table_views; view->name; view++)
		g_snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", view->name);
	cli_usage_error(&cli, "no view '%s'; there are %s", name, names);
}

static struct request read_options(int argc, char **argv, struct opened *opened)
{
	struct request request = {.top = NONE};
	for (int option; (option = cli_next_option(&cli, argc, argv)) != -1;) {
		request.view = option == VIEW ? choose_view(optarg) : request.view;
		request.top = option == TOP ? cli_number(&cli, "--top", 0, INT_MAX) : request.top;
		request.sort = option == SORT ? optarg : request.sort;
		request.machines.here = option == MACHINE ? optarg : request.machines.here;
		request.machines.there = option == PREDICT ? optarg : request.machines.there;
		request.page = option == HTML ? optarg : request.page;
		request.json |= option == JSON;
		request.csv |= option == CSV;
		if (option == RANK || option == THREAD)
			cli_number_list(&cli, option == RANK ? &opened->selection.ranks
							     : &opened->selection.threads);
		if (option == REGION)
			cli_add_word(&opened->selection.regions);
		if (option == SOURCES)
			cli_add_directory(&cli, &opened->merge.source_directories);
	}
	if (request.json && request.csv)
		cli_usage_error(&cli, "give --json or --csv, not both");
	if (request.page && (request.json || request.csv || request.view || request.sort ||
			     request.top != NONE || request.machines.there))
		cli_usage_error(&cli, "--html writes all of its views, so it takes no --view, "
				      "--sort, --top, --predict, --json or --csv");
	opened->needs_values = request.page != NULL;
	if (argc - optind > 1)
		cli_usage_error(&cli, "give one profile, not '%s' and '%s'", argv[optind],
				argv[optind + 1]);
	opened->path = g_strdup(argv[optind]);
	request.view = machine_options_view(&cli, &request.machines, request.view);
	if (!request.view && (request.csv || request.sort))
		request.view = view_named("functions");
	return request;
}

static int show_report(int argc, char **argv)
{
	g_auto(Opened) opened = {0};
	g_autoptr(GError) error = NULL;
	struct request request = read_options(argc, argv, &opened);
	if (!opened_load(&opened, &error) ||
	    !machine_options_load(&request.machines, &opened.report, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	const struct report *report = &opened.report;
	if (request.page) {
		summary_print_notes(stderr, report->profile, true);
		return page_write(request.page, report, &error)
			       ? EXIT_SUCCESS
			       : cli_fail(&cli, error, EXIT_FAILURE);
	}
	g_autoptr(json_t) records = request.view ? view_records(report, request.view) : NULL;
	if (request.sort && !view_sort(request.view, records, request.sort, &error))
		return cli_fail(&cli, error, EXIT_USAGE);

	if (request.json || request.csv)
		summary_print_notes(stderr, report->profile, true);
	if (request.json) {
		json_print(stdout, report);
	} else if (request.csv) {
		csv_print(stdout, request.view, records, request.top);
	} else if (request.view) {
		summary_print_head(stdout, report);
		view_print(stdout, report, request.view, records, request.top);
	} else {
		summary_print(stdout, report, request.top);
	}
	return cli_finish(&cli);
}

int main(int argc, char **argv)
{
	return cli_run(&cli, show_report, argc, argv);
}
