#include "launch/inputs.h"

#include "base/arrays.h"
#include "base/error.h"
#include "launch/child.h"
#include "launch/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct input {
	int fd;
	struct stat file;
	struct relay *relay;
	off_t start, left_at; // of a file, or -1
	int watch, null;      // of a terminal, or -1: tells of reads; what the second run gets
	bool in_background;   // then the terminal is the shell's
};

// All that the command inherits, as `./app <(generate)` has its input on a descriptor of its own.
static void list_inherited(struct inputs *inputs)
{
	g_autoptr(GDir) listing = g_dir_open("/proc/self/fd", 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		struct input input = {(int)g_ascii_strtoll(name, NULL, 10), .start = -1,
				      .left_at = -1, .watch = -1, .null = -1};
		if (!fcntl(input.fd, F_GETFD) && !fstat(input.fd, &input.file))
			g_array_append_val(inputs->all, input);
	}
}

static bool is_read_only(int fd)
{
	return (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

// A pipe whose other end is inherited too, such as make's jobserver, brings no input.
static bool is_input(const struct inputs *inputs, const struct input *input)
{
	if (input->fd == STDIN_FILENO)
		return true;
	for_each (const struct input, other, inputs->all)
		if (other->file.st_ino == input->file.st_ino &&
		    other->file.st_dev == input->file.st_dev && !is_read_only(other->fd))
			return false;
	return input->fd > STDERR_FILENO;
}

static bool is_in_background(int terminal)
{
	return tcgetpgrp(terminal) > 0 && tcgetpgrp(terminal) != getpgrp();
}

static bool watch_terminal(struct input *input, GError **error)
{
	input->in_background = is_in_background(input->fd);
	input->null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	input->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	return (input->null >= 0 && input->watch >= 0 &&
		inotify_add_watch(input->watch, "/proc/self/fd/0", IN_ACCESS) >= 0) ||
	       fail_with(error,
			 "it cannot be told whether the command reads the terminal (%s); take its "
			 "input from a file, or from /dev/null",
			 g_strerror(errno));
}

static bool start_input(struct inputs *inputs, struct input *input, GError **error)
{
	mode_t type = input->file.st_mode;
	if (S_ISREG(type) || S_ISBLK(type))
		input->start = lseek(input->fd, 0, SEEK_CUR);
	if (input->fd == STDIN_FILENO && isatty(input->fd))
		return watch_terminal(input, error);
	if (!S_ISFIFO(type) && !S_ISSOCK(type))
		return true;
	struct redirection redirection = {.to = input->fd};
	input->relay = relay_create(input->fd, &redirection.from);
	if (!input->relay)
		return fail_with(error, "its input cannot be kept in /tmp: %s", g_strerror(errno));
	g_array_append_val(inputs->redirections, redirection);
	return true;
}

// Such a pipe is opened by the command, and the second run would wait for a writer.
static bool is_named_pipe(const char *word)
{
	struct stat file;
	return !stat(word, &file) && S_ISFIFO(file.st_mode) && !g_str_has_prefix(word, "/dev/") &&
	       !g_str_has_prefix(word, "/proc/");
}

bool inputs_init(struct inputs *inputs, char *const *command, GError **error)
{
	*inputs = (struct inputs){g_array_new(FALSE, FALSE, sizeof(struct input)),
				  g_array_new(FALSE, FALSE, sizeof(struct redirection))};
	for (char *const *word = command; *word; word++)
		if (is_named_pipe(*word))
			return fail_with(error,
					 "%s is a named pipe, which cannot serve a second run; "
					 "use --count-into for that run",
					 *word);
	list_inherited(inputs);
	for_each (struct input, input, inputs->all)
		if (is_input(inputs, input) && !start_input(inputs, input, error))
			return false;
	return true;
}

void inputs_deinit(struct inputs *inputs)
{
	if (!inputs->all)
		return;
	for_each (struct input, input, inputs->all) {
		g_clear_pointer(&input->relay, relay_destroy);
		if (input->left_at >= 0)
			lseek(input->fd, input->left_at, SEEK_SET);
		close(input->watch);
		close(input->null);
	}
	g_clear_pointer(&inputs->all, g_array_unref);
	g_clear_pointer(&inputs->redirections, g_array_unref);
}

static bool stop_input(struct input *input, GError **error)
{
	if (input->relay)
		return relay_stop(input->relay, error);
	struct inotify_event event;
	if (input->watch >= 0 && read(input->watch, &event, sizeof event) > 0 &&
	    !(input->in_background && is_in_background(input->fd)))
		return fail_with(error, "the terminal was read meanwhile");
	if (input->start < 0)
		return true;
	struct stat now;
	input->left_at = lseek(input->fd, 0, SEEK_CUR);
	return input->left_at == input->start || fstat(input->fd, &now) ||
	       (now.st_mtim.tv_sec == input->file.st_mtim.tv_sec &&
		now.st_mtim.tv_nsec == input->file.st_mtim.tv_nsec) ||
	       fail_with(error, "the file that it read has changed");
}

bool inputs_stop(struct inputs *inputs, GError **error)
{
	bool can_repeat = true;
	for_each (struct input, input, inputs->all)
		can_repeat &= stop_input(input, can_repeat ? error : NULL);
	return can_repeat;
}

bool inputs_repeat(struct inputs *inputs, GError **error)
{
	g_array_set_size(inputs->redirections, 0);
	for_each (struct input, input, inputs->all) {
		struct redirection redirection = {
			input->relay ? relay_replay(input->relay) : input->null, input->fd};
		if ((input->relay && redirection.from < 0) ||
		    (input->start >= 0 && lseek(input->fd, input->start, SEEK_SET) < 0))
			return fail_with(error, "cannot repeat the input: %s", g_strerror(errno));
		if (redirection.from >= 0)
			g_array_append_val(inputs->redirections, redirection);
	}
	return true;
}
