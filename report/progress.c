#include "report/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	QUIET_US = 1000000,
	REDRAW_US = 100000
};

void progress_show(const char *stage, size_t done, size_t total)
{
	static int64_t started_us, drawn_us;
	static int width; // of what is on the line
	int64_t now_us = g_get_monotonic_time();
	if (!started_us)
		started_us = now_us;
	bool is_due = now_us - started_us >= QUIET_US && (!total || now_us - drawn_us >= REDRAW_US);
	if (!stage)
		started_us = 0; // --count merges twice
	if (stage ? !is_due || !isatty(STDERR_FILENO) : !width)
		return;
	char line[80] = "";
	if (stage && total)
		g_snprintf(line, sizeof line, "Merging: %s, %zu of %zu", stage, done, total);
	else if (stage)
		g_snprintf(line, sizeof line, "Merging: %s", stage);
	fprintf(stderr, "\r%-*s\r", width, line);
	width = (int)strlen(line);
	drawn_us = now_us;
}
