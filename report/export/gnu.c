// Findings as a compiler's warnings, for editors.
#include "report/export/export.h"
#include "report/views/view.h"

// Editors look for a file's name in quotes, and for ":12:" and "(12):", anywhere in a line.
static void print_line(FILE *out, const char *file, int line, const char *kind, const char *message)
{
	g_autoptr(GRegex) place = g_regex_new("(:\\d+|\\(\\d+\\)):", 0, 0, NULL);
	g_autofree char *printable = g_strdelimit(text_printable(message), "\"", '\'');
	g_autofree char *safe = g_regex_replace(place, printable, -1, 0, "\\1 :", 0, NULL);
	g_autofree char *path = text_printable(file ? file : "sample-run");
	if (file)
		fprintf(out, "%s:%d: %s: %s\n", path, MAX(line, 1), kind, safe);
	else
		fprintf(out, "%s: %s: %s\n", path, kind, safe);
}

void gnu_write(FILE *out, const void *subject)
{
	const struct export *export = subject;
	g_autoptr(json_t) findings = view_records(export->report, &findings_view);
	size_t i;
	const json_t *finding;
	json_array_foreach (findings, i, finding) {
		g_autofree char *message = g_strdup_printf(
			"%s%.0f%% of the time. %s [%s]",
			record_has(finding, "estimated") ? "~" : "",
			record_number(finding, "severity_pct"), record_text(finding, "message"),
			record_text(finding, "property"));
		print_line(out, record_text(finding, "file"), (int)record_number(finding, "line"),
			   "warning", message);
		if (record_has(finding, "cause_file") && record_has(finding, "why"))
			print_line(out, record_text(finding, "cause_file"),
				   (int)record_number(finding, "cause_line"), "note",
				   record_text(finding, "why"));
	}
}
