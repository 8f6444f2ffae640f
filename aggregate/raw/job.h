// raw/job: what sample-run knows about a run and its processes do not.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	FILE_TICK_NS =
		10000000 // a file's time is that of the kernel's last tick, at most this early
};

struct job {
	char *key;     // NULL if there was no file
	char *command; // as a shell would take it
	char *program;
	char *warning; // why there may be nothing to see, or NULL
	// The sample-run that waits for the command. In the per-rank form there is none.
	char *host;
	int pid;
	uint64_t start_ticks;
	// Once the command has ended.
	bool ended;
	int exit_status;
	int64_t started_ns; // since 1970: later than the time of any older file
	double wall_s, cpu_s;
	bool left_running;   // processes outlived the command, so more raw files may come
	bool lost_directory; // the profile's directory was removed meanwhile
};
typedef struct job Job;

// Leaves *job empty if the file is missing or unreadable: the raw files are enough for a profile.
void job_read(struct job *job, const char *raw_directory);
void job_parse(struct job *job, const char *text, size_t size);
void job_clear(struct job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

// Writes it all at once. Unless `replace`, an existing file stays, which is no failure.
bool job_write(const struct job *job, const char *raw_directory, bool replace, GError **error);

// When a process of this host started, in the ticks of /proc; 0 if it is gone.
uint64_t process_start_ticks(int pid);
