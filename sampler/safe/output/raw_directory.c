#include "sampler/safe/output/raw_directory.h"

#include "format/layout.h"
#include "format/settings.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
	// Time for a job that has removed a directory to make it again, which must not fail.
	PATIENCE_NS = 150 * NS_PER_MS
};

static char held[64], renamed[64], spare_raw[64];
static const char *current = process.directory;
static uint64_t missing_since_ns;

void raw_directory_init(const char *spare)
{
	if (!spare[0])
		return;
	text_append(renamed, sizeof renamed, spare);
	text_append(renamed, sizeof renamed, SPARE_RENAMED);
	text_append(spare_raw, sizeof spare_raw, spare);
	text_append(spare_raw, sizeof spare_raw, SPARE_RAW);
}

void raw_directory_forget(void)
{
	missing_since_ns = 0;
	held[0] = '\0';
	current = process.directory;
}

const char *raw_directory(void)
{
	return current;
}

// Through /proc, a directory that was removed can still be reached.
static bool is_usable(const char *directory)
{
	struct stat found = {0};
	return !sys(SYS_newfstatat, AT_FDCWD, directory, &found, 0) && found.st_nlink &&
	       !sys(SYS_faccessat, AT_FDCWD, directory, W_OK);
}

// A host that shares no file system with the launcher keeps its ranks' files at the same path.
// Beside a merged profile, a directory that is gone was removed for good.
static void make_directory(void)
{
	static char part[PATH_MAX + 16];
	part[0] = '\0';
	text_append(part, sizeof part, process.directory);
	for (size_t end = strlen(part); end && part[end - 1] != '/';)
		part[--end] = '\0';
	text_append(part, sizeof part, DATABASE_FILE);
	if (!sys(SYS_faccessat, AT_FDCWD, part, F_OK))
		return;
	for (size_t end = 1; process.directory[end - 1]; end++) {
		if (process.directory[end] && process.directory[end] != '/')
			continue;
		memcpy(part, process.directory, end);
		part[end] = '\0';
		sys(SYS_mkdirat, AT_FDCWD, part, 0777);
	}
}

// A descriptor follows a rename also where there is no spare directory, as on the ranks' hosts. The
// helper thread's descriptors are not the program's.
void raw_directory_hold(void)
{
	if (process.rank < 0 || held[0])
		return;
	long fd = sys(SYS_openat, AT_FDCWD, current, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return;
	text_append(held, sizeof held, "/proc/self/task/");
	text_append_number(held, sizeof held, sys(SYS_gettid));
	text_append(held, sizeof held, "/fd/");
	text_append_number(held, sizeof held, fd);
}

void raw_directory_find(bool is_in_helper, bool is_last_write)
{
	const char *const choices[] = {current, process.directory, held, renamed, spare_raw};
	for (size_t i = 0; i < LENGTH(choices); i++)
		if (is_usable(choices[i])) {
			current = choices[i];
			missing_since_ns = 0;
			if (is_in_helper)
				raw_directory_hold();
			return;
		}
	current = process.directory;
	uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
	if (!missing_since_ns)
		missing_since_ns = now;
	if (process.rank >= 0 && (now - missing_since_ns >= PATIENCE_NS ||
				  (is_last_write && process.mpi_state != RAW_MPI_NONE)))
		make_directory();
}
