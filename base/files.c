#include "base/files.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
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

char *file_text(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	char *text;
	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

char **source_split(GBytes *text)
{
	size_t size;
	const char *bytes = g_bytes_get_data(text, &size);
	g_autofree char *valid = g_utf8_make_valid(bytes ? bytes : "", (gssize)size);
	const char *start = valid + (g_str_has_prefix(valid, "\xef\xbb\xbf") ? 3 : 0);
	GPtrArray *lines = g_ptr_array_new();
	for (bool has_more = *start; has_more;) {
		size_t length = strcspn(start, "\r\n");
		g_ptr_array_add(lines, g_strndup(start, length));
		has_more = start[length];
		start += length + has_more + !strncmp(start + length, "\r\n", 2);
	}
	g_ptr_array_add(lines, NULL);
	return (char **)g_ptr_array_free(lines, FALSE);
}

static int remove_entry(const char *path, const struct stat *file G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	remove(path);
	return 0;
}

void file_remove_tree(const char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool directory_holds(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

void directory_remove_matching(const char *directory, const char *pattern)
{
	g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		if (g_regex_match(regex, name, 0, NULL))
			unlink(path);
	}
}

int directory_lock(const char *directory)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(fd, LOCK_EX);
	return fd;
}
