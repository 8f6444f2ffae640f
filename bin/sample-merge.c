#include "bin/cli.h"
#include "launch/rank_form.h"
#include "report/html/profile_page.h"
#include "report/summary.h"
#include "report/text.h"

#include <signal.h>
#include <stdlib.h>

enum {
	KEEP_RAW = 256,
	SOURCES
};

static const struct cli cli = {
	"sample-merge",
	"Usage: sample-merge [OPTION]... DIR\n"
	"Merge the files in DIR/raw/ into DIR/profile.db, which needs neither the program nor its "
	"sources.\n"
	"The counts of a counted run in DIR/counted/ are added to it.\n"
	"sample-run does this itself, and the other commands on first use.\n"
	"\n"
	"  --keep-raw        keep raw/ and counted/; raw/ also stays if a process is not accounted "
	"for\n"
	"  --source-dir DIR  where the sources are now, if they have moved since the build\n"
	"  -h, --help        show this help\n"
	"  -V, --version     show the version\n"
	"\n"
	"Examples:\n"
	"  sample-merge sample-app-1\n"
	"  sample-merge --source-dir ~/src/app --keep-raw run-17\n",
	"",
	(const struct option[]){{"keep-raw", no_argument, NULL, KEEP_RAW},
				{"source-dir", required_argument, NULL, SOURCES},
				CLI_STANDARD_OPTIONS},
	.usage_status = EXIT_USAGE};

int main(int argc, char **argv)
{
	g_auto(GStrv) source_directories = NULL;
	bool keep_raw = false;
	for (int option; (option = cli_next_option(&cli, argc, argv)) != -1;) {
		keep_raw |= option == KEEP_RAW;
		if (option == SOURCES)
			cli_add_directory(&cli, &source_directories);
	}
	if (argc - optind != 1)
		cli_usage_error(&cli, "give one profile directory");
	// Under a launcher, the first rank does it all.
	g_auto(RankForm) form = {0};
	if (rank_form_detect(&form) && form.rank > 0)
		return EXIT_SUCCESS;

	signal(SIGXFSZ, SIG_IGN);
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = directory_merge(
		argv[optind], &(struct merge_options){source_directories, keep_raw}, &error);
	if (error)
		return cli_fail(&cli, error, EXIT_FAILURE);
	const struct run *run = run_of(profile);
	if (run->running) {
		text_paragraph(stderr, "",
			       "sample-merge: the job is still running; sample-report shows its "
			       "state so far");
		return EXIT_FAILURE;
	}
	summary_print_notes(stderr, profile, true);
	if (!page_leave(argv[optind], profile, &error))
		text_paragraph(stderr, "sample-merge: ", "no page: %s.", error->message);
	text_paragraph(stdout, "", "%s/" DATABASE_FILE " holds %d rank%s.", argv[optind],
		       run->ranks, run->ranks == 1 ? "" : "s");
	return cli_finish(&cli);
}
