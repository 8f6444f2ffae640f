#include "profile/consistency.h"

#include "base/error.h"
#include "profile/schema.h"

#include <math.h>

static bool column_is_valid(const struct profile *profile, enum table table, int id,
			    const struct schema_column *column)
{
	const void *item = schema_item(profile, table, id);
	if (column->format)
		return blob_is_valid(profile, column->format, COLUMN_OF(item, column, GBytes *));
	if (column->type == COLUMN_TEXT)
		return column->optional || COLUMN_OF(item, column, const char *);
	if (column->type == COLUMN_REAL)
		return isfinite(COLUMN_OF(item, column, double));
	if (column->type != COLUMN_ID && (column->type != COLUMN_INT || !column->range))
		return true;
	int value = COLUMN_OF(item, column, int), limit = column->range;
	// A parent comes before its children, so there are no cycles.
	if (column->type == COLUMN_ID)
		limit = column->range == (int)table ? id : profile_count(profile, column->range);
	return value < limit && value >= (column->optional ? NONE : 0);
}

static bool row_is_valid(const struct profile *profile, const struct row *row)
{
	const struct row_key *key = &row->key;
	size_t events = profile_count(profile, TABLE_METRICS) - METRIC_FIRST_EVENT;
	if (row->events && g_bytes_get_size(row->events) != events * sizeof(struct measure))
		return false;
	int parent_view = key->view == VIEW_TREE          ? VIEW_TREE
			  : key->view == VIEW_MPI_CALLERS ? VIEW_MPI
							  : NONE;
	if (key->parent == NONE ? key->view == VIEW_MPI_CALLERS
				: row_at(profile, key->parent)->key.view != parent_view)
		return false;
	if (key->view == VIEW_CLASSES)
		return key->class != NONE;
	if (key->view == VIEW_MODULES)
		return key->module != NONE;
	if (key->view == VIEW_ENTRIES || key->view == VIEW_ROUTINES)
		return key->function != NONE || key->module != NONE;
	return key->function != NONE && (key->view != VIEW_LOOPS || key->loop != NONE) &&
	       (key->view != VIEW_LINES || key->file != NONE) &&
	       (key->view != VIEW_LIBRARIES || key->module != NONE) &&
	       (key->view != VIEW_CALLS || key->caller != NONE) &&
	       ((key->view != VIEW_ADDRESSES && key->view != VIEW_IO) || key->location != NONE);
}

static bool item_is_valid(const struct profile *profile, enum table table, int id)
{
	for (const struct schema_column *column = schema[table].columns; column->name; column++)
		if (!column_is_valid(profile, table, id, column))
			return false;
	if (table == TABLE_LOCATIONS) {
		const struct location *location = location_at(profile, id);
		return location->frame_count > 0 &&
		       location->frame_count <=
			       profile_count(profile, TABLE_FRAMES) - location->first_frame;
	}
	if (table == TABLE_PROCESSES)
		return process_at(profile, id)->rank >= NONE &&
		       process_at(profile, id)->world < profile_count(profile, TABLE_PROCESSES) &&
		       process_at(profile, id)->rank < run_of(profile)->ranks;
	if (table == TABLE_COUNTS)
		return !id || count_at(profile, id - 1)->thread <= count_at(profile, id)->thread;
	if (table == TABLE_WAITS || table == TABLE_BUCKETS)
		return row_at(profile, table == TABLE_WAITS ? wait_row_at(profile, id)->site
							    : call_bucket_at(profile, id)->site)
			       ->key.view == VIEW_MPI;
	return table != TABLE_ROWS || row_is_valid(profile, row_at(profile, id));
}

bool profile_is_consistent(const struct profile *profile, bool with_values, GError **error)
{
	if (profile_count(profile, TABLE_RUN) != 1 ||
	    profile_count(profile, TABLE_METRICS) < METRIC_FIRST_EVENT ||
	    profile_count(profile, TABLE_METRICS) > MOST_METRICS ||
	    (with_values &&
	     profile_count(profile, TABLE_VALUES) != profile_count(profile, TABLE_THREADS)))
		return fail_with(error, "damaged: rows are missing");
	for (int table = 0; table < TABLES; table++)
		for (int id = 0; id < profile_count(profile, table); id++)
			if (!item_is_valid(profile, table, id))
				return fail_with(error, "damaged: row %d of table %s is impossible",
						 id, schema[table].name);
	return true;
}
