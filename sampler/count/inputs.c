#include "sampler/count/inputs.h"

#include "format/layout.h"
#include "format/raw.h"
#include "sampler/count/system_calls.h"
#include "sampler/safe/system/sys.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif

struct input {
	uint64_t mtime_ns;
	char path[RAW_MAX_STRING];
};

struct candidate {
	struct input *newest;
	int directory;
	const char *name; // "" for the descriptor itself
	uint64_t mtime_ns;
};

static uint64_t run_start_ns; // by the file system's clock
// Programs also examine the files that they are about to replace.
static struct input newest_read, newest_examined;

// 0 for what is no regular file.
static uint64_t mtime_of(int directory, const char *name)
{
	struct stat file = {0};
	if (sys(SYS_newfstatat, directory, name, &file, AT_EMPTY_PATH) || !S_ISREG(file.st_mode))
		return 0;
	return (uint64_t)file.st_mtim.tv_sec * NS_PER_S + file.st_mtim.tv_nsec;
}

void inputs_init(const char *directory)
{
	static const uint16_t numbers[] = {SYS_open,       SYS_openat,     SYS_access,
					   SYS_faccessat,  SYS_faccessat2, SYS_stat,
					   SYS_newfstatat, SYS_statx};
	static char job[PATH_MAX];
	text_append(job, sizeof job, directory);
	text_append(job, sizeof job, "/" JOB_FILE);
	run_start_ns = mtime_of(AT_FDCWD, job);
	for (size_t i = 0; i < LENGTH(numbers); i++)
		system_calls_watched[numbers[i]] = 1;
}

static void *keep(uint64_t argument)
{
	const struct candidate *candidate = (const void *)argument;
	static char path[RAW_MAX_STRING];
	char link[48] = "/proc/thread-self/fd/";
	long fd = candidate->name[0] ? sys(SYS_openat, candidate->directory, candidate->name,
					   O_PATH | O_CLOEXEC)
				     : candidate->directory;
	text_append_number(link, sizeof link, fd);
	long length = sys(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
	if (candidate->name[0])
		sys(SYS_close, fd);
	// The kernel's own files have the time at which they were first looked at.
	if (length <= 0 || !memcmp(path, "/proc/", 6) || !memcmp(path, "/sys/", 5) ||
	    candidate->mtime_ns <= candidate->newest->mtime_ns)
		return NULL;
	path[length] = '\0';
	memcpy(candidate->newest->path, path, length + 1);
	STORE(candidate->newest->mtime_ns, candidate->mtime_ns);
	return NULL;
}

static bool is_newer(const struct candidate *candidate)
{
	return candidate->mtime_ns > LOAD(candidate->newest->mtime_ns) &&
	       candidate->mtime_ns < run_start_ns;
}

static void consider(struct input *newest, int directory, const char *name)
{
	struct candidate candidate = {newest, directory, name, mtime_of(directory, name)};
	if (name && is_newer(&candidate))
		gate_locked_blocked(keep, (uint64_t)&candidate);
}

static void note_open(int directory, const char *name, uint64_t flags)
{
	if (flags & O_TRUNC || (flags & O_ACCMODE) == O_WRONLY)
		return;
	// Fortran opens its output for reading too, so only a read tells. Watching those costs
	// time.
	if ((flags & O_ACCMODE) == O_RDONLY)
		consider(&newest_read, directory, name);
	else if (is_newer(&(struct candidate){&newest_read, .mtime_ns = mtime_of(directory, name)}))
		system_calls_watched[SYS_read] = system_calls_watched[SYS_pread64] = 1;
}

void inputs_note(const struct gate_frame *frame)
{
	int first = (int)frame->rdi;
	const char *first_name = (const char *)frame->rdi, *second_name = (const char *)frame->rsi;
	char letter = 0;
	switch (frame->rax) {
	case SYS_open:
		note_open(AT_FDCWD, first_name, frame->rsi);
		break;
	case SYS_openat:
		note_open(first, second_name, frame->rdx);
		break;
	case SYS_read:
	case SYS_pread64:
		consider(&newest_read, first, "");
		break;
	case SYS_access:
		consider(&newest_read, AT_FDCWD, first_name);
		break;
	case SYS_faccessat:
	case SYS_faccessat2:
		consider(&newest_read, first, second_name);
		break;
	case SYS_stat:
		consider(&newest_examined, AT_FDCWD, first_name);
		break;
	case SYS_newfstatat:
	case SYS_statx:
		if (sys_copy(&letter, frame->rsi, 1) && letter) // or else it is an fstat
			consider(&newest_examined, first, second_name);
		break;
	default:
		break;
	}
}

const char *inputs_newest(uint64_t *mtime_ns)
{
	const struct input *newest = &newest_read;
	if (newest_examined.mtime_ns > newest_read.mtime_ns &&
	    mtime_of(AT_FDCWD, newest_examined.path) == newest_examined.mtime_ns)
		newest = &newest_examined;
	*mtime_ns = newest->mtime_ns;
	return newest->path;
}
