// The columns of each table, as data: one description serves creating, writing, reading, checking
// and freeing.
#pragma once

#include "profile/blob.h"

enum {
	OLDEST_PROFILE_VERSION = 2,
	PROFILE_VERSION = 3,
	PROFILE_APPLICATION_ID = 0x53524e50
};

enum column_type {
	COLUMN_INT,
	COLUMN_INT64,
	COLUMN_REAL,
	COLUMN_TEXT,
	COLUMN_BLOB,
	COLUMN_ID
};

struct schema_column {
	const char *name; // NULL ends a table's list
	size_t offset;
	enum column_type type;
	bool optional;
	int range; // for an id, its table; for an int, if not 0, one more than its highest value
	// The version that added it. Older files give NONE or NULL if it is optional, else 0 or "".
	int since;
	const struct blob_format *format; // of a blob that is checked, as all with ids are
	// For an array by enum time_kind: a column for each kind from this one on, named by its
	// key.
	enum time_kind first_kind;
};

struct schema_table {
	const char *name;
	size_t item_size;
	const struct schema_column *columns;
	int since; // older files give no rows
};

// Filled in by schema_init, which profile_create calls.
extern struct schema_table schema[TABLES];
void schema_init(void);

#define COLUMN_OF(item, column, type) (*(type *)((char *)(item) + (column)->offset))
void *schema_item(const struct profile *profile, enum table table, int id);

// Of the columns that a version has. SQLite notices damage to its own structures, but not to
// values.
int64_t schema_checksum(const struct profile *profile, enum table table, int version);
