#include "sampler/safe/io/files.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	// The merge holds the names of all ranks.
	NAMES_OF_JOB = 1 << 16,
	FEWEST_NAMES = 64,
	MOST_NAMES = 1000,
	PATIENCE_MS = 100
};

uint16_t files_by_descriptor[KNOWN_DESCRIPTORS];

static struct pool names;
static struct map numbers;
static struct strings strings;
static uint32_t highest_descriptor;
static uint32_t lock;
static char path[PATH_MAX]; // belongs to the lock's holder

void files_after_fork(void)
{
	lock = 0;
}

void files_forget(unsigned first_fd, unsigned last_fd)
{
	for (unsigned fd = first_fd; fd <= MIN(last_fd, LOAD(highest_descriptor)); fd++)
		STORE(files_by_descriptor[fd], NO_FILE);
}

static const char **name_at(uint32_t number)
{
	return pool_at(&names, number - 1, sizeof(const char *));
}

static uint32_t find_or_add(uint32_t limit)
{
	uint64_t key = text_key(0, path);
	uint32_t number = (uintptr_t)map_get(&numbers, key);
	if (number || names.count >= limit)
		return number;
	const char **name = pool_prepare(&names, sizeof *name);
	if (!name || !(*name = strings_keep(&strings, path)))
		return NO_FILE;
	number = pool_publish(&names) + 1;
	map_put(&numbers, key, (void *)(uintptr_t)number);
	return number;
}

static void fold_numbers(void)
{
	char *to = path;
	for (const char *from = path; *from; from++)
		if (*from < '0' || *from > '9')
			*to++ = *from;
		else if (to == path || to[-1] != '*')
			*to++ = '*';
	*to = '\0';
}

// Each step of folding has its own share of the numbers. Search paths try many names that do not
// exist, and those must not use up a share.
static uint32_t number_of_path(bool exists)
{
	uint32_t share = process_share(NAMES_OF_JOB, FEWEST_NAMES, MOST_NAMES);
	uint32_t spared = exists ? 0 : share / 2, number = find_or_add(share - spared);
	if (number)
		return number;
	fold_numbers();
	if ((number = find_or_add(2 * share - spared)))
		return number;
	char *slash = strrchr(path, '/');
	if (slash && slash[1])
		memcpy(slash + 1, "*", 2);
	if ((number = find_or_add(3 * share - spared)))
		return number;
	memcpy(path, "*", 2);
	return find_or_add(RAW_MAX_FILES);
}

static void read_descriptor_path(int fd)
{
	char link[48] = "/proc/thread-self/fd/";
	text_append_number(link, sizeof link, fd);
	long length = sys(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
	static const char deleted[] = " (deleted)";
	long name_length = length - (long)strlen(deleted);
	if (name_length > 0 && !memcmp(path + name_length, deleted, strlen(deleted)))
		length = name_length;
	path[MAX(length, 0)] = '\0';
}

// The type alone needs no request to a file server.
static bool is_file(int fd)
{
	struct statx status = {0};
	struct stat old_status = {0};
	if (sys(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status))
		sys(SYS_fstat, fd, &old_status);
	mode_t mode = status.stx_mode | old_status.st_mode;
	return S_ISREG(mode) || S_ISDIR(mode) || S_ISBLK(mode);
}

static uint32_t remember(int fd, uint32_t number)
{
	if ((unsigned)fd < KNOWN_DESCRIPTORS) {
		STORE(highest_descriptor, MAX(highest_descriptor, (unsigned)fd));
		STORE(files_by_descriptor[fd], number);
	}
	return number;
}

// A vfork child has descriptors of its own, which must stay out of its parent's table.
uint32_t files_look_up(int fd)
{
	if (sys(SYS_fcntl, fd, F_GETFD) < 0 || !process_is_recording() ||
	    !sys_lock(&lock, PATIENCE_MS))
		return NO_FILE;
	path[0] = '\0';
	if (is_file(fd))
		read_descriptor_path(fd);
	else if (fd == STDOUT_FILENO || fd == STDERR_FILENO)
		text_append(path, sizeof path,
			    fd == STDOUT_FILENO ? "[standard output]" : "[standard error]");
	uint32_t number = remember(fd, path[0] ? number_of_path(true) : NOT_A_FILE);
	sys_unlock(&lock);
	return number;
}

static void make_path(int directory, const char *name)
{
	path[0] = '\0';
	while (name[0] == '.' && name[1] == '/')
		name += 2;
	if (name[0] != '/' && directory != AT_FDCWD)
		read_descriptor_path(directory);
	else if (name[0] != '/' && sys(SYS_getcwd, path, sizeof path) < 0)
		path[0] = '\0';
	if (path[0] && path[1] && name[0])
		text_append(path, sizeof path, "/");
	text_append(path, sizeof path, name);
}

uint32_t files_number(int directory, const char *name, bool exists)
{
	if (!sys_lock(&lock, PATIENCE_MS))
		return NO_FILE;
	make_path(directory, name);
	uint32_t number = number_of_path(exists);
	sys_unlock(&lock);
	return number;
}

uint32_t files_opened(int directory, const char *name, int fd)
{
	bool is_of_file = is_file(fd);
	if (!sys_lock(&lock, PATIENCE_MS))
		return NO_FILE;
	make_path(directory, name);
	uint32_t number = number_of_path(true);
	remember(fd, is_of_file ? number : NO_FILE);
	sys_unlock(&lock);
	return number;
}

void files_write(struct raw_writer *writer, bool whole)
{
	static uint32_t written;
	if (whole)
		written = 0;
	for (uint32_t count = LOAD(names.count); written < count; written++)
		raw_put(writer, RAW_FILE, RAW_NUMBER(written + 1),
			RAW_STRING(*name_at(written + 1)));
}
