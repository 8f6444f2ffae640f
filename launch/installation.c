#include "launch/installation.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_FILE "/proc/self/exe"

static bool is_plain(const char *path)
{
	return g_regex_match_simple("^/[A-Za-z0-9_./+@=,%~-]*\\z", path, G_REGEX_RAW, 0);
}

// Whoever can write in `parent` could put a library of theirs into the job, so it must be ours.
static char *link_in(const char *parent, const char *directory)
{
	struct stat status;
	if (!is_plain(parent) || g_mkdir_with_parents(parent, 0700) || lstat(parent, &status) ||
	    !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return NULL;
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, directory, -1);
	g_autofree char *link = g_build_filename(parent, name, NULL);
	return !symlink(directory, link) || errno == EEXIST ? g_steal_pointer(&link) : NULL;
}

// NULL unless the command is in an installed tree. Beside a copy, others may be able to write.
static char *prefix_of(const char *command)
{
	g_autofree char *path = realpath(command, NULL),
			*folder = g_path_get_dirname(path ? path : ".");
	if (g_str_has_suffix(folder, "/" LIBRARY_FOLDER)) // as in the bundle
		return g_strndup(folder, strlen(folder) - strlen(LIBRARY_FOLDER));
	g_autofree char *prefix = g_path_get_dirname(folder),
			*libraries = g_build_filename(prefix, LIBRARY_FOLDER, NULL);
	bool is_installed =
		g_str_has_suffix(folder, "/bin") && g_file_test(libraries, G_FILE_TEST_IS_DIR);
	return is_installed ? g_steal_pointer(&prefix) : NULL;
}

static bool is_this_program(const char *path)
{
	g_autoptr(GMappedFile) ours = g_mapped_file_new(OWN_FILE, FALSE, NULL),
			       other = g_mapped_file_new(path, FALSE, NULL);
	if (!ours || !other)
		return false;
	g_autoptr(GBytes) our_bytes = g_mapped_file_get_bytes(ours),
			  other_bytes = g_mapped_file_get_bytes(other);
	return g_bytes_equal(our_bytes, other_bytes);
}

char *installation_prefix(const char *command, GError **error)
{
	char *prefix = prefix_of(OWN_FILE);
	g_autofree char *original = prefix ? NULL : g_find_program_in_path(command);
	if (original && is_this_program(original))
		prefix = prefix_of(original);
	if (!prefix)
		(void)fail_with(error,
				"cannot find " LIBRARY_FOLDER
				" beside this command; keep bin/ and lib/ "
				"together or, if a launcher has copied it, put that bin/ on PATH");
	return prefix;
}

char *installation_directory(GError **error)
{
	g_autofree char *prefix = installation_prefix("sample-run", error);
	if (!prefix)
		return NULL;
	g_autofree char *directory = g_build_filename(prefix, LIBRARY_FOLDER, NULL);
	g_autofree char *library = g_build_filename(directory, PRELOAD_FILE, NULL);
	if (access(library, R_OK)) {
		(void)fail_with(error, "cannot read %s: %s; keep bin/ and lib/ together", library,
				g_strerror(errno));
		return NULL;
	}
	if (is_plain(directory))
		return g_steal_pointer(&directory);
	g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "sample-run", NULL);
	g_autofree char *temporary = g_strdup_printf("/tmp/sample-run-%u", geteuid());
	char *link = link_in(cache, directory);
	link = link ? link : link_in(temporary, directory);
	if (!link)
		(void)fail_with(error,
				"cannot preload from %s, as its name has special characters, nor "
				"link to it from %s",
				directory, cache);
	return link;
}
