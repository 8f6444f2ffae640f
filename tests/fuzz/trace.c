// A raw file followed by its trace: their merge, and every export.
#include "aggregate/merge.h"
#include "base/files.h"
#include "profile/consistency.h"
#include "report/export/output.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mend.h"

static void export_otf2(struct profile *profile)
{
	struct report report;
	if (!report_init(&report, profile, &(struct selection){0}, NULL))
		return;
	g_auto(Tracer) tracer;
	tracer_init(&tracer, profile, scratch_directory);
	g_autofree char *path = g_build_filename(scratch_directory, "archive", NULL);
	g_free(output_otf2(path, &(struct export){&report, .tracer = &tracer}, NULL));
	file_remove_tree(path);
	report_deinit(&report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree uint8_t *raw = memcpy(g_malloc(size + 1), data, size);
	uint8_t *trace = size ? memmem(raw + 1, size - 1, RAW_MAGIC, strlen(RAW_MAGIC)) : NULL;
	if (!trace)
		return 0;
	size_t raw_size = trace - raw;
	hide_libraries(raw, raw_size);
	fix_checksums(raw, raw_size);
	fix_checksums(trace, size - raw_size);
	g_free(scratch_file("trace/fuzzed.trace", trace, size - raw_size));
	g_autofree char *path = scratch_file("raw/fuzzed.raw", raw, raw_size),
			*directory = g_path_get_dirname(path);
	g_autoptr(Profile) profile = merge_raw(directory, NULL, NULL);
	g_assert(profile_is_consistent(profile, true, NULL));
	export_otf2(profile);
	exercise(profile);
	return 0;
}
