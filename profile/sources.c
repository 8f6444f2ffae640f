#include "profile/sources.h"

#include "base/readers.h"

#include <string.h>
#include <sys/stat.h>

enum {
	LARGEST_SOURCE = 16 << 20
};

// Tries the whole path under each directory first, then ever shorter ends of it.
static char *find_moved(const char *path, char *const *directories)
{
	for (const char *end = path; end; end = strchr(end + 1, '/'))
		for (char *const *directory = directories; directory && *directory; directory++) {
			g_autofree char *candidate = g_build_filename(*directory, end, NULL);
			if (g_file_test(candidate, G_FILE_TEST_IS_REGULAR))
				return g_steal_pointer(&candidate);
		}
	return NULL;
}

void source_load(struct profile *profile, int id, char *const *directories, uint64_t built_ns)
{
	struct source_file *file = source_file_at(profile, id);
	g_autofree char *moved = file->path[0] ? find_moved(file->path, directories) : NULL;
	g_autoptr(GError) error = NULL;
	g_bytes_unref(file->text);
	file->text = file_read(moved ? moved : file->path, LARGEST_SOURCE, &error);
	file->problem = error ? profile_intern(profile, error->message) : NULL;
	if (file->text)
		readers_narrow_to_path(&profile->readers, moved ? moved : file->path);
	// A moved file's time may be that of the copy.
	struct stat status;
	if (file->text && !moved && built_ns && !stat(file->path, &status) &&
	    (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec > built_ns)
		file->problem = SOURCE_CHANGED;
}
