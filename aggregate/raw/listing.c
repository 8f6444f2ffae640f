#include "aggregate/raw/listing.h"

#include "aggregate/raw/host_file.h"
#include "aggregate/raw/reader.h"
#include "format/host_file.h"
#include "format/layout.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_name(const void *a, const void *b)
{
	return strcmp(strrchr(*(char *const *)a, '/'), strrchr(*(char *const *)b, '/'));
}

GPtrArray *list_raw_files(const char *directory, GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
	if (!listing)
		return NULL;
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	for (const char *name; (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		if (g_str_has_suffix(name, HOST_FILE_SUFFIX))
			host_file_list(path, paths);
		else if (g_str_has_suffix(name, RAW_SUFFIX))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	g_ptr_array_sort(paths, by_name);
	return paths;
}

GPtrArray *list_run_files(const char *directory, struct job *job, GError **error)
{
	GPtrArray *paths = list_raw_files(directory, error);
	job_read(job, directory);
	for (guint i = 0; paths && !job->key && i < paths->len; i++) {
		g_autoptr(RawProcess) raw = raw_process_read(paths->pdata[i], NULL, NULL);
		if (raw)
			job->key = g_strdup(raw->job);
	}
	return paths;
}

// By names and sizes alone, so that a copied profile is not merged again without its binaries.
static char *stamp_of(const char *raw_directory, bool marks_unreadable)
{
	g_autoptr(GPtrArray) paths = list_raw_files(raw_directory, NULL);
	if (!paths)
		return NULL;
	g_autoptr(GString) listing = g_string_new(NULL);
	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		g_autofree char *holder = raw_file_holder(path);
		struct stat file = {0};
		// The path of a process in a host's file has its size.
		if (g_str_equal(holder, path) && (!marks_unreadable || !access(path, R_OK)))
			stat(path, &file);
		g_string_append_printf(listing, "%s %jd\n", path + (strrchr(holder, '/') - holder),
				       (intmax_t)file.st_size);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA1, listing->str, (gssize)listing->len);
}

char *raw_stamp(const char *raw_directory)
{
	return stamp_of(raw_directory, true);
}

// A user who can read fewer of the files than an earlier one has no news.
bool raw_has_news(const char *raw_directory, const char *stamp)
{
	g_autofree char *of_all = stamp_of(raw_directory, false);
	if (!of_all || !g_strcmp0(of_all, stamp))
		return false;
	g_autofree char *of_readable = stamp_of(raw_directory, true);
	return g_strcmp0(of_readable, stamp) != 0;
}
