#include "sampler/safe/output/perf_map.h"

#include "sampler/safe/stacks/frames.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
	MOST_BYTES = 32 << 20
};

// An earlier process with the same ID may have left one, and anybody can write to /tmp.
static bool is_this_process(long fd)
{
	struct stat file = {0};
	sys(SYS_fstat, fd, &file);
	return S_ISREG(file.st_mode) && file.st_uid == sys(SYS_geteuid) &&
	       (uint64_t)file.st_mtim.tv_sec + 1 >= process.start_since_1970_ns / NS_PER_S;
}

void perf_map_write(struct raw_writer *writer, bool whole)
{
	static char lines[RAW_MAX_STRING];
	static long written;
	if (whole)
		written = 0;
	if (!LOAD(frames_generated.count))
		return;
	char path[32] = "/tmp/perf-";
	text_append_number(path, sizeof path, process.pid);
	text_append(path, sizeof path, ".map");
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	for (long size; is_this_process(fd) && written < MOST_BYTES &&
			(size = sys(SYS_pread64, fd, lines, sizeof lines - 1, written)) > 0;
	     written += size) {
		bool is_full = size == sizeof lines - 1;
		while (size && lines[size - 1] != '\n')
			size--;
		lines[size] = '\0';
		if (size)
			raw_put(writer, RAW_PERF_MAP, RAW_STRING(lines));
		else if (is_full) // a line too long to keep
			size = sizeof lines - 1;
		else
			break;
	}
	sys(SYS_close, fd);
}
