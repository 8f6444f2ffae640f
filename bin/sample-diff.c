#include "analysis/diff/significance.h"
#include "analysis/diff/warnings.h"
#include "base/error.h"
#include "bin/cli.h"
#include "bin/opened.h"
#include "report/data.h"
#include "report/diff/head.h"
#include "report/diff/pair.h"
#include "report/diff/records.h"
#include "report/diff/series.h"
#include "report/html/diff_page.h"

#include <math.h>
#include <string.h>

enum {
	PROFILE = 1, // what getopt calls a word that is no option
	VS,
	SCALING,
	FAIL_ABOVE,
	FAIL_ON,
};
static const int EXIT_REGRESSION = 3;

static const struct cli cli = {
	"sample-diff",
	"Usage: sample-diff [OPTION]... A B             two builds\n"
	"       sample-diff [OPTION]... A... --vs B...  repeated runs of two builds\n"
	"       sample-diff [OPTION]... A B C...        several builds or machines, a column each\n"
	"       sample-diff --scaling strong|weak A B...  one build at several sizes\n"
	"Compare profiles: what changed, by how much, and why.\n"
	"\n"
	"  --vs                 ends A's profiles and begins B's\n"
	"  --scaling KIND       strong: the same problem at each size; weak: the same for each "
	"thread\n"
	"  --annotate FUNCTION  show its source with the costs of both\n"
	"  --fail-above PCT     exit with 3 if B takes over PCT percent more than A\n"
	"  --fail-on WHAT       of what: time (the default) or instructions\n"
	"  --region NAME        only this named region; may be repeated\n"
	"  --focus ROUTINE      only the time under this routine\n"
	"  --from S, --to S     only this span of the run, in seconds; an estimate\n"
	"  --top N              show N rows; 0 shows all\n"
	"  --json               every table, whole, as JSON\n"
	"  --html FILE          also write a page, with a differential flame graph and plots\n"
	"  -h, --help           show this help\n"
	"  -V, --version        show the version\n"
	"\n"
	"Examples:\n"
	"  sample-diff o2 o3\n"
	"  sample-diff old-1 old-2 old-3 --vs new-1 new-2 new-3\n"
	"  sample-diff --fail-above 2 --fail-on instructions main branch\n"
	"  sample-diff --scaling strong np1 np2 np4 np8\n",
	.keeps_order = true, .usage_status = EXIT_USAGE};

typedef struct request {
	GPtrArray *profiles; // struct opened
	int first_of_b;      // NONE without --vs
	int scaling, top;    // or NONE
	double limit_pct;    // or NAN
	bool json, on_instructions;
	const char *function, *page;
	struct selection selection;
} Request;

static void opened_free(void *opened)
{
	opened_clear(opened);
	g_free(opened);
}

