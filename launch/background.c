#include "launch/background.h"

#include <string.h>
#include <unistd.h>

enum {
	PATIENCE_US = 500000,
	PAUSE_US = 10000
};

// Every process that can write a raw file has the job's key in its environment. During an exec the
// environment reads as empty, as it does for a kernel thread, which has no program.
static bool may_belong(int pid, const struct job *job)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/environ", pid),
			*program = g_strdup_printf("/proc/%d/exe", pid), *environment = NULL;
	size_t size;
	if (pid == job->pid || process_start_ticks(pid) < MAX(job->start_ticks, 1) ||
	    !g_file_get_contents(path, &environment, &size, NULL))
		return false;
	return size ? memmem(environment, size, job->key, strlen(job->key)) != NULL
		    : !access(program, F_OK);
}

static bool finds_any(const struct job *job)
{
	g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
	gint64 pid;
	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (g_ascii_string_to_signed(name, 10, 1, INT_MAX, &pid, NULL) &&
		    may_belong((int)pid, job))
			return true;
	return false;
}

bool background_remains(const struct job *job)
{
	int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
	// Twice, as a process may fork and exit during the first search.
	for (int empty_searches = 0; empty_searches < 2;) {
		if (!finds_any(job)) {
			empty_searches++;
			continue;
		}
		if (g_get_monotonic_time() > deadline)
			return true;
		g_usleep(PAUSE_US);
		empty_searches = 0;
	}
	return false;
}
