// Prints a profile in every way that the commands can, into nothing.
#pragma once

#include "report/annotate/annotate.h"
#include "report/data.h"
#include "report/export/export.h"
#include "report/html/profile_page.h"
#include "report/summary.h"

// A directory for this process's files, removed when it exits.
static char *scratch_directory;

static inline void exercise_exports(FILE *out, const struct report *report)
{
	g_auto(Tracer) tracer;
	tracer_init(&tracer, report->profile, scratch_directory ? scratch_directory : ".");
	struct export export = {report, &tracer};
	folded_write(out, &export);
	callgrind_write(out, &export);
	perfetto_write(out, &export);
	gnu_write(out, &export);
}

static inline void exercise_report(struct profile *profile, const struct selection *selection)
{
	struct report report;
	if (!report_init(&report, profile, selection, NULL))
		return;
	FILE *out = fopen("/dev/null", "w");
	summary_print(out, &report, NONE);
	json_print(out, &report);
	for (size_t i = 0; table_views[i]; i++) {
		const struct table_view *view = table_views[i];
		g_autoptr(json_t) records = view_records(&report, view);
		view_print(out, &report, view, records, NONE);
		csv_print(out, &report, view, records, 3);
	}
	for (int machine_code = 0; machine_code < 2; machine_code++)
		annotate(out, &report, &(struct annotation){.machine_code = machine_code, .top = 2},
			 NULL);
	annotate(out, &report, &(struct annotation){.subject = "halo.f90", .top = 2}, NULL);
	exercise_exports(out, &report);
	page_write("/dev/null", &report, NULL);
	fclose(out);
	report_deinit(&report);
}

static inline void exercise(struct profile *profile)
{
	exercise_report(profile, &(struct selection){0});
	g_autoptr(GArray) threads = number_list_parse("0", NULL);
	exercise_report(profile, &(struct selection){.threads = threads});
}

static inline void remove_scratch(void)
{
	g_spawn_sync(NULL, (char *[]){"rm", "-r", scratch_directory, NULL}, NULL,
		     G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

static inline char *scratch_file(const char *name, const void *bytes, size_t size)
{
	if (!scratch_directory) {
		scratch_directory = g_dir_make_tmp("sample-fuzz-XXXXXX", NULL);
		atexit(remove_scratch);
	}
	char *path = g_build_filename(scratch_directory, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	g_mkdir_with_parents(parent, 0700);
	FILE *file = fopen(path, "w");
	g_assert(file && fwrite(bytes, 1, size, file) == size);
	fclose(file);
	return path;
}
