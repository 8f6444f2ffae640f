#include "report/export/output.h"

#include "aggregate/directory.h"
#include "base/error.h"
#include "base/files.h"
#include "base/readers.h"
#include "base/worker.h"
#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sigset_t held;

// The signals that end a command are held until its draft has been removed.
static void hold_signals(void)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
	sigemptyset(&held);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		struct sigaction action;
		if (!sigaction(signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
			sigaddset(&held, signals[i]);
	}
	sigprocmask(SIG_BLOCK, &held, NULL);
}

static void release_signals(void)
{
	sigprocmask(SIG_UNBLOCK, &held, NULL);
}

bool output_is_interrupted(void)
{
	sigset_t pending;
	sigpending(&pending);
	sigandset(&pending, &pending, &held);
	return !sigisemptyset(&pending);
}

// A copy of profile.db may have any name.
static bool is_database(const char *path)
{
	static const char magic[] = "SQLite format 3";
	char start[sizeof magic] = {0};
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool is = read(fd, start, sizeof start) > 0 && !memcmp(start, magic, sizeof magic);
	close(fd);
	return is;
}

static bool is_part_of_profile(const char *directory, const char *name)
{
	static const char *const parts[] = {DATABASE_FILE,     PAGE_FILE,       RAW_DIRECTORY,
					    COUNTED_DIRECTORY, TRACE_DIRECTORY, NULL};
	return g_strv_contains(parts, name) && directory_is_profile(directory);
}

// Where a file of this name would be, behind any links. NULL if it must not be written.
static char *resolve(const char *path, GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *parent = g_path_get_dirname(real ? real : path),
			*name = g_path_get_basename(real ? real : path),
			*directory = realpath(parent, NULL);
	if (!directory) {
		(void)fail_with(error, "%s", g_strerror(errno));
		return NULL;
	}
	g_autofree char *above = g_path_get_dirname(directory),
			*own_name = g_path_get_basename(directory);
	if (is_part_of_profile(directory, name) || is_part_of_profile(above, own_name) ||
	    is_database(path)) {
		(void)fail_with(error,
				"that is a database or part of a profile; give another name");
		return NULL;
	}
	return g_build_filename(directory, name, NULL);
}

static bool write_and_close(int fd, void (*write)(FILE *, const void *), const void *subject,
			    GError **error)
{
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out)
		return fail_with(error, "%s", g_strerror(errno));
	write(out, subject);
	// Pipes and terminals cannot be synced.
	int cause = fflush(out) || ferror(out) || (fsync(fd) && errno != EINVAL) ? errno : 0;
	if (fclose(out) && !cause)
		cause = errno;
	return !cause || fail_with(error, "%s", g_strerror(cause));
}

static bool replace_file(const char *path, struct readers readers,
			 void (*write)(FILE *, const void *), const void *subject, GError **error)
{
	g_autofree char *real = resolve(path, error);
	if (!real)
		return false;
	g_autofree char *draft = g_strconcat(real, ".XXXXXX.draft", NULL);
	hold_signals();
	int fd = readers_create_file(readers, draft);
	if (fd >= 0)
		worker_own_draft(draft);
	bool written = write_and_close(fd, write, subject, error) &&
		       (!output_is_interrupted() || fail_with(error, "interrupted")) &&
		       (!rename(draft, real) || fail_with(error, "%s", g_strerror(errno)));
	if (!written && fd >= 0)
		unlink(draft);
	release_signals();
	return written;
}

bool output_file(const char *path, struct readers readers, void (*write)(FILE *, const void *),
		 const void *subject, GError **error)
{
	bool is_standard = !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
	struct stat file;
	bool written;
	if (is_standard)
		written = write_and_close(dup(STDOUT_FILENO), write, subject, error);
	else if (!stat(path, &file) && !S_ISREG(file.st_mode))
		written = write_and_close(open(path, O_WRONLY | O_CLOEXEC), write, subject, error);
	else
		written = replace_file(path, readers, write, subject, error);
	g_prefix_error(error, "cannot write %s: ", is_standard ? "the output" : path);
	return written;
}

// The anchor comes last, as readers begin there.
static const char *const otf2_suffixes[] = {"", ".def", ".otf2"};

static bool is_free(const char *stem, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(otf2_suffixes); i++) {
		g_autofree char *path = g_strconcat(stem, otf2_suffixes[i], NULL);
		g_autofree char *real = resolve(path, error);
		if (!real) {
			g_prefix_error(error, "cannot write %s: ", path);
			return false;
		}
		if (!lstat(path, &(struct stat){0}))
			return fail_with(error, "%s exists: remove it, or give -o another name",
					 path);
	}
	return true;
}

static bool write_otf2(const char *stem, const struct export *export, GError **error)
{
	g_autofree char *draft = g_strconcat(stem, ".XXXXXX.draft", NULL),
			*name = g_path_get_basename(stem);
	if (!g_mkdtemp(draft))
		return fail_with(error, "cannot write %s.otf2: %s", stem, g_strerror(errno));
	worker_own_draft(draft);
	bool written = otf2_write(draft, name, export, error) &&
		       (!output_is_interrupted() || fail_with(error, "interrupted"));
	for (size_t i = 0; written && i < G_N_ELEMENTS(otf2_suffixes); i++) {
		g_autofree char *from = g_strconcat(draft, "/", name, otf2_suffixes[i], NULL),
				*to = g_strconcat(stem, otf2_suffixes[i], NULL);
		readers_restrict(export->report->profile->readers, from);
		written = !rename(from, to) ||
			  fail_with(error, "cannot write %s: %s", to, g_strerror(errno));
	}
	file_remove_tree(draft);
	return written;
}

// NAME.otf2 needs NAME/ for its events, which may well be the profile.
static bool can_be_anchor(const char *path)
{
	if (!g_str_has_suffix(path, ".otf2") || g_file_test(path, G_FILE_TEST_IS_DIR))
		return false;
	g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".otf2"));
	return *stem &&
	       (g_file_test(path, G_FILE_TEST_EXISTS) || !g_file_test(stem, G_FILE_TEST_EXISTS));
}

char *output_otf2(const char *path, const struct export *export, GError **error)
{
	bool is_anchor = can_be_anchor(path);
	g_autofree char *stem = is_anchor ? g_strndup(path, strlen(path) - strlen(".otf2"))
					  : g_build_filename(path, "traces", NULL);
	hold_signals();
	bool is_made = !is_anchor && !mkdir(path, 0777);
	bool written = (is_anchor || is_made || errno == EEXIST ||
			fail_with(error, "cannot write %s: %s", path, g_strerror(errno))) &&
		       is_free(stem, error) && write_otf2(stem, export, error);
	if (!written && is_made)
		rmdir(path);
	release_signals();
	return written ? g_strconcat(stem, ".otf2", NULL) : NULL;
}
