#include "profile/call_kinds.h"

#include <glib.h>

static const struct call_row {
	const char *name;
	int type;
	bool is_mpi;
} rows[] = {
#define BY_HAND(name, kind) {"MPI_" #name, CALL_##kind, true},
#define CALL(name, kind, parameters, bytes) {"MPI_" #name, CALL_##kind, true},
#include "format/calls.def"
#define IO(symbol, name, kind, subject) {#name, CALL_##kind, false},
#include "format/io_calls.def"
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
		return (struct call_type){CALL_OTHER, CALL_BLOCKS, TIME_MPI, .is_mpi = true};
	enum call_kind kind = call_kind_of_row(row->type);
	return (struct call_type){kind, row->type / CALL_FORM_UNIT,
				  call_kind_is_on_files(kind) ? TIME_IO : TIME_MPI,
				  kind == CALL_POLL || row->type & CALL_REPEATED_UNIT, row->is_mpi};
}
