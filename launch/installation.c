#include "launch/installation.h"

#include "base/error.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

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

char *installation_directory(GError **error)
{
	g_autofree char *command = g_file_read_link("/proc/self/exe", error);
	if (!command)
		return NULL;
	g_autofree char *bin = g_path_get_dirname(command), *prefix = g_path_get_dirname(bin);
	g_autofree char *directory = g_build_filename(prefix, "lib", "sample-run", NULL);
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
