// The raw reader, and all that follows it: the merges, the checks on a stored profile, the reports.
#include "aggregate/counted/merge.h"
#include "aggregate/directory.h"
#include "aggregate/merge.h"
#include "aggregate/raw/reader.h"
#include "format/layout.h"
#include "profile/consistency.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mend.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(RawProcess) as_it_is G_GNUC_UNUSED = raw_process_parse(data, size, NULL);
	g_autofree uint8_t *bytes = memcpy(g_malloc(size + 1), data, size);
	hide_libraries(bytes, size);
	fix_checksums(bytes, size);
	g_autoptr(RawProcess) mended = raw_process_parse(bytes, size, NULL);
	if (!mended)
		return 0;
	g_free(scratch_file("fuzzed.raw", bytes, size));
	g_autoptr(Profile) profile = merge_raw(scratch_directory, NULL, NULL);
	g_assert(profile_is_consistent(profile, true, NULL));
	exercise(profile);
	if (!mended->not_counted)
		return 0;

	// The same file as its own counted run.
	g_free(scratch_file(COUNTED_DIRECTORY "/fuzzed.raw", bytes, size));
	counted_merge(profile, scratch_directory, &(struct merge_options){0});
	g_assert(profile_is_consistent(profile, true, NULL));
	exercise(profile);
	g_autoptr(Profile) again = merge_raw(scratch_directory, NULL, NULL);
	counted_carry_over(again, profile);
	g_assert(profile_is_consistent(again, true, NULL));
	return 0;
}
