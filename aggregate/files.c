#include "aggregate/files.h"

#include "aggregate/failure.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check(const char *path, size_t largest, GError **error)
{
	struct stat file;
	if (stat(path, &file) || access(path, R_OK))
		return fail_with(error, "%s", g_strerror(errno));
	if (!S_ISREG(file.st_mode))
		return fail_with(error, "not a regular file");
	return (size_t)file.st_size <= largest ||
	       fail_with(error, "larger than the limit of %zu MiB", largest >> 20);
}

GBytes *file_read(const char *path, size_t largest, GError **error)
{
	char *contents;
	size_t size;
	if (!check(path, largest, error) || !g_file_get_contents(path, &contents, &size, error))
		return NULL;
	return g_bytes_new_take(contents, size);
}
