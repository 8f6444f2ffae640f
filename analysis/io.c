#include "analysis/io.h"

enum call_kind io_row_kind(const struct profile *profile, const struct row *row)
{
	return call_type_of(function_at(profile, row->key.function)->name).kind;
}

void io_sums_add(struct io_sums *sums, const struct profile *profile, const struct row *row)
{
	sums->seconds += row->time.self;
	sums->calls += row->calls;
	if (io_row_kind(profile, row) == CALL_READ)
		sums->read_bytes += row->bytes;
	else
		sums->written_bytes += row->bytes;
	if (sums->heaviest &&
	    g_strcmp0(row_detail(profile, sums->heaviest), row_detail(profile, row)))
		sums->has_several_files = true;
	if (!sums->heaviest || row->time.self > sums->heaviest->time.self)
		sums->heaviest = row;
}

char *io_files_in_words(const struct profile *profile, const struct io_sums *sums)
{
	const char *path = sums->heaviest ? row_detail(profile, sums->heaviest) : NULL;
	if (!path)
		return NULL;
	g_autofree char *name = g_path_get_basename(path);
	return g_strconcat(name, sums->has_several_files ? " and other files" : "", NULL);
}
