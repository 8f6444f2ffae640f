#include "profile/database.h"

#include "base/error.h"
#include "base/readers.h"
#include "profile/consistency.h"
#include "profile/schema.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool query_number(sqlite3 *db, const char *sql, int64_t *number)
{
	g_autoptr(sqlite3_stmt) query = NULL;
	if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) || sqlite3_step(query) != SQLITE_ROW)
		return false;
	*number = sqlite3_column_int64(query, 0);
	return true;
}

static bool damaged(sqlite3 *db, GError **error)
{
	return fail_with(error, "damaged: %s", sqlite3_errmsg(db));
}

static bool check_identity(sqlite3 *db, int *file_version, GError **error)
{
	int64_t application = 0, version = 0;
	if (!query_number(db, "PRAGMA application_id", &application) &&
	    sqlite3_errcode(db) != SQLITE_NOTADB)
		return damaged(db, error);
	if (application != PROFILE_APPLICATION_ID)
		return fail_with(error, "not a profile of sample-run");
	if (!query_number(db, "PRAGMA user_version", &version))
		return damaged(db, error);
	if (version > PROFILE_VERSION)
		return fail_with(error,
				 "written by a newer sample-run (profile format %" G_GINT64_FORMAT
				 "; this one reads up to %d): please upgrade",
				 version, PROFILE_VERSION);
	if (version < OLDEST_PROFILE_VERSION)
		return fail_with(error,
				 "damaged: no release wrote profile format %" G_GINT64_FORMAT,
				 version);
	*file_version = (int)version;
	return true;
}

static void fetch(struct profile *profile, sqlite3_stmt *select, int index, void *item,
		  const struct schema_column *column)
{
	sqlite3_value *value = sqlite3_column_value(select, index);
	bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
	if (column->type == COLUMN_TEXT) {
		COLUMN_OF(item, column, const char *) =
			profile_intern(profile, (const char *)sqlite3_value_text(value));
	} else if (column->type == COLUMN_REAL) {
		COLUMN_OF(item, column, double) = sqlite3_value_double(value);
	} else if (column->type == COLUMN_INT64) {
		COLUMN_OF(item, column, int64_t) = sqlite3_value_int64(value);
	} else if (column->type != COLUMN_BLOB) {
		COLUMN_OF(item, column, int) = is_null ? NONE : sqlite3_value_int(value);
	} else if (!is_null) {
		const void *bytes = sqlite3_value_blob(value);
		COLUMN_OF(item, column, GBytes *) = g_bytes_new(bytes, sqlite3_value_bytes(value));
	}
}

// A view in its place could run for ever.
static bool is_table(sqlite3 *db, const char *name)
{
	return !sqlite3_table_column_metadata(db, NULL, name, NULL, NULL, NULL, NULL, NULL, NULL);
}

static const char *default_of(const struct schema_column *column)
{
	return column->optional ? "NULL" : column->type == COLUMN_TEXT ? "''" : "0";
}

static bool read_table(sqlite3 *db, int version, struct profile *profile, enum table table,
		       GError **error)
{
	const struct schema_column *columns = schema[table].columns;
	if (schema[table].since > version)
		return true;
	if (!is_table(db, schema[table].name) || !is_table(db, "checksums"))
		return damaged(db, error);
	g_autoptr(GString) sql = g_string_new("SELECT id");
	for (int i = 0; columns[i].name; i++)
		if (columns[i].since > version)
			g_string_append_printf(sql, ", %s", default_of(&columns[i]));
		else
			g_string_append_printf(sql, ", [%s]", columns[i].name);
	g_string_append_printf(sql, " FROM %s ORDER BY id", schema[table].name);
	g_autoptr(sqlite3_stmt) select = NULL;
	if (sqlite3_prepare_v2(db, sql->str, -1, &select, NULL))
		return damaged(db, error);
	int status;
	for (int id = 0; (status = sqlite3_step(select)) == SQLITE_ROW; id++) {
		if (sqlite3_column_int64(select, 0) != id)
			return fail_with(error, "damaged: table %s lacks row %d",
					 schema[table].name, id);
		g_array_set_size(profile->tables[table], id + 1);
		for (int i = 0; columns[i].name; i++)
			fetch(profile, select, i + 1, schema_item(profile, table, id), &columns[i]);
	}
	if (status != SQLITE_DONE)
		return damaged(db, error);

	int64_t checksum;
	g_string_printf(sql, "SELECT checksum FROM checksums WHERE name = '%s'",
			schema[table].name);
	if (query_number(db, sql->str, &checksum) &&
	    checksum == schema_checksum(profile, table, version))
		return true;
	return fail_with(error, "damaged: table %s does not match its checksum",
			 schema[table].name);
}

static bool read_into(struct profile *profile, const char *path, bool with_values, GError **error)
{
	g_autofree char *absolute = realpath(path, NULL);
	if (!absolute || access(absolute, R_OK))
		return fail_with(error, "%s", g_strerror(errno));
	if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
		return fail_with(error, "not a profile of sample-run");
	readers_narrow_to_file(&profile->readers, absolute);
	// The file is never changed in place, so it needs no locks.
	g_autoptr(sqlite3) db = NULL;
	if (sqlite3_open_v2(absolute, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, "unix-none"))
		return fail_with(error, "%s", sqlite3_errmsg(db));
	int version = 0;
	if (!check_identity(db, &version, error))
		return false;
	for (int table = 0; table < TABLES; table++)
		if ((table != TABLE_VALUES || with_values) &&
		    !read_table(db, version, profile, table, error))
			return false;
	return profile_is_consistent(profile, with_values, error);
}

struct profile *database_read(const char *path, bool with_values, GError **error)
{
	g_autoptr(Profile) profile = profile_create();
	if (read_into(profile, path, with_values, error))
		return g_steal_pointer(&profile);
	g_prefix_error(error, "%s: ", path);
	return NULL;
}
