#include "launch/relay.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PIPE_BYTES = 1 << 20,   // with less, a fast reader waits for the relay most of the time
	MOST_RECORDED_MB = 256, // /tmp may be small, or in memory
	// No event tells that a pipe has been read, unless the pipe was full.
	SHORTEST_PAUSE_NS = 20000,
	LONGEST_PAUSE_NS = 20000000
};

// In memory that is shared with the relaying process.
struct relay {
	int source, record;
	int reader; // the command's end of its pipe
	int stop;   // an event from sample-run
	pid_t pid;
	int mirrored; // bytes that were copied to the command's pipe and are still in the source
	size_t recorded;
	int record_error;
};

static char buffer[PIPE_BYTES];

static int bytes_in(int fd)
{
	int count = 0;
	return ioctl(fd, FIONREAD, &count) ? 0 : count;
}

// Takes from the source what the command has read. `pipe` is either end of the command's pipe.
static bool consume(struct relay *relay, int pipe)
{
	int done = relay->mirrored - bytes_in(pipe), there = bytes_in(relay->source);
	relay->mirrored -= done;
	return done > 0 && there > 0 && read(relay->source, buffer, MIN(done, there)) > 0;
}

static ssize_t peek(int source, const int *scratch)
{
	ssize_t size = tee(source, scratch[1], sizeof buffer, SPLICE_F_NONBLOCK);
	if (size < 0 && errno == EINVAL)
		return recv(source, buffer, sizeof buffer, MSG_PEEK | MSG_DONTWAIT);
	return size > 0 ? read(scratch[0], buffer, size) : size;
}

static void record(struct relay *relay, const char *bytes, size_t size)
{
	relay->recorded += size;
	if (relay->record_error || relay->recorded > MOST_RECORDED_MB * 1000000UL)
		return;
	errno = ENOSPC; // the cause of a short write
	if (write(relay->record, bytes, size) != (ssize_t)size)
		relay->record_error = errno;
}

static bool mirror(struct relay *relay, int writer, const int *scratch)
{
	if (bytes_in(relay->source) <= relay->mirrored)
		return false;
	ssize_t fresh = peek(relay->source, scratch) - relay->mirrored;
	ssize_t sent = fresh > 0 ? write(writer, buffer + relay->mirrored, fresh) : 0;
	if (sent <= 0)
		return false;
	record(relay, buffer + relay->mirrored, sent);
	relay->mirrored += (int)sent;
	return true;
}

// Goes on if sample-run is killed, as the command does.
static void serve(struct relay *relay, int writer, const int *scratch)
{
	for (long pause_ns = SHORTEST_PAUSE_NS;;) {
		struct pollfd source = {relay->source, POLLIN | POLLRDHUP, 0};
		poll(&source, 1, 0);
		bool has_moved = consume(relay, writer);
		has_moved |= mirror(relay, writer, scratch);
		if (source.revents & ~POLLIN && bytes_in(relay->source) <= relay->mirrored)
			return;
		pause_ns = has_moved ? SHORTEST_PAUSE_NS : MIN(2 * pause_ns, LONGEST_PAUSE_NS);
		struct pollfd events[] = {{relay->stop, POLLIN, 0}, {writer, 0, 0}, source};
		if (relay->mirrored)
			ppoll(events, 2, &(struct timespec){0, pause_ns}, NULL);
		else
			poll(events, 3, -1);
		if (events[0].revents || events[1].revents)
			return;
	}
}

// A signal for the whole job must not cut the input of a command that handles the signal.
static pid_t fork_without_signals(void)
{
	sigset_t all, mask;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	pid_t pid = fork();
	if (pid)
		sigprocmask(SIG_SETMASK, &mask, NULL);
	return pid;
}

struct relay *relay_create(int source, int *pipe)
{
	struct relay *relay = mmap(NULL, sizeof *relay, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (relay == MAP_FAILED)
		return NULL;
	char name[] = "/tmp/sample-run-XXXXXX";
	int file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600), ends[2] = {-1, -1};
	bool is_open = file >= 0 && !unlink(name) && !pipe2(ends, O_CLOEXEC);
	*relay = (struct relay){source, file, ends[0],
				.stop = is_open ? eventfd(0, EFD_CLOEXEC) : -1};
	int scratch[2] = {-1, -1};
	pid_t pid = relay->stop < 0 || pipe2(scratch, O_CLOEXEC) ? -1 : fork_without_signals();
	if (!pid) {
		close(ends[0]);
		fcntl(ends[1], F_SETFL, O_NONBLOCK);
		const int pipes[] = {source, scratch[1], ends[1]};
		for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++)
			fcntl(pipes[i], F_SETPIPE_SZ, PIPE_BYTES);
		serve(relay, ends[1], scratch);
		_exit(0);
	}
	int cause = errno;
	close(ends[1]);
	close(scratch[0]);
	close(scratch[1]);
	relay->pid = pid;
	*pipe = relay->reader;
	if (pid < 0)
		g_clear_pointer(&relay, relay_destroy);
	errno = cause;
	return relay;
}

void relay_destroy(struct relay *relay)
{
	if (relay->pid > 0 && !kill(relay->pid, SIGKILL))
		waitpid(relay->pid, NULL, 0);
	close(relay->record);
	close(relay->reader);
	close(relay->stop);
	munmap(relay, sizeof *relay);
}

bool relay_stop(struct relay *relay, GError **error)
{
	eventfd_write(relay->stop, 1);
	waitpid(relay->pid, NULL, 0);
	relay->pid = 0;
	consume(relay, relay->reader);
	if (relay->record_error)
		return fail_with(error, "its input could not be kept in /tmp: %s",
				 g_strerror(relay->record_error));
	return relay->recorded <= MOST_RECORDED_MB * 1000000UL ||
	       fail_with(error, "it read over %d MB from a pipe, which is too much to keep",
			 MOST_RECORDED_MB);
}

int relay_replay(struct relay *relay)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return -1;
	pid_t pid = fork_without_signals();
	if (!pid) {
		close(ends[0]);
		for (off_t offset = 0; sendfile(ends[1], relay->record, &offset, PIPE_BYTES) > 0;)
			continue;
		_exit(0);
	}
	close(ends[1]);
	close(relay->reader);
	relay->reader = ends[0];
	relay->pid = pid;
	return pid < 0 ? -1 : relay->reader;
}
