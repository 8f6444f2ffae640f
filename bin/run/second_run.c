#include "bin/run/second_run.h"

#include "base/error.h"
#include "base/worker.h"
#include "format/layout.h"
#include "launch/count_obstacle.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_FILE "counted.log"

void second_run_init(struct second_run *second, const struct request *request)
{
	g_autofree char *obstacle = count_obstacle(request->installation);
	g_autoptr(GError) error = NULL;
	*second = (struct second_run){0};
	second->is_possible = !obstacle && inputs_init(&second->inputs, request->command, &error);
	if (second->is_possible) {
		fputs("sample-run: the command runs twice, first for the times and then for the "
		      "counts.\n",
		      stderr);
		return;
	}
	inputs_deinit(&second->inputs);
	text_paragraph(stderr,
		       "sample-run: ", "no counts: %s. The command runs once, for a plain profile.",
		       error ? error->message : obstacle);
}

void second_run_deinit(struct second_run *second)
{
	inputs_deinit(&second->inputs);
}

static bool run_into_log(struct second_run *second, struct launch *launch, GError **error)
{
	g_autofree char *path = g_build_filename(launch->output.directory, LOG_FILE, NULL);
	if (!inputs_repeat(&second->inputs, error))
		return false;
	int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	if (log < 0)
		return fail_with(error, "cannot create %s: %s", path, g_strerror(errno));
	if (!launch->request->quiet)
		text_paragraph(stderr,
			       "sample-run: ", "second run, for the counts; its output goes to %s",
			       path);
	// Some codes examine every file in their directory. With a time from the second run, a log
	// there is not taken for an input that the first has left.
	struct stat file;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &file) && S_ISREG(file.st_mode))
			futimens(fd, NULL);
	const struct redirection outputs[] = {{log, STDOUT_FILENO}, {log, STDERR_FILENO}};
	g_array_append_vals(second->inputs.redirections, outputs, G_N_ELEMENTS(outputs));
	bool started = launch_run(launch, second->inputs.redirections, error);
	close(log);
	return started;
}

static void run_again(struct second_run *second, struct launch *first)
{
	g_autoptr(GError) error = NULL;
	g_auto(Launch) launch = {0};
	bool claimed = launch_init(&launch, first->request, NULL, first->output.directory, &error);
	if (!claimed || !run_into_log(second, &launch, &error)) {
		if (claimed)
			output_remove_if_empty(&launch.output);
		text_paragraph(stderr, "sample-run: ", "no counts: %s.", error->message);
		return;
	}
	second->status = launch.job.exit_status;
	second->interrupted = launch.end.interrupted;
	if (second->status)
		text_paragraph(stderr, "sample-run: ",
			       "the second run %s (status %d). It writes the same files as the "
			       "first, so the command's output files may be cut short.",
			       launch.end.stop_signal ? "was interrupted" : "failed",
			       second->status);
	// The second run may have renamed the directory.
	g_free(first->output.directory);
	first->output.directory = g_steal_pointer(&launch.output.directory);
}

static const char *reason_to_stop(const struct launch *first, enum post_run post_run)
{
	if (first->end.stop_signal)
		return "was interrupted";
	if (first->end.status)
		return "failed";
	if (first->job.lost_directory)
		return "removed the profile's directory: put that elsewhere, with -o DIR";
	if (post_run == POST_RUN_RUNNING)
		return "left processes running";
	return post_run == POST_RUN_SAVED ? NULL : "left no profile to add counts to";
}

enum post_run second_run_perform(struct second_run *second, struct launch *first)
{
	g_autoptr(GError) error = NULL;
	inputs_stop(&second->inputs, &error);
	enum post_run post_run = post_run_merge(first);
	const char *reason = reason_to_stop(first, post_run);
	if (reason)
		text_paragraph(stderr,
			       "sample-run: ", "no second run, and so no counts, as the first %s.",
			       reason);
	else if (error)
		text_paragraph(stderr, "sample-run: ",
			       "no second run, and so no counts, as it could not have the input "
			       "of the first: %s. Give that input again, to `sample-run "
			       "--count-into %s COMMAND`.",
			       error->message, first->output.directory);
	else
		run_again(second, first);
	inputs_deinit(&second->inputs);
	return post_run;
}

struct question {
	const struct request *request;
	const char *directory;
};

static int check_ended(void *data, GError **error)
{
	const struct question *question = data;
	g_autoptr(Profile) profile =
		profile_open(question->directory, false, &question->request->merge, error);
	if (profile && run_of(profile)->running)
		(void)fail_with(error, "%s is still being recorded: count when that run has ended",
				question->directory);
	return *error != NULL;
}

char *second_run_find_profile(const struct request *request, const char *path, bool as_rank,
			      GError **error)
{
	g_autofree char *name = g_path_get_basename(path),
			*obstacle = count_obstacle(request->installation);
	g_autofree char *directory =
		g_str_equal(name, DATABASE_FILE) && !g_file_test(path, G_FILE_TEST_IS_DIR)
			? g_path_get_dirname(path)
			: g_strdup(path);
	if (!directory_is_readable(directory, error))
		return NULL;
	if (!directory_is_profile(directory))
		(void)fail_with(error,
				"%s is not the directory of a profile: make one first, with "
				"`sample-run -o DIR COMMAND`",
				path);
	else if (obstacle)
		(void)fail_with(error, "no counts: %s", obstacle);
	else if (as_rank ||
		 !worker_run(check_ended, &(struct question){request, directory}, error).status)
		return g_steal_pointer(&directory);
	return NULL;
}
