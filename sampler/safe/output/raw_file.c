#include "sampler/safe/output/raw_file.h"

#include "format/layout.h"
#include "sampler/safe/output/binary_copies.h"
#include "sampler/safe/output/host_file.h"
#include "sampler/safe/output/raw_directory.h"
#include "sampler/safe/output/trace_file.h"
#include "sampler/safe/output/turns.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
	SMALL_FILE = 256 << 10
};

static struct raw_writer writer;
static char path[PATH_MAX + 128], draft_path[sizeof path], stem[128];
static uint64_t size;       // 0 if the next write must start afresh
static uint64_t whole_size; // of the last whole snapshot
static bool uses_host_file;

void raw_file_forget(void)
{
	stem[0] = '\0';
	size = 0;
	host_file_forget();
	raw_directory_forget();
	trace_file_forget();
}

// The start time tells apart the programs that one process runs in turn.
static void choose_stem(void)
{
	static struct utsname system;
	sys(SYS_uname, &system);
	text_append_file_name(stem, sizeof stem, system.nodename);
	text_append(stem, sizeof stem, "-");
	text_append_number(stem, sizeof stem, process.pid);
	text_append(stem, sizeof stem, "-");
	text_append_number(stem, sizeof stem, process.start_since_1970_ns);
}

static void choose_path(const struct status *status)
{
	// Only the helper thread promises a next write.
	raw_directory_find(status->next_write_ns, status->ending != RAW_RUNNING);
	path[0] = '\0';
	text_append(path, sizeof path, raw_directory());
	text_append(path, sizeof path, "/");
	text_append(path, sizeof path, stem);
	memcpy(draft_path, path, sizeof path);
	text_append(path, sizeof path, RAW_SUFFIX);
	text_append(draft_path, sizeof draft_path, ".draft");
}

static int write_to(long fd, uint64_t offset, const struct status *status)
{
	raw_writer_begin(&writer, (int)fd, offset);
	snapshot_write(&writer, offset == 0, status);
	int error = raw_writer_end(&writer);
	if (error) // leave the file ending in a whole write
		sys(SYS_ftruncate, fd, offset);
	long closed = sys(SYS_close, fd); // NFS may report a full disk only here
	return error ? error : (int)-closed;
}

static bool has_size(uint64_t expected)
{
	struct stat file = {0};
	return !sys(SYS_newfstatat, AT_FDCWD, path, &file, 0) && (uint64_t)file.st_size == expected;
}

// With O_APPEND, a file that is cut during the write comes out short, and not with a hole.
static int append(const struct status *status)
{
	long fd = sys(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
	int error = fd < 0 ? (int)-fd : write_to(fd, size, status);
	return error || has_size(writer.offset) ? error : ESTALE;
}

// The old file stays until the new one is whole.
static int rewrite(const struct status *status)
{
	long fd = sys(SYS_openat, AT_FDCWD, draft_path,
		      O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (fd < 0)
		return (int)-fd;
	int error = write_to(fd, 0, status);
	if (!error)
		error = (int)-sys(SYS_renameat, AT_FDCWD, draft_path, AT_FDCWD, path);
	if (error)
		sys(SYS_unlinkat, AT_FDCWD, draft_path, 0);
	whole_size = writer.offset;
	return error;
}

// Leaves the cause in the header or, if there is no room even for that, an empty file.
static void note_error(uint32_t error)
{
	long fd =
		sys(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (fd < 0)
		return;
	raw_writer_begin(&writer, (int)fd, 0);
	if (!writer.error)
		sys(SYS_pwrite64, fd, &error, sizeof error,
		    offsetof(struct raw_header, write_error));
	sys(SYS_close, fd);
}

// The tables hold running totals, so a file that was removed, cut or refused a write is mended by
// writing it afresh. That also keeps its size in step with the tables and not with the run's
// length.
static void save(const struct status *status)
{
	bool appended = size && !append(status);
	size = appended ? writer.offset : 0;
	if (appended && (size < SMALL_FILE || size < 2 * whole_size))
		return;
	int error = rewrite(status);
	size = error ? 0 : writer.offset;
	if (error && !appended)
		note_error(error);
}

static void save_in_own_file(const struct status *status)
{
	if (!size || !has_size(size)) {
		// The job may be removing the directory just now, which a new file would prevent.
		bool may_wait = size && status->ending == RAW_RUNNING &&
				sys(SYS_faccessat, AT_FDCWD, path, F_OK);
		size = 0;
		if (may_wait)
			return;
		choose_path(status);
	}
	trace_file_save(&writer, stem);
	save(status);
	if (!size && sys(SYS_faccessat, AT_FDCWD, raw_directory(), W_OK)) {
		choose_path(status);
		save(status);
	}
	if (size)
		binary_copies_make();
}

static void save_in_host_file(const struct status *status)
{
	// All ranks end at once. They look whether the file is still there only if they are few.
	bool is_ending = status->ending != RAW_RUNNING;
	if (status->is_turn ||
	    (is_ending && (!host_file_is_open() || turns_round_ns() <= NS_PER_S)))
		host_file_open(status);
	if (!host_file_is_open())
		return;
	if (status->is_turn || is_ending)
		trace_file_save(&writer, stem);
	uses_host_file = host_file_save(&writer, stem, status);
	if (uses_host_file)
		binary_copies_make();
}

void raw_file_save(const struct status *status)
{
	if (!stem[0]) {
		choose_stem();
		// The others' bytes would count against `ulimit -f`.
		uses_host_file = turns_round_ns() && sys_limit(RLIMIT_FSIZE) == RLIM_INFINITY;
	}
	if (uses_host_file)
		save_in_host_file(status);
	if (!uses_host_file && (status->is_turn || status->ending != RAW_RUNNING))
		save_in_own_file(status);
}
