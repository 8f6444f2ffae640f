// What the commands share: options, messages and exit statuses.
#pragma once

#include "base/number_list.h"

#include <getopt.h>
#include <stdio.h>

enum {
	EXIT_USAGE = 2,
	EXIT_BEFORE_START = 125
};

struct cli {
	const char *name;
	const char *help;
	bool stops_at_command;
	int usage_status;
	bool keeps_order; // other words come between the options, as option 1
};

// An option, and the one place that takes its value. Without a place, the command reads `optarg`.
struct cli_option {
	const char *name;
	char letter;         // or 0
	int code;            // above 1 for an option that the command wants to see
	bool *flag;          // only these options have no value
	const char *choices; // the values for a shell to complete, with spaces between; or NULL
	const char **text;
	int *count;
	double *seconds;
	NumberList **list;
	char ***words, ***directories; // these two add up when the option is repeated
};

// Stores options up to the next that has a code, and returns that code, or -1 at their end. The
// table ends with a NULL name. Exits for --help, --version, --usage and wrong usage.
int cli_read_options(const struct cli *cli, const struct cli_option *options, int argc,
		     char **argv);

// Runs a command's `main` in a worker, and returns its status. If the worker dies, as it does
// without memory, prints one line and returns 1.
int cli_run(const struct cli *cli, int (*command)(int argc, char **argv), int argc, char **argv);

G_GNUC_NORETURN void cli_usage_error(const struct cli *cli, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
// Prints the error and returns the status.
int cli_fail(const struct cli *cli, const GError *error, int status);
// 0, or 1 with a message if standard output could not be written.
int cli_finish(const struct cli *cli);

// These read the option's argument, and exit if it is wrong.
int cli_number(const struct cli *cli, const char *option, int least, int most);
// 0 or more, and perhaps followed by the unit. `what` describes it for the message.
double cli_amount(const struct cli *cli, const char *option, const char *unit, const char *what);
