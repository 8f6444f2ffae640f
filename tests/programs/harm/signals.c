// Programs that wait, and that have their own ideas about signals.
#include "cases.h"

#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum {
	SAMPLERS_SIGNAL = SIGURG
};

static volatile sig_atomic_t received, last_value;

static sigset_t only(int number)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, number);
	return set;
}

CASE(waits)
{
	int epoll = epoll_create1(0);
	sigset_t none, never = only(SIGUSR1);
	sigemptyset(&none);
	const struct timespec moment = {.tv_nsec = 100000};
	for (int i = 0; i < 60; i++) {
		spin(0.001);
		REQUIRE(!poll(NULL, 0, i % 2));
		REQUIRE(!ppoll(NULL, 0, &moment, &none));
		REQUIRE(!select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 100}));
		spin(0);
		REQUIRE(!epoll_wait(epoll, &(struct epoll_event){0}, 1, i % 2));
		REQUIRE(!nanosleep(&moment, NULL));
		spin(0);
		REQUIRE(sigtimedwait(&never, NULL, &moment) < 0 && errno == EAGAIN);
		REQUIRE(!usleep(100));
	}
}

CASE(reset_signals)
{
	for (int number = 1; number <= SIGRTMAX; number++) {
		struct sigaction old;
		if (!sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &old))
			REQUIRE(old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
		signal(number, number % 2 ? SIG_DFL : SIG_IGN);
	}
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
	REQUIRE(sigset(SAMPLERS_SIGNAL, SIG_HOLD) == SIG_DFL);
	REQUIRE(signal(SAMPLERS_SIGNAL, SIG_IGN) == SIG_DFL);
	REQUIRE(sigset(SAMPLERS_SIGNAL, SIG_DFL) == SIG_HOLD);
	REQUIRE(sigset(SAMPLERS_SIGNAL, SIG_DFL) == SIG_DFL);
	work(0.1);
}

static void *wait_for_any(void *all)
{
	int number;
	spin(0.02);
	REQUIRE(!sigwait(all, &number));
	printf("sigwait got %d\n", number);
	return NULL;
}

CASE(block_signals)
{
	sigset_t all, seen;
	sigfillset(&all);
	REQUIRE(!sigprocmask(SIG_BLOCK, &all, NULL));
	pthread_t waiter = start_thread(wait_for_any, &all);
	work(0.1);
	REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &seen) && sigismember(&seen, SAMPLERS_SIGNAL));
	REQUIRE(!sigpending(&seen) && !sigismember(&seen, SAMPLERS_SIGNAL));
	struct signalfd_siginfo info;
	REQUIRE(read(signalfd(-1, &all, SFD_NONBLOCK), &info, sizeof info) < 0 && errno == EAGAIN);
	kill(getpid(), SIGTERM);
	pthread_join(waiter, NULL);
}

static void mask_behind_libc(int how)
{
	unsigned long all = ~0UL;
	REQUIRE(!syscall(SYS_rt_sigprocmask, how, &all, NULL, sizeof all));
}

static void *end_while_blocked(void *unused)
{
	mask_behind_libc(SIG_BLOCK);
	spin(0.02);
	return unused;
}

CASE(block_behind_libc)
{
	pthread_join(start_thread(end_while_blocked, NULL), NULL);
	mask_behind_libc(SIG_BLOCK);
	other_work(0.2);
	mask_behind_libc(SIG_UNBLOCK);
	work(0.1);
	mask_behind_libc(SIG_BLOCK);
	spin(0.02);
	for (int fd = 3; fd < 8192; fd++)
		close(fd);
	mask_behind_libc(SIG_UNBLOCK);
}

// Until the sampler's helper has put its handler back, there are no samples.
CASE(reset_behind_libc)
{
	unsigned long action[4] = {0};
	for (int number = 1; number <= SIGRTMAX; number++)
		syscall(SYS_rt_sigaction, number, action, NULL, sizeof *action);
	other_work(0.1);
	while (!access("profile/raw", F_OK) && !action[0] && !usleep(10000))
		syscall(SYS_rt_sigaction, SAMPLERS_SIGNAL, NULL, action, sizeof *action);
	work(0.1);
}

