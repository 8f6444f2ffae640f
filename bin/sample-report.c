#include "analysis/models/fit.h"
#include "bin/cli.h"
#include "bin/opened.h"
#include "machine/file.h"
#include "report/data.h"
#include "report/html/profile_page.h"
#include "report/summary.h"
#include "report/views.h"

#include <stdlib.h>

static const char help_head[] =
	"Usage: sample-report [PROFILE] [OPTION]...\n"
	"Show a profile that sample-run made: a directory or its profile.db, by default the newest "
	"here.\n"
	"\n"
	"  --view NAME       summary    the first screen (the default)\n";
static const char help_tail[] =
	"  --top N           show N rows; 0 shows all\n"
	"  --sort COLUMN     sort by a heading or a JSON key, such as total, max or calls\n"
	"  --rank LIST       only these ranks, such as 0,4-7\n"
	"  --thread LIST     only these threads of each rank\n"
	"  --region NAME     only this named region; may be repeated\n"
	"  --focus ROUTINE   only the time under this routine\n"
	"  --from S, --to S  only this span of the run, in seconds; an estimate\n"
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
	"  sample-report --view loops --rank 0 --csv > loops.csv\n";

static struct cli cli = {"sample-report", .usage_status = EXIT_USAGE};

struct request {
	const struct table_view *view; // NULL for the summary
	const char *sort, *page;
	const char *here, *there; // paths of machine files, or NULL
	int top;
	bool json, csv;
};

static const struct table_view *choose_view(const char *name)
{
	if (view_named(name) || !g_ascii_strcasecmp(name, "summary"))
		return view_named(name);
#define VIEW(name, about) ", " #name
	static const char names[] = "summary"
#include "report/views/views.def"
		;
#undef VIEW
	cli_usage_error(&cli, "no view '%s'; there are %s", name, names);
}

// Machine files choose their view, unless one is named. Exits if the view lacks a file.
static void choose_machine_view(struct request *request)
{
	if (!request->here && (request->there || request->view == &roofline_view))
		cli_usage_error(&cli,
				"%s needs --machine FILE, which `sample-machine -o FILE` writes "
				"where the program ran",
				request->there ? "--predict" : "the roofline");
	if (!request->there && request->view == &prediction_view)
		cli_usage_error(&cli, "a prediction needs --machine HERE --predict THERE, files "
				      "that `sample-machine -o FILE` writes on each machine");
	if (request->here && !request->view)
		request->view = request->there ? &prediction_view : &roofline_view;
}

static struct request read_options(int argc, char **argv, struct opened *opened)
{
	struct request request = {.top = NONE};
#define VIEW(name, about) " " #name
	static const char views[] = "summary"
#include "report/views/views.def"
		;
#undef VIEW
	const struct cli_option options[] = {
		{"view", .code = 'v', .choices = views},
		{"top", .count = &request.top},
		{"sort", .text = &request.sort},
		SELECTION_OPTIONS(opened->selection),
		{"machine", .text = &request.here},
		{"predict", .text = &request.there},
		{"json", .flag = &request.json},
		{"csv", .flag = &request.csv},
		{"html", .text = &request.page},
		{"source-dir", .directories = &opened->merge.source_directories},
		{0}};
	while (cli_read_options(&cli, options, argc, argv) == 'v')
		request.view = choose_view(optarg);
	if (request.json && request.csv)
		cli_usage_error(&cli, "give --json or --csv, not both");
	if (request.page && (request.json || request.csv || request.view || request.sort ||
			     request.top != NONE || request.there))
		cli_usage_error(&cli, "--html writes all of its views, so it takes no --view, "
				      "--sort, --top, --predict, --json or --csv");
	opened->needs_values = request.page != NULL;
	if (argc - optind > 1)
		cli_usage_error(&cli, "give one profile, not '%s' and '%s'", argv[optind],
				argv[optind + 1]);
	opened->path = g_strdup(argv[optind]);
	choose_machine_view(&request);
	if (!request.view && (request.csv || request.sort))
		request.view = &functions_view;
	return request;
}

// The report then points into `machines`, and its profile warns of a file that does not fit.
static bool load_machines(const struct request *request, struct machine machines[2],
			  struct report *report, GError **error)
{
	if (!request->here)
		return true;
	if (!machine_load(&machines[0], request->here, error) ||
	    (request->there && !machine_load(&machines[1], request->there, error)))
		return false;
	report->machine = &machines[0];
	report->other_machine = request->there ? &machines[1] : NULL;
	machines_check(report->profile, report->machine, report->other_machine);
	return true;
}

static int show_report(int argc, char **argv)
{
	g_auto(Opened) opened = {0};
	g_autoptr(GError) error = NULL;
	struct request request = read_options(argc, argv, &opened);
	struct machine machines[2];
	if (!opened_load(&opened, &error) ||
	    !load_machines(&request, machines, &opened.report, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	const struct report *report = &opened.report;
	if (request.page) {
		notes_print_warnings(stderr, report->profile);
		return page_write(request.page, report, &error)
			       ? EXIT_SUCCESS
			       : cli_fail(&cli, error, EXIT_FAILURE);
	}
	g_autoptr(json_t) records = request.view ? view_records(report, request.view) : NULL;
	if (request.sort && !view_sort(request.view, records, request.sort, &error))
		return cli_fail(&cli, error, EXIT_USAGE);

	if (request.json || request.csv)
		notes_print_warnings(stderr, report->profile);
	if (request.json) {
		json_print(stdout, report);
	} else if (request.csv) {
		csv_print(stdout, report, request.view, records, request.top);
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
	g_autoptr(GString) help = g_string_new(help_head);
#define VIEW(name, about) g_string_append_printf(help, "%20s%-10s %s\n", "", #name, about);
#include "report/views/views.def"
	cli.help = g_string_append(help, help_tail)->str;
	return cli_run(&cli, show_report, argc, argv);
}
