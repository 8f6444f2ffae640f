// Prints a profile in every way that the commands can, into nothing.
#pragma once

#include "report/annotate.h"
#include "report/data.h"
#include "report/summary.h"

static inline void exercise_report(struct profile *profile, const struct selection *selection)
{
	struct report report;
	if (!report_init(&report, profile, selection, NULL))
		return;
	FILE *out = fopen("/dev/null", "w");
	summary_print(out, &report, NONE);
	json_print(out, &report);
	for (const struct table_view *view = table_views; view->name; view++) {
		g_autoptr(json_t) records = view_records(&report, view);
		view_print(out, &report, view, records, NONE);
		csv_print(out, view, records, 3);
	}
	for (int machine_code = 0; machine_code < 2; machine_code++)
		annotate(out, &report, &(struct annotation){.machine_code = machine_code, .top = 2},
			 NULL);
	annotate(out, &report, &(struct annotation){.subject = "halo.f90", .top = 2}, NULL);
	fclose(out);
	report_deinit(&report);
}

static inline void exercise(struct profile *profile)
{
	exercise_report(profile, &(struct selection){0});
	g_autoptr(GArray) threads = number_list_parse("0", NULL);
	exercise_report(profile, &(struct selection){.threads = threads});
}

// A directory for this process's files, removed when it exits.
static char *scratch_directory;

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
	FILE *file = fopen(path, "w");
	g_assert(file && fwrite(bytes, 1, size, file) == size);
	fclose(file);
	return path;
}
