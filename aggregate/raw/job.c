#include "aggregate/raw/job.h"

#include "base/error.h"
#include "base/files.h"
#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char GROUP[] = "job";

// Key files hold UTF-8, and command lines need not.
static void set_text(GKeyFile *file, const char *key, const char *text)
{
	g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
	if (escaped)
		g_key_file_set_string(file, GROUP, key, escaped);
}

static char *get_text(GKeyFile *file, const char *key)
{
	g_autofree char *escaped = g_key_file_get_string(file, GROUP, key, NULL);
	return escaped && !g_str_has_suffix(escaped, "\\") ? g_strcompress(escaped)
							   : g_steal_pointer(&escaped);
}

static double get_seconds(GKeyFile *file, const char *key)
{
	double seconds = g_key_file_get_double(file, GROUP, key, NULL);
	return isfinite(seconds) && seconds > 0 ? seconds : 0;
}

void job_parse(struct job *job, const char *text, size_t size)
{
	*job = (struct job){0};
	g_autoptr(GKeyFile) file = g_key_file_new();
	if (!size || !g_key_file_load_from_data(file, text, size, G_KEY_FILE_NONE, NULL))
		return;
	*job = (struct job){
		.key = get_text(file, "key"),
		.command = get_text(file, "command"),
		.program = get_text(file, "program"),
		.warning = get_text(file, "warning"),
		.host = get_text(file, "host"),
		.pid = g_key_file_get_integer(file, GROUP, "pid", NULL),
		.start_ticks = g_key_file_get_uint64(file, GROUP, "start_ticks", NULL),
		.ended = g_key_file_has_key(file, GROUP, "exit_status", NULL),
		.exit_status = g_key_file_get_integer(file, GROUP, "exit_status", NULL),
		.started_ns = g_key_file_get_int64(file, GROUP, "started_ns", NULL),
		.wall_s = get_seconds(file, "wall_s"),
		.cpu_s = get_seconds(file, "cpu_s"),
		.left_running = g_key_file_get_boolean(file, GROUP, "left_running", NULL),
		.lost_directory = g_key_file_get_boolean(file, GROUP, "lost_directory", NULL)};
}

void job_read(struct job *job, const char *raw_directory)
{
	g_autofree char *path = g_build_filename(raw_directory, JOB_FILE, NULL);
	g_autoptr(GBytes) bytes = file_read(path, 16 << 20, NULL);
	job_parse(job, bytes ? g_bytes_get_data(bytes, NULL) : NULL,
		  bytes ? g_bytes_get_size(bytes) : 0);
}

void job_clear(struct job *job)
{
	g_free(job->key);
	g_free(job->command);
	g_free(job->program);
	g_free(job->warning);
	g_free(job->host);
	*job = (struct job){0};
}

static char *job_format(const struct job *job)
{
	g_autoptr(GKeyFile) file = g_key_file_new();
	set_text(file, "key", job->key);
	set_text(file, "command", job->command);
	set_text(file, "program", job->program);
	set_text(file, "warning", job->warning);
	set_text(file, "host", job->host);
	g_key_file_set_integer(file, GROUP, "pid", job->pid);
	g_key_file_set_uint64(file, GROUP, "start_ticks", job->start_ticks);
	if (job->ended) {
		g_key_file_set_integer(file, GROUP, "exit_status", job->exit_status);
		g_key_file_set_int64(file, GROUP, "started_ns", job->started_ns);
		g_key_file_set_double(file, GROUP, "wall_s", job->wall_s);
		g_key_file_set_double(file, GROUP, "cpu_s", job->cpu_s);
		g_key_file_set_boolean(file, GROUP, "left_running", job->left_running);
		g_key_file_set_boolean(file, GROUP, "lost_directory", job->lost_directory);
	}
	return g_key_file_to_data(file, NULL, NULL);
}

bool job_write(const struct job *job, const char *raw_directory, bool replace, GError **error)
{
	g_autofree char *text = job_format(job),
			*path = g_build_filename(raw_directory, JOB_FILE, NULL);
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
	bool written = fd >= 0 && dprintf(fd, "%s", text) >= 0;
	written = fd >= 0 && !close(fd) && written;
	// Of ranks that start together, link lets exactly one win, on NFS too.
	written =
		written && (replace ? !rename(draft, path) : !link(draft, path) || errno == EEXIST);
	int cause = errno;
	unlink(draft);
	return written ||
	       fail_with(error, "cannot write in %s: %s", raw_directory, g_strerror(cause));
}

uint64_t process_start_ticks(int pid)
{
	enum {
		STATE = 0,
		THREADS = 17,
		START = 19
	}; // counted from the field after the name
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *line = NULL;
	if (!g_file_get_contents(path, &line, NULL, NULL) || !strrchr(line, ')'))
		return 0;
	g_auto(GStrv) fields = g_strsplit(g_strstrip(strrchr(line, ')') + 1), " ", -1);
	if (g_strv_length(fields) <= START ||
	    (!strcmp(fields[STATE], "Z") && !strcmp(fields[THREADS], "1")))
		return 0;
	return g_ascii_strtoull(fields[START], NULL, 10);
}
