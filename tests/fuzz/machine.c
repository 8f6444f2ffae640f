// Machine files, and the reports that rest on them.
#include "aggregate/directory.h"
#include "analysis/models/fit.h"
#include "machine/file.h"
#include "report/views.h"

#include <string.h>

static void report_with(const struct machine *here, const struct machine *there)
{
	static struct report report;
	if (!report.profile) {
		struct profile *profile = profile_open(SOURCE_DIR "/tests/formats/profile-2.db",
						       false, &(struct merge_options){0}, NULL);
		g_assert(profile && report_init(&report, profile, &(struct selection){0}, NULL));
	}
	report.machine = here;
	report.other_machine = there;
	profile_clear(report.profile, TABLE_NOTES);
	machines_check(report.profile, here, there);
	FILE *out = fopen("/dev/null", "w");
	g_autoptr(json_t) records = view_records(&report, view_named("prediction"));
	view_print(out, &report, view_named("prediction"), records, 3);
	fclose(out);
	for (size_t i = 0; i < json_array_size(records); i++)
		g_assert(record_has(json_array_get(records, i), "there_s") &&
			 record_number(json_array_get(records, i), "low_s") >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct machine known;
	struct machine machine, again;
	g_autoptr(GError) error = NULL;
	if (!machine_parse(&machine, (const char *)data, size, &error)) {
		g_assert(g_str_has_prefix(error->message, "line ") ||
			 error->domain == G_CONVERT_ERROR);
		return 0;
	}
	g_autofree char *text = machine_format(&machine);
	g_assert(machine_parse(&again, text, strlen(text), NULL));
	g_assert(known.cores ||
		 machine_load(&known, SOURCE_DIR "/tests/formats/machine-1.machine", NULL));
	report_with(&known, &machine);
	report_with(&machine, &known);
	return 0;
}