static void request_clear(struct request *request)
{
	g_ptr_array_unref(request->profiles);
	g_strfreev(request->selection.regions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void add_profile(struct request *request, const char *path)
{
	struct opened *opened = g_new0(struct opened, 1);
	opened->path = g_strdup(path);
	g_ptr_array_add(request->profiles, opened);
}

// Whether the option's argument is the second word.
static bool is_second(const char *option, const char *first, const char *second)
{
	if (strcmp(optarg, first) != 0 && strcmp(optarg, second) != 0)
		cli_usage_error(&cli, "%s takes %s or %s, not '%s'", option, first, second, optarg);
	return !strcmp(optarg, second);
}

static void read_option(struct request *request, int option)
{
	if (option == VS && request->first_of_b != NONE)
		cli_usage_error(&cli, "give --vs once");
	if (option == VS)
		request->first_of_b = (int)request->profiles->len;
	else if (option == SCALING)
		request->scaling = is_second("--scaling", "strong", "weak");
	else if (option == FAIL_ON)
		request->on_instructions = is_second("--fail-on", "time", "instructions");
	else if (option == FAIL_ABOVE)
		request->limit_pct =
			cli_amount(&cli, "--fail-above", "%", "a percentage such as 5 or 0.5");
	else if (option == PROFILE)
		add_profile(request, optarg);
}

static void read_options(int argc, char **argv, struct request *request)
{
	*request = (struct request){g_ptr_array_new_with_free_func(opened_free), NONE, NONE, NONE,
				    .limit_pct = NAN};
	const struct cli_option options[] = {
		{"vs", .code = VS, .flag = &(bool){false}},
		{"scaling", .code = SCALING, .choices = "strong weak"},
		{"annotate", .text = &request->function},
		{"fail-above", .code = FAIL_ABOVE},
		{"fail-on", .code = FAIL_ON, .choices = "time instructions"},
		NARROWING_OPTIONS(request->selection),
		{"top", .count = &request->top},
		{"json", .flag = &request->json},
		{"html", .text = &request->page},
		{0}};
	for (int option; (option = cli_read_options(&cli, options, argc, argv)) != -1;)
		read_option(request, option);
	for (; optind < argc; optind++)
		add_profile(request, argv[optind]);
	int count = (int)request->profiles->len;
	bool is_pair = request->scaling == NONE && (request->first_of_b != NONE || count == 2);
	if (count < 2 || !request->first_of_b || request->first_of_b == count)
		cli_usage_error(&cli,
				"give a profile for each side, as in: sample-diff before after");
	if (request->first_of_b != NONE && request->scaling != NONE)
		cli_usage_error(&cli, "give --vs or --scaling, not both");
	if (!is_pair && (request->function || !isnan(request->limit_pct)))
		cli_usage_error(&cli, "--annotate and --fail-above compare two sides");
	if (request->function && request->json)
		cli_usage_error(&cli, "give --annotate or --json, not both");
	if (request->page && (request->function || request->json))
		cli_usage_error(&cli, "--html takes no --annotate or --json");
	if (request->on_instructions && isnan(request->limit_pct))
		cli_usage_error(&cli, "--fail-on needs --fail-above PCT");
}

DEFINE_ORDER(by_size, struct opened *, overview_workers(&(*item)->report.overview))

// Under --scaling, runs of one size are repeats.
static bool compare(const struct request *request, struct comparison *comparison, GError **error)
{
	struct opened **profiles = (struct opened **)request->profiles->pdata;
	int count = (int)request->profiles->len;
	for (int i = 0; i < count; i++) {
		profiles[i]->selection = request->selection;
		profiles[i]->selection.regions = g_strdupv(request->selection.regions);
		if (opened_load(profiles[i], error))
			continue;
		if (error && !strstr((*error)->message, profiles[i]->path))
			g_prefix_error(error, "%s: ", profiles[i]->path);
		return false;
	}
	comparison->is_scaling = request->scaling != NONE;
	if (comparison->is_scaling)
		g_ptr_array_sort(request->profiles, by_size);
	for (int i = 0, side = 0; i < count; i++) {
		const struct report *report = &profiles[i]->report;
		side += i && (comparison->is_scaling
				      ? by_size(&profiles[i], &profiles[i - 1]) != 0
				      : request->first_of_b == NONE || request->first_of_b == i);
		comparison_add_run(
			comparison,
			(struct compared_run){profiles[i]->path, report->profile, &report->overview,
					      side,
					      report->scope ? report->overview.job.sums.wall_s
							    : run_of(report->profile)->wall_s});
	}
	if (comparison->sides == 1)
		return fail_with(error, "these runs all have %d threads; --scaling needs two sizes",
				 overview_workers(&profiles[0]->report.overview));
	if (comparison->sides > MOST_SIDES)
		return fail_with(error, "at most %d can stand side by side; repeats go around --vs",
				 MOST_SIDES);
	comparison->limit = request->on_instructions ? NAN : request->limit_pct / 100;
	comparison_finish(comparison);
	if (comparison->is_scaling)
		scaling_finish(comparison, request->scaling);
	return true;
}

// A run that broke off is short, and must not pass the gate because of it.
static int apply_gate(const struct request *request, const struct comparison *comparison)
{
	g_autoptr(GError) error = NULL;
	struct unit_cost a = whole_on(comparison, 0), b = whole_on(comparison, 1);
	double percent = 100 * (request->on_instructions ? b.instructions / a.instructions
							 : b.seconds / a.seconds) -
			 100;
	for (guint i = 0; i < comparison->runs->len && !error; i++) {
		const struct run *run = run_of(comparison_run(comparison, i)->profile);
		if (!run->complete || run->exit_status > 0)
			(void)fail_with(&error,
					"cannot apply --fail-above: %s did not run to its end",
					comparison_run(comparison, i)->name);
	}
	if (!error && !isfinite(percent))
		(void)fail_with(&error, "cannot apply --fail-above: both sides need %s",
				request->on_instructions ? "counts, from sample-run --count"
							 : "a time");
	if (error)
		return cli_fail(&cli, error, EXIT_FAILURE);
	bool is_noise = !request->on_instructions && comparison_has_repeats(comparison) &&
			!comparison->whole.change.is_significant;
	if (percent <= request->limit_pct || is_noise)
		return EXIT_SUCCESS;
	(void)fail_with(&error, "B takes %.2f%% more %s than A, and the limit is %g%%", percent,
			request->on_instructions ? "instructions" : "time", request->limit_pct);
	return cli_fail(&cli, error, EXIT_REGRESSION);
}

static int show_comparison(int argc, char **argv)
{
	g_auto(Request) request = {0};
	read_options(argc, argv, &request);
	g_auto(Comparison) comparison = {0};
	g_autoptr(GError) error = NULL;
	comparison_init(&comparison);
	if (!compare(&request, &comparison, &error) ||
	    (request.function && !pair_annotate(stdout, &comparison, request.function, &error)))
		return cli_fail(&cli, error, EXIT_FAILURE);
	g_autoptr(json_t) record = comparison.is_scaling
					   ? scaling_record(&comparison, request.scaling)
					   : comparison_record(&comparison);
	g_auto(Verdict) verdict = verdict_of(&comparison, request.scaling);
	const struct report *report = &((struct opened *)request.profiles->pdata[0])->report;
	if (request.page && !diff_page_write(request.page, &comparison, record, &verdict, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	if (request.json) {
		json_print_record(stdout, record);
	} else if (!request.function) {
		diff_print_head(stdout, record, &verdict);
		if (comparison.is_scaling)
			scaling_print(stdout, report, record, request.top);
		else if (comparison.sides == 2)
			pair_print(stdout, report, record, request.top);
		else
			series_print(stdout, report, record, request.top);
		diff_print_method(stdout, &verdict);
	}
	int status = cli_finish(&cli);
	return status || isnan(request.limit_pct) ? status : apply_gate(&request, &comparison);
}

int main(int argc, char **argv)
{
	return cli_run(&cli, show_comparison, argc, argv);
}
