#include "profile/call_kinds.h"

#include <glib.h>

// A row gives its kind as SEND, POSTS(SEND), PREPARES(SEND) or REPEATED(SEND), which makes one
// number.
enum {
	FORM_SHIFT = 8,
	REPEATED_BIT = 1 << (FORM_SHIFT - 1),
};
#define CALL_POSTS(kind) (CALL_##kind | CALL_POSTS << FORM_SHIFT)
#define CALL_PREPARES(kind) (CALL_##kind | CALL_PREPARES << FORM_SHIFT)
#define CALL_REPEATED(kind) (CALL_##kind | REPEATED_BIT)

static const struct call_row {
	const char *name;
	int type;
	enum time_kind time;
} rows[] = {
#define BY_HAND(name, kind) {"MPI_" #name, CALL_##kind, TIME_MPI},
#define CALL(name, kind, parameters, bytes) {"MPI_" #name, CALL_##kind, TIME_MPI},
#include "format/calls.def"
};

struct call_type call_type_of(const char *name)
{
	static GHashTable *by_name;
	if (!by_name) {
		by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
			g_hash_table_insert(by_name, (void *)rows[i].name, (void *)&rows[i]);
	}
	const struct call_row *row = g_hash_table_lookup(by_name, name);
	if (!row)
		return (struct call_type){CALL_OTHER, CALL_BLOCKS, .time = TIME_MPI};
	enum call_kind kind = row->type % REPEATED_BIT;
	return (struct call_type){kind, row->type >> FORM_SHIFT, row->time,
				  kind == CALL_POLL || row->type & REPEATED_BIT};
}
