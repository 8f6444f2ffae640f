#include "aggregate/directory.h"

#include "aggregate/counted/merge.h"
#include "aggregate/raw/job.h"
#include "aggregate/raw/listing.h"
#include "base/error.h"
#include "base/files.h"
#include "format/layout.h"
#include "profile/database.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void remove_merged(const char *raw)
{
	g_autofree char *merged = g_strconcat(raw, ".merged", NULL);
	directory_remove_matching(merged, "\\.raw$|\\.draft$|^" JOB_FILE
					  "|^rank-[0-9]+$|^\\" BINARY_COPY_PREFIX);
	if (rmdir(merged)) // it holds something of the user's
		rename(merged, raw);
}

// The rename comes first, so that a half-removed raw/ is never taken for news.
static void remove_raw(const char *raw)
{
	g_autofree char *merged = g_strconcat(raw, ".merged", NULL);
	rename(raw, merged);
	remove_merged(raw);
}

static bool save(const struct profile *profile, const char *directory, GError **error)
{
	g_autofree char *page = g_build_filename(directory, PAGE_FILE, NULL),
			*database = g_build_filename(directory, DATABASE_FILE, NULL);
	unlink(page);
	return database_write(profile, database, error);
}

static bool may_remove_raw(const struct profile *profile, const char *raw)
{
	g_auto(Job) job = {0};
	job_read(&job, raw);
	return run_of(profile)->complete && !run_of(profile)->unnamed_modules && !job.left_running;
}

static struct profile *merge_and_save(const char *directory, const struct merge_options *options,
				      GError **error)
{
	g_autofree char *raw = g_build_filename(directory, RAW_DIRECTORY, NULL);
	g_autofree char *database = g_build_filename(directory, DATABASE_FILE, NULL);
	struct profile *profile = merge_raw(raw, options, error);
	if (!profile || run_of(profile)->running)
		return profile;
	// Without locks, another merge may have finished meanwhile.
	if (!g_file_test(raw, G_FILE_TEST_IS_DIR)) {
		profile_destroy(profile);
		return database_read(database, true, error);
	}
	// The stored profile may be from before the program was rebuilt.
	struct profile *stored = database_read(database, false, NULL);
	if (stored && (run_of(stored)->counting || run_of(profile)->unnamed_modules)) {
		profile_destroy(stored);
		stored = database_read(database, true, NULL);
	}
	if (stored && g_str_equal(run_of(stored)->raw_stamp, run_of(profile)->raw_stamp) &&
	    run_of(stored)->unnamed_modules < run_of(profile)->unnamed_modules) {
		profile_destroy(profile);
		return stored;
	}
	if (stored)
		counted_carry_over(profile, stored);
	g_clear_pointer(&stored, profile_destroy);
	directory_remove_matching(directory,
				  "^profile\\.db\\.[[:alnum:]]{6}\\.draft$"); // of killed merges
	merge_progress(options, "writing " DATABASE_FILE, 0, 0);
	if (save(profile, directory, error) && !options->keep_raw && may_remove_raw(profile, raw))
		remove_raw(raw);
	return profile;
}

bool directory_is_profile(const char *directory)
{
	return directory_holds(directory, DATABASE_FILE) ||
	       directory_holds(directory, RAW_DIRECTORY "/" JOB_FILE);
}

bool directory_is_readable(const char *directory, GError **error)
{
	g_autofree char *raw = g_build_filename(directory, RAW_DIRECTORY, NULL),
			*database = g_build_filename(directory, DATABASE_FILE, NULL);
	if (access(directory, X_OK) && errno != ENOENT && errno != ENOTDIR)
		return fail_with(error, "%s: %s", directory, g_strerror(errno));
	if (access(database, F_OK) && access(raw, R_OK | X_OK) && errno != ENOENT &&
	    errno != ENOTDIR)
		return fail_with(error, "%s: %s", raw, g_strerror(errno));
	return true;
}

