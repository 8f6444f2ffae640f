#include "sampler/safe/output/binary_copies.h"

#include "format/layout.h"
#include "sampler/safe/output/raw_directory.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/stacks/modules.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

enum {
	// A process that ends before its first few samples has next to no time to be named.
	LEAST_AGE_NS = 10 * NS_PER_MS,
	// At 1 GB/s, copying takes the helper thread 30 ms and then under 2% of the run.
	FIRST_BYTES = 32 << 20,
	BYTES_PER_S = 16 << 20,
	MOST_BYTES = 256 << 20,
	// Spread over the job, so that each program of one that has several is likely among them.
	MOST_COPYING_RANKS = 100,
	// The disk is the job's: a copy takes at most this part of what is free.
	FREE_SPACE_SHARE = 20,
};

static uint64_t merges_mounts, copied_bytes;
static char path[PATH_MAX + 128], draft_path[sizeof path];

void binary_copies_init(uint64_t mounts)
{
	merges_mounts = mounts;
}

// The kernel numbers its first namespaces before all others.
static bool has_own_mounts(void)
{
	const uint64_t last_initial = 0xf0000001;
	struct stat mounts = {0};
	sys(SYS_newfstatat, AT_FDCWD, "/proc/thread-self/ns/mnt", &mounts, 0);
	return mounts.st_ino > last_initial && mounts.st_ino != merges_mounts;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_installed(const char *file)
{
	bool is_systems = starts_with(file, "/usr/") || starts_with(file, "/lib/") ||
			  starts_with(file, "/lib64/");
	return file[0] != '/' || starts_with(strrchr(file, '/'), "/libsample-") ||
	       (is_systems && !has_own_mounts());
}

static void choose_path(const struct module *module)
{
	path[0] = '\0';
	text_append(path, sizeof path, raw_directory());
	text_append(path, sizeof path, "/" BINARY_COPY_PREFIX);
	if (module->build_id[0]) {
		text_append(path, sizeof path, module->build_id);
	} else {
		text_append_number(path, sizeof path, module->size);
		text_append(path, sizeof path, "-");
		text_append_number(path, sizeof path, module->mtime_ns);
	}
	memcpy(draft_path, path, sizeof path);
	text_append(draft_path, sizeof draft_path, ".draft");
}

static bool has_room(uint64_t size)
{
	struct statfs disk = {0};
	sys(SYS_statfs, raw_directory(), &disk);
	return size < sys_limit(RLIMIT_FSIZE) &&
	       size <= disk.f_bavail * disk.f_bsize / FREE_SPACE_SHARE;
}

static void copy_from(long source)
{
	struct stat file = {0};
	sys(SYS_fstat, source, &file);
	if (!S_ISREG(file.st_mode) || (file.st_uid != sys(SYS_geteuid) && !has_own_mounts()) ||
	    !has_room(file.st_size))
		return;
	long copy = sys(SYS_openat, AT_FDCWD, draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			0600);
	if (copy < 0)
		return;
	copied_bytes += file.st_size;
	long sent = sys(SYS_sendfile, copy, source, NULL, file.st_size);
	// Sources are compared with this time, and so is a binary without a build ID.
	const struct timespec times[] = {file.st_atim, file.st_mtim};
	sys(SYS_utimensat, copy, NULL, times, 0);
	if (sys(SYS_close, copy) || sent != file.st_size ||
	    sys(SYS_renameat, AT_FDCWD, draft_path, AT_FDCWD, path))
		sys(SYS_unlinkat, AT_FDCWD, draft_path, 0);
}

// The merge checks that a copy is the build that ran.
static void make_copy(const struct module *module)
{
	choose_path(module);
	if (!sys(SYS_faccessat, AT_FDCWD, path, F_OK))
		return;
	struct stat file = {0};
	bool is_in_place =
		!sys(SYS_newfstatat, AT_FDCWD, module->path, &file, 0) &&
		(uint64_t)file.st_mtim.tv_sec * NS_PER_S + file.st_mtim.tv_nsec == module->mtime_ns;
	if (!is_in_place && module->index)
		return;
	long source =
		sys(SYS_openat, AT_FDCWD, is_in_place ? module->path : "/proc/thread-self/exe",
		    O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (source < 0)
		return;
	copy_from(source);
	sys(SYS_close, source);
}

static void copy_table(bool *is_done, uint32_t count, struct module *(*module_at)(uint32_t index))
{
	uint64_t age_ns = sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns;
	uint64_t allowed = FIRST_BYTES + age_ns / NS_PER_MS * (BYTES_PER_S / 1000);
	for (uint32_t i = 0; age_ns >= LEAST_AGE_NS && i < count; i++) {
		struct module *module = module_at(i);
		uint64_t total = copied_bytes + module->size;
		if (is_done[i] || total > allowed || total > MOST_BYTES)
			continue;
		is_done[i] = true;
		if (!is_installed(module->path))
			make_copy(module);
	}
}

void binary_copies_make(void)
{
	static bool is_done[RAW_MAX_MODULES], is_counted_done[RAW_MAX_MODULES];
	if (process.rank > 0 && process.rank % (1 + process.size / MOST_COPYING_RANKS))
		return;
	copy_table(is_done, modules_count(), modules_at);
	if (counting)
		copy_table(is_counted_done, counting->modules_count(), counting->modules_at);
}
