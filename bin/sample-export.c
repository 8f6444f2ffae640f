#include "base/error.h"
#include "bin/cli.h"
#include "bin/opened.h"
#include "report/export/output.h"
#include "report/notes.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

static const struct cli cli = {
	"sample-export",
	"Usage: sample-export --format NAME [OPTION]... [PROFILE]\n"
	"Write a profile for another viewer or an editor. PROFILE is a directory or its "
	"profile.db;\n"
	"by default the newest here.\n"
	"\n"
	"  -f, --format NAME  folded     stacks, for speedscope and FlameGraph\n"
	"                     callgrind  calls and lines, for KCachegrind\n"
	"                     perfetto   each thread over time, with its trace if there is one\n"
	"                     otf2       the trace of `sample-run --trace`, for Vampir and ViTE\n"
	"                     gnu        findings as compiler warnings, for editors\n"
	"  -o, --output PATH  a file, by default standard output; for otf2 a directory or "
	"NAME.otf2\n"
	"  --rank LIST        only these ranks, such as 0,4-7\n"
	"  --thread LIST      only these threads of each rank\n"
	"  --region NAME      only this named region; may be repeated\n"
	"  --focus ROUTINE    only the time under this routine\n"
	"  --from S, --to S   only this span of the run, in seconds; an estimate\n"
	"  -h, --help         show this help\n"
	"  -V, --version      show the version\n"
	"\n"
	"perfetto and otf2 show the whole run, and take no --region, --focus, --from or --to.\n"
	"\n"
	"Examples:\n"
	"  sample-export --format callgrind -o callgrind.out.app\n"
	"  sample-export --format perfetto --rank 0-3 -o app.json sample-app-1\n"
	"  sample-export --format gnu -o findings.txt && vim -q findings.txt\n",
	.usage_status = EXIT_USAGE};

#define FORMAT_NAMES "folded, callgrind, perfetto, otf2 or gnu"

static const struct format {
	const char *name;
	void (*write)(FILE *, const void *); // NULL for OTF2, which is several files
	bool is_over_time;
} formats[] = {{"folded", folded_write, false},
	       {"callgrind", callgrind_write, false},
	       {"perfetto", perfetto_write, true},
	       {"otf2", NULL, true},
	       {"gnu", gnu_write, false}};

static const struct format *choose_format(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (!g_ascii_strcasecmp(name, formats[i].name))
			return &formats[i];
	cli_usage_error(&cli, "--format takes " FORMAT_NAMES ", not '%s'", name);
}

static bool has_timelines(const struct profile *profile)
{
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++)
		if (thread_values_at(profile, id)->timeline)
			return true;
	return run_of(profile)->trace_limit;
}

static int write_export(const struct opened *opened, const struct format *format, const char *path)
{
	g_autofree char *directory = g_file_test(opened->path, G_FILE_TEST_IS_DIR)
					     ? g_strdup(opened->path)
					     : g_path_get_dirname(opened->path);
	g_auto(Tracer) tracer;
	tracer_init(&tracer, opened->report.profile, directory);
	struct export export = {&opened->report, .tracer = &tracer};
	g_autoptr(GError) error = NULL;
	g_autofree char *anchor = format->write ? NULL : output_otf2(path, &export, &error);
	if (format->write == perfetto_write && !has_timelines(opened->report.profile))
		(void)fail_with(&error,
				"this profile has no timeline: run the program again, or use "
				"--format folded");
	else if (format->write)
		output_file(path, opened->report.profile->readers, format->write, &export, &error);
	if (error)
		return cli_fail(&cli, error, EXIT_FAILURE);
	notes_print_warnings(stderr, opened->report.profile);
	if (tracer.problem)
		text_paragraph(stderr, "Warning: ", "%s. The export lacks those events.",
			       tracer.problem);
	if (anchor && strcmp(anchor, path) != 0)
		text_paragraph(stderr, "sample-export: ", "the file to open is %s", anchor);
	return EXIT_SUCCESS;
}

static int export_profile(int argc, char **argv)
{
	g_auto(Opened) opened = {.needs_values = true};
	const struct format *format = NULL;
	const char *path = "-";
	const struct cli_option options[] = {
		{"format", 'f', .code = 'f', .choices = "folded callgrind perfetto otf2 gnu"},
		{"output", 'o', .text = &path},
		SELECTION_OPTIONS(opened.selection),
		{0}};
	while (cli_read_options(&cli, options, argc, argv) == 'f')
		format = choose_format(optarg);
	if (!format)
		cli_usage_error(&cli, "give a --format: " FORMAT_NAMES);
	if (argc - optind > 1)
		cli_usage_error(&cli, "give one profile, and the output with -o");
	if (!*path || (!format->write && !strcmp(path, "-")))
		cli_usage_error(&cli, "-o needs the name of a %s",
				format->write ? "file" : "directory for OTF2's files");
	if (format->is_over_time && selection_narrows(&opened.selection))
		cli_usage_error(
			&cli,
			"%s shows the whole run, and takes no --region, --focus, --from or --to",
			format->name);
	opened.path = g_strdup(argv[optind]);

	g_autoptr(GError) error = NULL;
	if (!opened_load(&opened, &error))
		return cli_fail(&cli, error, EXIT_FAILURE);
	return write_export(&opened, format, path);
}

int main(int argc, char **argv)
{
	return cli_run(&cli, export_profile, argc, argv);
}
