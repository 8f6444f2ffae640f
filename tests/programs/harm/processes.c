// Programs that start, become or turn into others, and the ways in which they end.
#include "cases.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

CASE(children)
{
	enum {
		LARGE = 128 << 20
	};
	char *volatile large = malloc(LARGE);
	REQUIRE(large);
	memset(large, 1, LARGE);
	pid_t child = fork();
	if (!child) {
		other_work(0.1);
		exit(3);
	}
	printf("fork: %d\n", status_of(child));
	child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): the call under test
	if (!child) {
		execlp("sh", "sh", "-c", "exit 4", NULL);
		_exit(1);
	}
	printf("vfork: %d\n", status_of(child));
	REQUIRE(!posix_spawnp(&child, "false", NULL, NULL, (char *[]){"false", NULL}, environ));
	printf("spawn: %d\n", status_of(child));
	printf("system: %d\n", system("exit 5"));
	char line[16];
	FILE *pipe = popen("echo piped", "r");
	REQUIRE(pipe && fgets(line, sizeof line, pipe));
	printf("popen: %d %s", pclose(pipe), line);
	work(0.1);
	free(large);
}

CASE(exec_with_signal_pending)
{
	unsigned long all = ~0UL;
	REQUIRE(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all));
	spin(0.03);
	execle("/proc/self/exe", "cases", "unblock", NULL, *argument ? (char *[]){NULL} : environ);
}

CASE(unblock)
{
	sigset_t none;
	sigemptyset(&none);
	REQUIRE(!sigprocmask(SIG_SETMASK, &none, NULL));
	work(0.1);
}

CASE(failing_exec)
{
	for (int i = 0; i < 20; i++) {
		REQUIRE(execl("/nonexistent", "nothing", NULL) < 0 && errno == ENOENT);
		spin(0.001);
	}
	work(0.1);
}

// Sharing nothing more needs no privilege, but is refused to a process with a second thread.
CASE(unshare)
{
	REQUIRE(!unshare(CLONE_THREAD));
	pid_t child = fork();
	for (int i = 0; i < 50; i++) {
		spin(0);
		REQUIRE(!unshare(CLONE_THREAD));
	}
	if (!child)
		_exit(0);
	REQUIRE(!status_of(child));
	work(0.1);
}

static int print_unwinders(struct dl_phdr_info *info, size_t size __attribute__((unused)),
			   void *unused __attribute__((unused)))
{
	if (strstr(info->dlpi_name, "libunwind") || strstr(info->dlpi_name, "liblzma"))
		puts(info->dlpi_name);
	return 0;
}

CASE(list_unwinders)
{
	REQUIRE(!dlerror());
	dl_iterate_phdr(print_unwinders, NULL);
}

static __attribute__((noinline)) int overflow(volatile char *above)
{
	volatile char here[3000];
	here[0] = above[0];
	return here[0] ? 0 : overflow(here) + here[0];
}

static void die_again(int number)
{
	raise(number);
}

static __attribute__((noinline)) void end(const char *how)
{
	if (!strcmp(how, "abort"))
		abort();
	if (!strcmp(how, "_exit"))
		_exit(6);
	if (!strcmp(how, "bare_exit"))
		syscall(SYS_exit_group, 3);
	if (!strcmp(how, "overflow_handled")) // but the handler has no stack to run on
		sigaction(SIGSEGV, &(struct sigaction){.sa_handler = _exit, .sa_flags = SA_ONSTACK},
			  NULL);
	if (strstr(how, "overflow"))
		overflow((char[]){0});
	if (!strcmp(how, "fault"))
		*(volatile int *)strtol("8", NULL, 10) = 0;
	if (!strcmp(how, "handled")) {
		sigaction(SIGTERM,
			  &(struct sigaction){.sa_handler = die_again, .sa_flags = SA_RESETHAND},
			  NULL);
		raise(SIGTERM);
	}
	int number = (int)strtol(how, NULL, 10);
	signal(number, SIG_DFL); // a shell ignores SIGINT for what it starts in the background
	kill(getpid(), number);
}

CASE(end)
{
	work(0.12);
	end(argument);
	puts("survived");
}

static volatile bool is_debugged;

CASE(await_debugger)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	printf("%d\n", getpid());
	while (!is_debugged)
		REQUIRE(access("give_up", F_OK) && !usleep(10000));
	work(0.1);
}

CASE(killed)
{
	work(0.55);
	raise(SIGKILL);
}
