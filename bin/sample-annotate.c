#include "bin/cli.h"
#include "bin/opened.h"
#include "report/annotate/annotate.h"
#include "report/notes.h"

#include <stdlib.h>

static const struct cli cli = {
	"sample-annotate",
	"Usage: sample-annotate [OPTION]... [FUNCTION | FILE]\n"
	"Show source code with each line's share of the time in the margin; by default that of "
	"the\n"
	"hottest functions. A function's name matches in any letter case and by its last part.\n"
	"\n"
	"  -p, --profile PROFILE  a directory or its profile.db; by default the newest here\n"
	"  --asm                  show machine code\n"
	"  --top N                show N functions (5); 0 shows all\n"
	"  --rank LIST            only these ranks, such as 0,4-7\n"
	"  --thread LIST          only these threads of each rank\n"
	"  --region NAME          only this named region; may be repeated\n"
	"  --focus ROUTINE        only the time under this routine\n"
	"  --from S, --to S       only this span of the run, in seconds; an estimate\n"
	"  --source-dir DIR       look there for sources that the profile lacks\n"
	"  -h, --help             show this help\n"
	"  -V, --version          show the version\n"
	"\n"
	"Examples:\n"
	"  sample-annotate\n"
	"  sample-annotate -p sample-app-1 flux.f90\n"
	"  sample-annotate --asm assemble\n",
	.usage_status = EXIT_USAGE};

static int show_listing(int argc, char **argv)
{
	g_auto(Opened) opened = {0};
	struct annotation annotation = {.top = 5};
	const char *path = NULL;
	const struct cli_option options[] = {
		{"profile", 'p', .text = &path},
		{"asm", .flag = &annotation.machine_code},
		{"top", .count = &annotation.top},
		SELECTION_OPTIONS(opened.selection),
		{"source-dir", .directories = &opened.merge.source_directories},
		{0}};
	cli_read_options(&cli, options, argc, argv);
	if (argc - optind > 1)
		cli_usage_error(&cli, "give one function or file, and the profile with -p");
	annotation.subject = argv[optind];
	annotation.source_directories = opened.merge.source_directories;
	opened.path = g_strdup(path);

	g_autoptr(GError) error = NULL;
	if (!opened_load(&opened, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	notes_print_warnings(stderr, opened.report.profile);
	if (!annotate(stdout, &opened.report, &annotation, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	return cli_finish(&cli);
}

int main(int argc, char **argv)
{
	return cli_run(&cli, show_listing, argc, argv);
}
