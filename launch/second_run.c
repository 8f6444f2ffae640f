#include "launch/second_run.h"

#include "aggregate/failure.h"
#include "launch/count_obstacle.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_FILE "counted.log"

// 0 if it is closed.
static mode_t input_type(void)
{
	struct stat input;
	return fstat(STDIN_FILENO, &input) ? 0 : input.st_mode & S_IFMT;
}

static bool input_is_pipe(void)
{
	return input_type() == S_IFIFO || input_type() == S_IFSOCK;
}

void second_run_announce(struct second_run *second, const struct request *request)
{
	g_autofree char *obstacle = count_obstacle(request->installation);
	bool is_file = input_type() == S_IFREG || input_type() == S_IFBLK;
	*second = (struct second_run){!obstacle, is_file ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1};
	if (obstacle)
		text_paragraph(stderr, "sample-run: ",
			       "no counts: %s. The command runs once, for a plain profile.",
			       obstacle);
	else
		fputs("sample-run: the command runs twice, first for the times and then for the "
		      "counts.\n",
		      stderr);
}

// Above the standard descriptors, even if one of those is closed.
static int open_stream(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0666);
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	int higher = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return higher;
}

static bool run_with_same_input(const struct second_run *second, struct launch *launch, int log,
				GError **error)
{
	struct child_streams streams = {.input = -1, .output = log};
	if (input_is_pipe() || isatty(STDIN_FILENO)) {
		streams.input = open_stream("/dev/null", O_RDONLY);
		if (streams.input < 0)
			return fail_with(error, "cannot open /dev/null: %s", g_strerror(errno));
	}
	off_t left_at = second->input_offset < 0 ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (left_at >= 0)
		lseek(STDIN_FILENO, second->input_offset, SEEK_SET);
	bool started = launch_run(launch, &streams, error);
	// The shell may go on reading the same file.
	if (left_at >= 0)
		lseek(STDIN_FILENO, left_at, SEEK_SET);
	if (streams.input >= 0)
		close(streams.input);
	return started;
}

static bool run_into_log(const struct second_run *second, struct launch *launch, GError **error)
{
	g_autofree char *path = g_build_filename(launch->output.directory, LOG_FILE, NULL);
	int log = open_stream(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
	if (log < 0)
		return fail_with(error, "cannot create %s: %s", path, g_strerror(errno));
	if (!launch->request->quiet)
		text_paragraph(stderr, "sample-run: ",
			       "second run, for the counts; its output goes to %s%s", path,
			       input_is_pipe() ? ", and it gets no input, as that is a pipe." : "");
	bool started = run_with_same_input(second, launch, log, error);
	close(log);
	return started;
}

static const char *reason_to_stop(const struct launch *first, const struct conclusion *conclusion)
{
	if (first->end.stop_signal)
		return "was interrupted";
	if (first->end.status)
		return "failed";
	if (!conclusion->profile || conclusion->error)
		return "left no profile to add counts to";
	return run_of(conclusion->profile)->running ? "left processes running" : NULL;
}

bool second_run_perform(const struct second_run *second, const struct launch *first,
			struct conclusion *conclusion)
{
	if (!second->is_possible)
		return false;
	const char *reason = reason_to_stop(first, conclusion);
	if (reason) {
		text_paragraph(stderr,
			       "sample-run: ", "no second run, and so no counts, as the first %s.",
			       reason);
		return false;
	}
	// The program may need all the memory that it had the first time.
	conclusion_clear(conclusion);
	g_autoptr(GError) error = NULL;
	g_auto(Launch) launch = {0};
	bool claimed = launch_init(&launch, first->request, NULL, first->output.directory, &error);
	if (claimed && run_into_log(second, &launch, &error)) {
		conclusion_merge(conclusion, &launch);
		return launch.end.interrupted;
	}
	if (claimed)
		output_remove_if_empty(&launch.output);
	text_paragraph(stderr, "sample-run: ", "no counts: %s.", error->message);
	conclusion->profile = profile_open(first->output.directory, true, &first->request->merge,
					   &conclusion->error);
	return false;
}

static bool holds(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool has_ended(const struct request *request, const char *directory, GError **error)
{
	g_autoptr(Profile) profile = profile_open(directory, false, &request->merge, error);
	return profile &&
	       (!run_of(profile)->running ||
		fail_with(error, "%s is still being recorded: count when that run has ended",
			  directory));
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
	if (!holds(directory, RAW_DIRECTORY "/" JOB_FILE) && !holds(directory, DATABASE_FILE))
		(void)fail_with(error,
				"%s is not the directory of a profile: make one first, with "
				"`sample-run -o DIR COMMAND`",
				path);
	else if (obstacle)
		(void)fail_with(error, "no counts: %s", obstacle);
	else if (as_rank || has_ended(request, directory, error))
		return g_steal_pointer(&directory);
	return NULL;
}
