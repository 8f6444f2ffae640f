// The right-hand side of a table's row: what the row is, and where.
#pragma once

#include "report/records.h"

enum {
	LABEL_GAP = 2
};

// The table frees the texts.
struct label {
	int indent;
	char *name, *place, *remark;
};

void label_clear(void *label);
// Takes over the texts, and leaves none NULL. The next three need such a label.
struct label label_printable(struct label label);
// Without the indent, and with the place in line with those of names that end at `name_width`.
char *label_text(const struct label *label, int name_width);
int label_width(const struct label *label);
// Drops namespaces and template arguments until it fits, but nothing that identifies it.
void label_shorten(struct label *label, int room);

// The record's "name"; with its place or module; and its "function" with its lines or address.
struct label name_label(const json_t *record);
struct label function_label(const json_t *record);
struct label line_label(const json_t *record);
// Whether the user's code made the MPI call itself, and not through a library.
bool record_is_users_call(const json_t *record);
// The record's "call" with its place, or else with its "caller".
struct label call_label(const json_t *record);
// The name at the record's place and "in" the function; without a place, in the function at the
// record's address.
struct label site_label(const json_t *record, const char *name, const char *function);
