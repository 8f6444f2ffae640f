#include "launch/output.h"

#include "aggregate/merge.h"
#include "base/error.h"
#include "base/files.h"
#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum claim {
	CLAIMED,
	TAKEN,
	FAILED
};

static bool holds_only(const char *directory, const char *allowed)
{
	g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (!allowed || strcmp(name, allowed) != 0)
			return false;
	return true;
}

// Where the launcher has no job ID, a second run shows by its ranks finding their places taken.
static bool claim_rank(const char *raw, int rank)
{
	g_autofree char *path = g_strdup_printf("%s/rank-%d", raw, rank);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return fd >= 0 ? !close(fd) : errno != EEXIST;
}

// The run whose job file is written first owns the directory.
static enum claim claim_by_job_file(const char *raw, const struct job *job,
				    const struct rank_form *form, GError **error)
{
	if (!directory_holds(raw, JOB_FILE) && !job_write(job, raw, false, error))
		return FAILED;
	g_auto(Job) owner = {0};
	job_read(&owner, raw);
	return !g_strcmp0(owner.key, job->key) &&
			       (!form || form->has_job_id || claim_rank(raw, form->rank))
		       ? CLAIMED
		       : TAKEN;
}

static enum claim claim(struct output *output, const struct job *job, const struct rank_form *form,
			GError **error)
{
	g_autofree char *raw = g_build_filename(output->directory, RAW_DIRECTORY, NULL);
	bool is_used = directory_holds(output->directory, DATABASE_FILE) ||
		       (!holds_only(raw, NULL) && !form);
	if (is_used && !(form && directory_holds(raw, JOB_FILE)))
		return TAKEN;
	output->created = !g_file_test(output->directory, G_FILE_TEST_EXISTS);
	if (g_mkdir_with_parents(raw, 0777) || !(output->raw_directory = realpath(raw, NULL))) {
		(void)fail_with(error, "cannot create %s: %s; choose another place with -o DIR",
				output->created ? output->directory : raw, g_strerror(errno));
		return FAILED;
	}
	return claim_by_job_file(raw, job, form, error);
}

static guint64 highest_number(const char *stem)
{
	g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
	guint64 highest = 0, number;
	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (g_str_has_prefix(name, stem) &&
		    g_ascii_string_to_unsigned(name + strlen(stem), 10, 1, INT_MAX, &number, NULL))
			highest = MAX(highest, number);
	return highest;
}

bool output_claim(struct output *output, const char *wanted, const struct job *job,
		  const struct rank_form *form, GError **error)
{
	*output = (struct output){.directory = g_strdup(wanted)};
	enum claim result = wanted ? claim(output, job, form, error) : TAKEN;
	if (wanted && result == TAKEN)
		return fail_with(error,
				 "%s already holds a profile, which is never overwritten: remove "
				 "it, or choose another name with -o DIR",
				 wanted);
	g_autofree char *name = g_path_get_basename(job->program),
			*stem = g_strdup_printf("sample-%.100s-", name);
	g_strdelimit(stem, " \t\n\033'\"\\$*?&;|<>()", '_');
	// Ranks that start together must all try the same names in the same order.
	for (guint64 number = form ? 1 : highest_number(stem) + 1; result == TAKEN; number++) {
		output_clear(output);
		output->directory = g_strdup_printf("%s%" G_GUINT64_FORMAT, stem, number);
		result = claim(output, job, form, error);
	}
	return result == CLAIMED;
}

static void remove_ended_run(const char *counted)
{
	if (holds_only(counted, NULL))
		return;
	g_autoptr(Profile) earlier = merge_raw(counted, NULL, NULL);
	if (!earlier || !run_of(earlier)->running)
		directory_remove_matching(counted, "\\.raw\\z|^" JOB_FILE
						   "\\z|^rank-|^\\" BINARY_COPY_PREFIX);
}

bool output_claim_counted(struct output *output, const char *profile, const struct job *job,
			  const struct rank_form *form, GError **error)
{
	*output = (struct output){.directory = g_strdup(profile)};
	g_autofree char *counted = g_build_filename(profile, COUNTED_DIRECTORY, NULL);
	// The lock that merges take. It keeps two of us from each removing the other's claim.
	int lock = form ? -1 : directory_lock(profile);
	if (!form)
		remove_ended_run(counted);
	enum claim result = FAILED;
	if ((mkdir(counted, 0777) && errno != EEXIST) ||
	    !(output->raw_directory = realpath(counted, NULL)))
		(void)fail_with(error, "cannot create %s: %s", counted, g_strerror(errno));
	else
		result = claim_by_job_file(counted, job, form, error);
	close(lock);
	if (result == TAKEN)
		return fail_with(error,
				 "%s holds another counted run: if that has ended, remove "
				 "that directory and try again",
				 counted);
	return result == CLAIMED;
}

void output_clear(struct output *output)
{
	g_clear_pointer(&output->directory, g_free);
	g_clear_pointer(&output->raw_directory, g_free);
}

bool output_remove_if_empty(const struct output *output)
{
	g_autofree char *job_file = g_build_filename(output->raw_directory, JOB_FILE, NULL);
	// A merge may have removed the directory by now.
	if (access(output->raw_directory, R_OK) || !holds_only(output->raw_directory, JOB_FILE))
		return false;
	unlink(job_file);
	rmdir(output->raw_directory);
	if (output->created)
		rmdir(output->directory);
	return true;
}
