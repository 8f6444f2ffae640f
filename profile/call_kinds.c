#include "profile/call_kinds.h"

#include <glib.h>

// A row gives its kind as SEND, POSTS(SEND) or PREPARES(SEND), which makes one number.
enum {
	FORM_SHIFT = 8
};
#define CALL_POSTS(kind) (CALL_##kind | CALL_POSTS << FORM_SHIFT)
#define CALL_PREPARES(kind) (CALL_##kind | CALL_PREPARES << FORM_SHIFT)

static const struct call_row {
	const char *name;
	int type;
} rows[] = {
#define BY_HAND(name, kind) {"MPI_" #name, CALL_##kind},
#define CALL(name, kind, parameters, bytes) {"MPI_" #name, CALL_##kind},
#include "format/calls.def"
};

struct call_type call_type_of(const char *name)
{
	static GHashTable *by_name;
	if (!by_name) {
		by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
			g_hash_table_insert(by_name, (void *)rows[i].name,
					    GINT_TO_POINTER(rows[i].type));
	}
	int type = GPOINTER_TO_INT(g_hash_table_lookup(by_name, name));
	return (struct call_type){type % (1 << FORM_SHIFT), type >> FORM_SHIFT};
}
