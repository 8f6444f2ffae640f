#include "sampler/safe/output/host_file.h"

#include "format/host_file.h"
#include "sampler/safe/output/raw_directory.h"
#include "sampler/safe/system/sys.h"
#include "sampler/safe/system/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

struct extent {
	uint64_t offset;
	struct extent_header header; // its capacity is 0 if there is no such extent
};

static struct {
	long fd, owner; // the thread in whose descriptors it is, or 0
	// A whole snapshot goes into the spare one, so that a kill meanwhile leaves the other.
	struct extent current, spare;
	bool missed_a_write;
} file;

void host_file_forget(void)
{
	memset(&file, 0, sizeof file);
}

bool host_file_is_open(void)
{
	return file.owner == sys(SYS_gettid);
}

// Only one kernel's appends are sure not to overlap, and containers may have one name on all hosts.
static long open_in_directory(int flags)
{
	static char path[PATH_MAX + 128];
	static struct utsname system;
	char boot[9];
	sys(SYS_uname, &system);
	sys_read_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
	path[0] = '\0';
	text_append(path, sizeof path, raw_directory());
	text_append(path, sizeof path, "/");
	text_append_file_name(path, sizeof path, system.nodename);
	text_append(path, sizeof path, "-");
	text_append(path, sizeof path, boot);
	text_append(path, sizeof path, HOST_FILE_SUFFIX);
	return sys(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
}

static void close_file(void)
{
	if (host_file_is_open())
		file.missed_a_write |= sys(SYS_close, file.fd) != 0;
	file.owner = 0;
}

void host_file_open(const struct status *status)
{
	close_file();
	// The job may be removing the directory just now, which a new file would prevent.
	bool may_wait = file.current.header.size && status->ending == RAW_RUNNING;
	file.fd = open_in_directory(may_wait ? 0 : O_CREAT);
	if (file.fd == -ENOENT && may_wait) {
		// Its generation goes on, as the file may only have moved.
		file.current.header.size = 0;
		return;
	}
	if (file.fd < 0) {
		raw_directory_find(status->next_write_ns, status->ending != RAW_RUNNING);
		file.fd = open_in_directory(O_CREAT);
	}
	file.owner = file.fd < 0 ? 0 : sys(SYS_gettid);
	if (file.owner && status->next_write_ns)
		raw_directory_hold();
}

static int write_header(const struct extent *extent)
{
	long written =
		sys(SYS_pwrite64, file.fd, &extent->header, sizeof extent->header, extent->offset);
	return written == sizeof extent->header ? 0 : written < 0 ? (int)-written : EIO;
}

// Forgets an extent that is gone, as when the file was cut or made anew.
static void check(struct extent *extent)
{
	struct extent_header found = {0};
	char last;
	if (extent->header.capacity &&
	    (sys(SYS_pread64, file.fd, &found, sizeof found, extent->offset) != sizeof found ||
	     memcmp(found.stem, extent->header.stem, sizeof found.stem) != 0 ||
	     sys(SYS_pread64, file.fd, &last, 1,
		 extent->offset + sizeof found + extent->header.capacity - 1) != 1))
		extent->header.capacity = extent->header.size = 0;
}

// One append claims the space. Only then is it given a header, so that an append which a kill or a
// full disk has cut short leaves nothing but zeros.
static int allocate(struct extent *extent, const char *stem, uint64_t capacity)
{
	enum {
		MOST_PIECES = 1024
	};
	static char zeros[256 << 10];
	static struct iovec pieces[MOST_PIECES];
	uint64_t length = roundup(capacity + sizeof extent->header, EXTENT_ALIGNMENT) +
			  EXTENT_ALIGNMENT,
		 count = howmany(length, sizeof zeros);
	if (count > MOST_PIECES)
		return EFBIG;
	for (uint64_t i = 0; i < count; i++)
		pieces[i] = (struct iovec){zeros, MIN(length - i * sizeof zeros, sizeof zeros)};
	sys(SYS_fcntl, file.fd, F_SETFL, O_APPEND);
	long written = sys(SYS_writev, file.fd, pieces, count);
	sys(SYS_fcntl, file.fd, F_SETFL, 0);
	if (written != (long)length)
		return written < 0 ? (int)-written : ENOSPC;
	uint64_t end = sys(SYS_lseek, file.fd, 0, SEEK_CUR);
	*extent = (struct extent){.offset = roundup(end - length, EXTENT_ALIGNMENT)};
	memcpy(extent->header.magic, EXTENT_MAGIC, sizeof extent->header.magic);
	extent->header.capacity = end - extent->offset - sizeof extent->header;
	text_append(extent->header.stem, sizeof extent->header.stem, stem);
	return write_header(extent);
}

static int write_into(struct extent *extent, struct raw_writer *writer, const struct status *status)
{
	struct extent_header *header = &extent->header;
	raw_writer_begin_within(writer, (int)file.fd, extent->offset + sizeof *header,
				header->capacity, header->size);
	snapshot_write(writer, !header->size, status);
	int error = raw_writer_end(writer);
	if (error)
		return error;
	header->size = writer->offset;
	return write_header(extent);
}

static int rewrite(struct raw_writer *writer, const char *stem, const struct status *status)
{
	struct extent *spare = &file.spare;
	check(spare);
	spare->header.size = 0;
	int error = spare->header.capacity ? write_header(spare) : 0;
	// The first try also tells the size. Each further one has room for as much again.
	for (int tries = 0; !error; tries++) {
		spare->header.generation = file.current.header.generation + 1;
		error = write_into(spare, writer, status);
		if (error != EFBIG || tries == 2)
			break;
		error = allocate(spare, stem, 2 * writer->wanted);
	}
	if (error)
		return error;
	struct extent written = *spare;
	*spare = file.current;
	file.current = written;
	return 0;
}

bool host_file_save(struct raw_writer *writer, const char *stem, const struct status *status)
{
	struct extent *current = &file.current;
	check(current);
	bool appended = current->header.size && !file.missed_a_write &&
			!write_into(current, writer, status);
	uint32_t error = appended ? 0 : rewrite(writer, stem, status);
	file.missed_a_write = error;
	if (error && current->header.size)
		sys(SYS_pwrite64, file.fd, &error, sizeof error,
		    current->offset + sizeof current->header +
			    offsetof(struct raw_header, write_error));
	// Only the helper thread has descriptors that are not the program's.
	if (!status->next_write_ns || !current->header.size)
		close_file();
	return current->header.size;
}
