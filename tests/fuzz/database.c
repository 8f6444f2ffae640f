// profile.db: its bytes through SQLite and our reader, and then, since checksums stop nearly all of
// those, changes to the values of a sound profile through the consistency check and the reports.
#include "profile/database.h"
#include "profile/consistency.h"
#include "profile/schema.h"
#include "tests/fuzz/exercise.h"

#include <string.h>

struct change {
	uint8_t table, column;
	uint16_t id;
	union {
		int small;
		int64_t large;
		char text[8];
	};
} __attribute__((packed));

static void apply(struct profile *profile, struct change change)
{
	enum table table = change.table % TABLES;
	size_t columns = 0;
	while (schema[table].columns[columns].name)
		columns++;
	if (!columns || !profile_count(profile, table))
		return;
	const struct schema_column *column = &schema[table].columns[change.column % columns];
	void *item = schema_item(profile, table, change.id % profile_count(profile, table));
	g_autofree char *text = g_strndup(change.text, sizeof change.text);
	if (column->type == COLUMN_TEXT) {
		COLUMN_OF(item, column, const char *) =
			change.small == NONE ? NULL : profile_intern(profile, text);
	} else if (column->type == COLUMN_BLOB) {
		g_bytes_unref(COLUMN_OF(item, column, GBytes *));
		COLUMN_OF(item, column, GBytes *) =
			change.small == NONE ? NULL : g_bytes_new(text, strlen(text));
	} else {
		bool is_small = column->type == COLUMN_INT || column->type == COLUMN_ID;
		memcpy((char *)item + column->offset, change.text,
		       is_small ? sizeof(int) : sizeof(int64_t));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool is_file = size > 6 && !memcmp(data, "SQLite", 6);
	g_autofree char *path = is_file ? scratch_file("profile.db", data, size)
					: g_strdup(SOURCE_DIR "/tests/formats/profile-2.db");
	g_autoptr(Profile) profile = database_read(path, true, NULL);
	g_assert(profile || is_file);
	for (size_t at = 0; !is_file && at + sizeof(struct change) <= size;
	     at += sizeof(struct change))
		apply(profile, *(const struct change *)(data + at));
	if (profile && profile_is_consistent(profile, true, NULL))
		exercise(profile);
	return 0;
}
