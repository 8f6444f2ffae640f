// sample-report's --machine and --predict.
#pragma once

#include "analysis/models/machine.h"
#include "bin/cli.h"
#include "report/views.h"

struct machine_options {
	const char *here, *there; // paths, or NULL
	struct machine machines[2];
};

// The view to show: `view`, or for NULL the one that the options are for. Exits if it lacks a file.
const struct table_view *machine_options_view(const struct cli *cli,
					      const struct machine_options *options,
					      const struct table_view *view);
// The report then points into the options, and its profile warns of a file that does not fit.
bool machine_options_load(struct machine_options *options, struct report *report, GError **error);
