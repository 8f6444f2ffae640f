// The profile that a command shows, with the part of it that the options select.
#pragma once

#include "aggregate/directory.h"
#include "report/report.h"

struct opened {
	char *path;        // NULL for the newest profile
	bool needs_values; // even without a selection
	struct selection selection;
	struct merge_options merge;
	struct report report;
};
typedef struct opened Opened;

// Rows for a table of struct cli_option.
// clang-format off
#define NARROWING_OPTIONS(selection) {"region", .words = &(selection).regions}, \
	{"focus", .text = &(selection).focus}, {"from", .seconds = &(selection).from_s}, \
	{"to", .seconds = &(selection).to_s}
#define SELECTION_OPTIONS(selection) {"rank", .list = &(selection).ranks}, \
	{"thread", .list = &(selection).threads}, NARROWING_OPTIONS(selection)
// clang-format on

bool opened_load(struct opened *opened, GError **error);
void opened_clear(struct opened *opened);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)
