// Programs that need all of their descriptors or memory, or that take the profile's file away.
#include "cases.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

CASE(replace_descriptors)
{
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max < 1200 ? limit.rlim_max : 1200;
	REQUIRE(!setrlimit(RLIMIT_NOFILE, &limit));
	int count = (int)limit.rlim_cur - 150;
	spin(0.01);
	for (int fd = 3; fd < 8192; fd++)
		close(fd);
	REQUIRE(open("file", O_RDWR | O_CREAT | O_TRUNC, 0600) == 3);
	REQUIRE(pwrite(3, "the program's own data, which nobody else may read", 48, 0) == 48);
	for (int fd = 4; fd < count; fd++)
		REQUIRE(dup2(3, fd) == fd);
	other_work(0.2);
	work(0.1);
	struct stat file;
	for (int fd = 3; fd < count; fd++)
		REQUIRE(!fstat(fd, &file) && file.st_size == 48 && lseek(fd, 0, SEEK_CUR) == 0);
}

static pthread_barrier_t barrier;

static void *work_and_stay(void *unused)
{
	spin(0.001);
	pthread_barrier_wait(&barrier);
	return unused;
}

// Opens files while its threads start, until none is left.
CASE(use_all_descriptors)
{
	enum {
		THREADS = 100
	};
	pthread_t threads[THREADS];
	int opened = 0;
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		threads[i] = start_thread(work_and_stay, NULL);
		opened += open("/dev/null", O_RDONLY) >= 0;
	}
	work(0.1);
	while (open("/dev/null", O_RDONLY) >= 0)
		opened++;
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	printf("opened %d of %ld\n", opened, (long)limit.rlim_cur);
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *do_nothing(void *unused)
{
	return unused;
}

// Meant for a limit of 256 MiB, of which it needs three quarters after many threads have run.
CASE(use_most_memory)
{
	enum {
		THREADS = 100
	};
	pthread_t threads[THREADS];
	pthread_attr_t small;
	pthread_attr_init(&small);
	REQUIRE(!pthread_attr_setstacksize(&small, 128 << 10));
	for (int i = 0; i < 300; i++)
		REQUIRE(!pthread_create(threads, &small, do_nothing, NULL) &&
			!pthread_join(threads[0], NULL));
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		REQUIRE(!pthread_create(&threads[i], &small, work_and_stay, NULL));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	REQUIRE(mmap(NULL, 192 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

// Waits for the first write, if it is profiled into `profile`, and then does what the argument
// says.
CASE(disturb_file)
{
	glob_t files = {0};
	while (!access("profile/raw", F_OK) && glob("profile/raw/*.raw", 0, NULL, &files))
		usleep(1000);
	work(0.1);
	for (size_t i = 0; i < files.gl_pathc; i++)
		if (!strcmp(argument, "remove"))
			REQUIRE(!unlink(files.gl_pathv[i]));
		else if (!strcmp(argument, "truncate"))
			REQUIRE(!truncate(files.gl_pathv[i], 30));
		else
			REQUIRE(!chmod(files.gl_pathv[i], 0400) && !chmod("profile/raw", 0500));
	other_work(0.1);
}
