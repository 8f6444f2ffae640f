// Sums of calls on files.
#pragma once

#include "profile/call_kinds.h"
#include "profile/profile.h"

struct io_sums {
	double seconds, calls, read_bytes, written_bytes;
	// Of the rows that were added: the one with the most time, and whether all were on its
	// file.
	const struct row *heaviest;
	bool has_several_files;
};

// For a row of VIEW_IO.
void io_sums_add(struct io_sums *sums, const struct profile *profile, const struct row *row);
enum call_kind io_row_kind(const struct profile *profile, const struct row *row);
// "restart.7" or "restart.7 and other files"; NULL if no file is known. The caller frees it.
char *io_files_in_words(const struct profile *profile, const struct io_sums *sums);
