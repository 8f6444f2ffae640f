// Programs that use files in ways that a wrapper of the C library could disturb.
#include "cases.h"

#include <fcntl.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>

static int scratch_file(const char *name)
{
	int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
	REQUIRE(fd >= 0 && !unlink(name));
	return fd;
}

// errno is set beforehand, as a call that succeeds must leave it alone.
#define SHOW(call)                                                                                 \
	do {                                                                                       \
		errno = EDOM;                                                                      \
		long result = (long)(call);                                                        \
		printf("%s: %ld, errno %d\n", #call, result, errno);                               \
	} while (0)

CASE(file_results)
{
	char bytes[100] = "SECRET-CONTENTS";
	const char *volatile unreadable = (const char *)8;
	struct stat status;
	int fd = scratch_file("data");
	SHOW(write(fd, bytes, 10));
	SHOW(pread(fd, bytes, sizeof bytes, 4));
	SHOW(read(fd, bytes, sizeof bytes));
	SHOW(write(fd, unreadable, 1));
	SHOW(lseek(fd, 1L << 40, SEEK_SET));
	SHOW(fsync(fd));
	SHOW(open(unreadable, O_RDONLY));
	SHOW(stat(unreadable, &status));
	SHOW(open("absent/file", O_RDONLY));
	SHOW(fopen("absent/file", "r"));
	SHOW(fopen(unreadable, "?"));
	SHOW(close(fd));
	SHOW(close(fd));
	SHOW(read(fd, bytes, 1));
	SHOW(read(-1, bytes, 1));
	SHOW(open("data", O_WRONLY | O_CREAT | O_EXCL, 0640) == fd);
	SHOW(!fstat(fd, &status) && !unlink("data") ? status.st_mode & 0700 : 0);
}

static void *read_for_ever(void *fd)
{
	char byte;
	for (;;)
		REQUIRE(pread(*(int *)fd, &byte, 1, 0) == 1);
}

CASE(cancelled_in_read)
{
	int fd = scratch_file("data");
	REQUIRE(write(fd, "x", 1) == 1);
	for (int i = 0; i < 300; i++) {
		pthread_t thread = start_thread(read_for_ever, &fd);
		usleep(i % 7 * 50);
		void *result;
		REQUIRE(!pthread_cancel(thread) && !pthread_join(thread, &result));
		REQUIRE(result == PTHREAD_CANCELED);
	}
	work(0.1);
}

// NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-unix.Vfork): shells do all this there
CASE(files_in_vfork)
{
	int parents = scratch_file("parents");
	for (int i = 0; i < 50; i++) {
		pid_t child = vfork();
		if (!child) {
			close(parents);
			int childs = open("childs", O_WRONLY | O_CREAT, 0600);
			_exit(childs != parents || write(childs, "x", 1) != 1 || unlink("childs"));
		}
		REQUIRE(!status_of(child) && write(parents, "12", 2) == 2);
	}
}
// NOLINTEND(clang-analyzer-*vfork,clang-analyzer-unix.Vfork)

static int log_fd;
static sigjmp_buf before_writing;
static volatile sig_atomic_t alarms;

static void log_alarm(int number __attribute__((unused)))
{
	int fd = open(".", O_RDONLY);
	REQUIRE(fd >= 0 && !close(fd) && write(log_fd, "x", 1) == 1);
	if (++alarms % 8 == 0)
		siglongjmp(before_writing, 1);
}

CASE(files_from_handlers)
{
	static int fd;
	fd = scratch_file("data");
	log_fd = scratch_file("log");
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = log_alarm, .sa_flags = SA_RESTART},
		  NULL);
	if (!sigsetjmp(before_writing, true))
		setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
	while (alarms < 400)
		REQUIRE(pwrite(fd, "12345678", 8, 0) == 8 && access("absent", F_OK));
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	REQUIRE(lseek(log_fd, 0, SEEK_END) == alarms);
	work(0.1);
}

static void *use_files(void *number)
{
	for (int i = 0; i < 400; i++) {
		char name[32], line[32];
		snprintf(name, sizeof name, "file-%ld-%d", (long)number, i);
		FILE *file = fopen(name, "w+");
		REQUIRE(file && fputs(name, file) >= 0 && !fseek(file, 0, SEEK_SET));
		REQUIRE(fgets(line, sizeof line, file) && !strcmp(line, name));
		REQUIRE(!fclose(file) && !remove(name));
	}
	return NULL;
}

CASE(file_storm)
{
	pthread_t threads[4];
	for (long i = 0; i < 4; i++)
		threads[i] = start_thread(use_files, (void *)i);
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();
		if (!child)
			_exit(close(open(".", O_RDONLY)));
		REQUIRE(!status_of(child));
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

CASE(many_files)
{
	for (long i = 0, count = strtol(argument, NULL, 10); i < count; i++) {
		char name[48];
		snprintf(name, sizeof name, "step-%ld.dat", i);
		int fd = scratch_file(name);
		REQUIRE(write(fd, "123", 3) == 3 && !close(fd));
	}
}

// These fail with EINTR after any handler, and here come straight from the kernel's work.
static void *sleep_briefly(void *unused)
{
	static char zeros[1 << 20];
	int pair[2], device = open("/dev/zero", O_RDONLY);
	struct timeval timeout = {0, 100};
	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	REQUIRE(!setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout));
	for (int i = 0; i < 4; i++) {
		REQUIRE(read(device, zeros, sizeof zeros) == sizeof zeros);
		REQUIRE(recv(pair[0], zeros, 1, 0) < 0 && errno == EAGAIN);
	}
	REQUIRE(!close(pair[0]) && !close(pair[1]) && !close(device));
	return unused;
}

// The threads' stacks go away while the profiler may be reading them.
CASE(sleeping_storm)
{
	pthread_attr_t uncached;
	pthread_attr_init(&uncached);
	pthread_attr_setstacksize(&uncached, 64 << 20);
	for (int round = 0; round < 10; round++) {
		pthread_t threads[4];
		for (int i = 0; i < 4; i++)
			REQUIRE(!pthread_create(&threads[i], &uncached, sleep_briefly, NULL));
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
	}
}