// Meant for a filter that makes the call fail as after a signal.
CASE(interrupted_poll)
{
	REQUIRE(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 0) < 0 && errno == EINTR);
}

// As when the user's other processes have filled the queue.
CASE(full_signal_queue)
{
	REQUIRE(!setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}));
	work(0.1);
}

static void receive(int number __attribute__((unused)), siginfo_t *info,
		    void *context __attribute__((unused)))
{
	last_value = info->si_code == SI_QUEUE ? info->si_value.sival_int : 0;
	received++;
}

static void *keep_sending(void *thread)
{
	while (!usleep(2000))
		pthread_kill((pthread_t)thread, SAMPLERS_SIGNAL);
	return NULL;
}

static void handle_samplers_signal(void)
{
	struct sigaction old;
	REQUIRE(!sigaction(SAMPLERS_SIGNAL,
			   &(struct sigaction){.sa_sigaction = receive, .sa_flags = SA_SIGINFO},
			   &old));
	REQUIRE(old.sa_handler == SIG_DFL);
}

CASE(own_signal)
{
	handle_samplers_signal();
	work(0.1);
	REQUIRE(received == 0);
	REQUIRE(!sigqueue(getpid(), SAMPLERS_SIGNAL, (union sigval){.sival_int = 42}));
	REQUIRE(received == 1 && last_value == 42);

	int ends[2];
	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends) && !fcntl(ends[0], F_SETOWN, getpid()));
	REQUIRE(!fcntl(ends[0], F_SETSIG, SAMPLERS_SIGNAL) && !fcntl(ends[0], F_SETFL, O_ASYNC));
	REQUIRE(write(ends[1], "", 1) == 1 && received == 2);

	start_thread(keep_sending, (void *)pthread_self());
	REQUIRE(sleep(30) > 0);
	other_work(0.1);
}

enum {
	PINGS = 20000
};

static void *ping(void *thread)
{
	for (int sent = 1; sent <= PINGS; sent++) {
		REQUIRE(!pthread_kill((pthread_t)thread, SAMPLERS_SIGNAL));
		for (double start = seconds(CLOCK_MONOTONIC); received < sent; sched_yield())
			REQUIRE(seconds(CLOCK_MONOTONIC) < start + 30);
		REQUIRE(received == sent);
		if (seconds(CLOCK_PROCESS_CPUTIME_ID) > 0.4)
			break;
	}
	last_value = -1;
	return NULL;
}

// Each must arrive exactly once, although the kernel merges it with a pending sample.
CASE(own_signal_between_threads)
{
	handle_samplers_signal();
	pthread_t thread = start_thread(ping, (void *)pthread_self());
	while (last_value >= 0)
		continue;
	pthread_join(thread, NULL);
}

CASE(own_signal_blocked)
{
	handle_samplers_signal();
	sigset_t set = only(SAMPLERS_SIGNAL), before, pending;
	REQUIRE(!sigprocmask(SIG_BLOCK, &set, &before));
	work(0.05);
	alarm(30);
	for (int i = 1; i <= 3; i++) {
		raise(SAMPLERS_SIGNAL);
		REQUIRE(received == i - 1 && !sigpending(&pending) &&
			sigismember(&pending, SAMPLERS_SIGNAL));
		sigsuspend(&before);
		REQUIRE(received == i);
	}
}

CASE(own_signal_unhandled)
{
	work(0.02);
	raise(SAMPLERS_SIGNAL);
}

CASE(floating_point_flags)
{
	REQUIRE(!fetestexcept(FE_ALL_EXCEPT));
	usleep(3000);
	pid_t child = fork();
	if (!child)
		_exit(fetestexcept(FE_ALL_EXCEPT));
	REQUIRE(!status_of(child) && !fetestexcept(FE_ALL_EXCEPT));
}
