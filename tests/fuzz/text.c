// The parsers of text: the job file, lists of ranks, names, command lines and source files.
#include "report/text.h"
#include "aggregate/raw/job.h"
#include "analysis/names.h"
#include "analysis/selection.h"
#include "launch/command.h"
#include "report/annotate/listing.h"
#include "report/labels.h"
#include "symbolize/source/directives.h"

#include <string.h>

static void check_printable(const char *text)
{
	g_assert(g_utf8_validate(text, -1, NULL) && !strpbrk(text, "\033\a\b\r\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_auto(Job) job = {0};
	job_parse(&job, (const char *)data, size);

	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(GArray) list = number_list_parse(text, NULL);
	number_list_has(list, 3);
	name_matches(text, text + strlen(text) / 2);
	g_free(command_quote((char *[]){text, NULL}));

	struct label label = label_printable((struct label){.name = g_strdup(text)});
	label_shorten(&label, 30);
	check_printable(label.name);
	g_assert(!*label.name || text_skip(label.name, 30) > label.name);
	label_clear(&label);

	g_autoptr(GBytes) bytes = g_bytes_new(data, size);
	g_auto(GStrv) lines = source_lines(&(struct source_file){.text = bytes});
	for (char **line = lines; *line; line++)
		check_printable(*line);
	static const char *const paths[] = {"a.c", "a.f", "a.f90"};
	g_autoptr(SourceText) scanned = source_text_scan(paths[size % G_N_ELEMENTS(paths)], bytes);
	g_array_unref(directives_find(scanned));
	return 0;
}
