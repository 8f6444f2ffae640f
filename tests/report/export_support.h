// Reads exports back with other people's programs.
#pragma once

#include "tests/support/support.h"

#include <string.h>

#define FLAMEGRAPH "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"

static inline void skip_without(const char *command)
{
	skip_unless(text("command -v %s", command), text("needs %s", command));
}

static inline void skip_without_otf2(void)
{
	skip_unless(
		"command -v otf2-print && grep -q OTF2_Archive_Open \"$BUILD/bin/sample-export\"",
		"needs otf2-print, and a build with the OTF2 library");
}

// The sum of the numbers, perhaps with commas, that start the lines which hold `part`.
static inline double sum_of_lines_with(const char *output, const char *part)
{
	assert_contains(output, part);
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	double sum = 0;
	for (char **line = lines; *line; line++) {
		double number = 0;
		for (const char *at = g_strchug(*line); g_ascii_isdigit(*at) || *at == ','; at++)
			number = *at == ',' ? number : 10 * number + (*at - '0');
		sum += strstr(*line, part) ? number : 0;
	}
	return sum;
}

// In ns. It says nothing on standard error if it understands every line. It would list functions
// twice whose sources are below its working directory.
static inline const char *callgrind_annotation(const char *arguments, const char *options)
{
	skip_without("callgrind_annotate");
	struct outcome read = must("sample-export --format callgrind -o calls %s 2>/dev/null &&"
				   "mkdir -p away && cd away && callgrind_annotate --threshold=100 "
				   "--auto=no %s ../calls",
				   arguments, options);
	assert_string_equal(read.err, "");
	return read.out;
}

// A line of "MICROSECONDS NAME|" for each box that FlameGraph draws.
static inline const char *flame_graph_boxes(const char *arguments)
{
	skip_unless("test -e " FLAMEGRAPH, "needs flamegraph.pl");
	struct outcome read =
		must("sample-export --format folded -o stacks %s 2>/dev/null && perl " FLAMEGRAPH
		     " --minwidth 0 stacks > graph.svg && sed -n "
		     "'s/.*<title>\\(.*\\) (\\([0-9,]*\\) samples.*/\\2 \\1|/p' graph.svg",
		     arguments);
	assert_string_equal(read.err, "");
	return read.out;
}

// The sum of `key` over the events of a Perfetto export with that phase and name; for NULL, their
// number.
static inline double sum_of_events(json_t *trace, const char *phase, const char *name,
				   const char *key)
{
	size_t i;
	json_t *event;
	double sum = 0;
	json_array_foreach (json_object_get(trace, "traceEvents"), i, event)
		if (!strcmp(string_of(event, "ph"), phase) &&
		    !strcmp(string_of(event, "name"), name))
			sum += key ? number_of(event, key) : 1;
	return sum;
}