// Merges if there is something to merge and `always` is set or profile.db is behind.
static struct profile *open_directory(const char *directory, bool always, bool with_values,
				      const struct merge_options *options, GError **error)
{
	g_autofree char *raw = g_build_filename(directory, RAW_DIRECTORY, NULL);
	g_autofree char *database = g_build_filename(directory, DATABASE_FILE, NULL);
	if (!directory_is_readable(directory, error))
		return NULL;
	g_autoptr(GPtrArray) files = list_raw_files(raw, NULL);
	bool has_database = g_file_test(database, G_FILE_TEST_EXISTS),
	     has_raw = files && files->len;
	if (!has_raw && !directory_is_profile(directory)) {
		(void)fail_with(error,
				"%s: not a profile: it holds neither " DATABASE_FILE
				" nor raw files",
				directory);
		return NULL;
	}
	if (has_database && !g_file_test(raw, G_FILE_TEST_EXISTS))
		remove_merged(raw); // finishes what a killed merge began
	if (!has_database || (always && has_raw))
		return merge_and_save(directory, options, error);
	g_autoptr(Profile) profile = database_read(database, with_values, error);
	if (!profile && has_raw && error) {
		g_autoptr(GError) cause = g_steal_pointer(error);
		(void)fail_with(error, "%s; `sample-merge %s` makes it again from raw/",
				cause->message, directory);
	}
	struct merge_options keeping = *options;
	keeping.keep_raw = true;
	// Names that were missing may be there by now.
	if (profile && has_raw &&
	    (raw_has_news(raw, run_of(profile)->raw_stamp) || run_of(profile)->unnamed_modules))
		return merge_and_save(directory, &keeping, error);
	return g_steal_pointer(&profile);
}

static void add_counted(struct profile *profile, const char *directory, const char *counted,
			bool always, const struct merge_options *options, GError **error)
{
	// Taken first: if a file grows while it is read, the stamp must be the stale one.
	g_autofree char *stamp = raw_stamp(counted);
	if (run_of(profile)->running || !stamp ||
	    (!always && !raw_has_news(counted, run_of(profile)->counted_stamp)))
		return;
	merge_progress(options, "adding the counted run", 0, 0);
	enum counted_outcome outcome = counted_merge(profile, directory, options);
	if (outcome == COUNTED_RUNNING)
		return;
	run_of(profile)->counted_stamp = profile_intern(profile, stamp);
	if (save(profile, directory, error) && outcome == COUNTED_SETTLED && !options->keep_raw)
		remove_raw(counted);
}

static struct profile *open_with_lock(const char *directory, bool always, bool with_values,
				      const struct merge_options *options, GError **error)
{
	int lock = directory_lock(directory);
	g_autofree char *counted = g_build_filename(directory, COUNTED_DIRECTORY, NULL);
	bool has_counted = g_file_test(counted, G_FILE_TEST_EXISTS);
	struct profile *profile =
		open_directory(directory, always, with_values || has_counted, options, error);
	if (profile && has_counted)
		add_counted(profile, directory, counted, always, options,
			    error && !*error ? error : NULL);
	else if (profile) // finishes what a killed merge began
		remove_merged(counted);
	merge_progress(options, NULL, 0, 0);
	close(lock);
	return profile;
}

struct profile *directory_merge(const char *directory, const struct merge_options *options,
				GError **error)
{
	return open_with_lock(directory, true, true, options, error);
}

struct profile *profile_open(const char *path, bool with_values,
			     const struct merge_options *options, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return database_read(path, with_values, error);
	g_autoptr(GError) cause = NULL;
	struct profile *profile = open_with_lock(path, false, with_values, options, &cause);
	if (!profile)
		g_propagate_error(error, g_steal_pointer(&cause));
	else if (cause)
		profile_note(profile, false, "The merged profile was not saved: %s.",
			     cause->message);
	return profile;
}

static int64_t modified_ns(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	struct stat file;
	return stat(path, &file) ? 0
				 : file.st_mtim.tv_sec * (int64_t)1000000000 + file.st_mtim.tv_nsec;
}

char *profile_find_newest(GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(".", 0, error);
	char *newest = NULL;
	int64_t newest_ns = 0;
	for (const char *name = "."; listing && name; name = g_dir_read_name(listing)) {
		int64_t ns = MAX(modified_ns(name, DATABASE_FILE),
				 modified_ns(name, RAW_DIRECTORY "/" JOB_FILE));
		if (ns > newest_ns) {
			newest_ns = ns;
			g_free(newest);
			newest = g_strdup(name);
		}
	}
	if (listing && !newest)
		(void)fail_with(error, "no profile in this directory: name one, or make one with "
				       "`sample-run COMMAND`");
	return newest;
}
