#include "profile/database.h"

#include "base/error.h"
#include "base/readers.h"
#include "profile/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static void bind(sqlite3_stmt *insert, int index, const void *item,
		 const struct schema_column *column)
{
	if (column->type == COLUMN_TEXT) {
		sqlite3_bind_text(insert, index, COLUMN_OF(item, column, const char *), -1,
				  SQLITE_STATIC);
	} else if (column->type == COLUMN_REAL) {
		sqlite3_bind_double(insert, index, COLUMN_OF(item, column, double));
	} else if (column->type == COLUMN_INT64) {
		sqlite3_bind_int64(insert, index, COLUMN_OF(item, column, int64_t));
	} else if (column->type == COLUMN_BLOB) {
		GBytes *blob = COLUMN_OF(item, column, GBytes *);
		size_t size = 0;
		const void *bytes = blob ? g_bytes_get_data(blob, &size) : NULL;
		sqlite3_bind_blob64(insert, index, bytes, size, SQLITE_STATIC);
	} else if (column->optional && COLUMN_OF(item, column, int) == NONE) {
		sqlite3_bind_null(insert, index);
	} else {
		sqlite3_bind_int(insert, index, COLUMN_OF(item, column, int));
	}
}

static bool write_table(sqlite3 *db, const struct profile *profile, enum table table)
{
	static const char *const type_names[] = {
		[COLUMN_INT] = "INTEGER", [COLUMN_INT64] = "INTEGER", [COLUMN_REAL] = "REAL",
		[COLUMN_TEXT] = "TEXT",   [COLUMN_BLOB] = "BLOB",     [COLUMN_ID] = "INTEGER"};
	const char *name = schema[table].name;
	const struct schema_column *columns = schema[table].columns;
	g_autoptr(GString) create = g_string_new(NULL), sql = g_string_new(NULL);
	g_string_printf(create, "CREATE TABLE %s (id INTEGER PRIMARY KEY", name);
	g_string_printf(sql, "INSERT INTO %s VALUES (?", name);
	for (const struct schema_column *column = columns; column->name; column++) {
		g_string_append_printf(create, ", \"%s\" %s%s", column->name,
				       type_names[column->type],
				       column->optional ? "" : " NOT NULL");
		if (column->type == COLUMN_ID)
			g_string_append_printf(create, " REFERENCES %s",
					       schema[column->range].name);
		g_string_append(sql, ", ?");
	}
	g_string_append_printf(create,
			       "); INSERT INTO checksums VALUES ('%s', %" G_GINT64_FORMAT ")", name,
			       schema_checksum(profile, table, PROFILE_VERSION));
	g_autoptr(sqlite3_stmt) insert = NULL;
	if (sqlite3_exec(db, create->str, NULL, NULL, NULL) ||
	    sqlite3_prepare_v2(db, g_string_append_c(sql, ')')->str, -1, &insert, NULL))
		return false;
	for (int id = 0; id < profile_count(profile, table); id++) {
		sqlite3_bind_int(insert, 1, id);
		for (int i = 0; columns[i].name; i++)
			bind(insert, i + 2, schema_item(profile, table, id), &columns[i]);
		if (sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert))
			return false;
	}
	return true;
}

static bool write_draft(const struct profile *profile, const char *path, GError **error)
{
	// Each page is a system call, but each table also takes one at least.
	const int many_threads = 1000;
	int page_size = profile_count(profile, TABLE_THREADS) < many_threads ? 4096 : 65536;
	// Nobody else knows of the draft, and many cluster file systems cannot lock.
	g_autoptr(sqlite3) db = NULL;
	g_autofree char *start = g_strdup_printf(
		"PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
		"PRAGMA application_id = %d;"
		"PRAGMA user_version = %d; BEGIN; CREATE TABLE checksums (name TEXT, checksum "
		"INTEGER)",
		page_size, PROFILE_APPLICATION_ID, PROFILE_VERSION);
	bool written = !sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
					"unix-none") &&
		       !sqlite3_exec(db, start, NULL, NULL, NULL);
	for (int table = 0; written && table < TABLES; table++)
		written = write_table(db, profile, table);
	if (written && !sqlite3_exec(db, "COMMIT", NULL, NULL, NULL))
		return true;
	int cause = sqlite3_system_errno(db);
	return fail_with(error, "%s", cause ? g_strerror(cause) : sqlite3_errmsg(db));
}

static void sync_directory_of(const char *path)
{
	g_autofree char *directory = g_path_get_dirname(path);
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

bool database_write(const struct profile *profile, const char *path, GError **error)
{
	// Absolute, or SQLite could take the name for a URI.
	g_autofree char *here = g_get_current_dir();
	g_autofree char *draft =
		g_strconcat(g_path_is_absolute(path) ? "" : here, "/", path, ".XXXXXX.draft", NULL);
	int fd = readers_create_file(profile->readers, draft);
	bool written =
		(fd >= 0 || fail_with(error, "%s", g_strerror(errno))) &&
		write_draft(profile, draft, error) &&
		((!fsync(fd) && !rename(draft, path)) || fail_with(error, "%s", g_strerror(errno)));
	if (fd >= 0)
		close(fd);
	if (written) {
		sync_directory_of(path);
	} else {
		unlink(draft);
		g_prefix_error(error, "cannot write %s: ", path);
	}
	return written;
}
