#include "tests/pmu/machine.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PATIENCE_MS = 300 * 1000
};

static struct {
	GPid pid;
	int input, output;
	unsigned test; // names its folder
} guest;

bool machine_is_guest(void)
{
	return guest.pid;
}

// The next line of the console that starts with `word`; others are the kernel's, and are shown.
// NULL if the guest has died or hangs.
static char *await(const char *word)
{
	g_autoptr(GString) line = g_string_new("");
	struct pollfd console = {guest.output, POLLIN, 0};
	for (char byte; poll(&console, 1, PATIENCE_MS) > 0 && read(guest.output, &byte, 1) == 1;) {
		if (byte != '\n') {
			g_string_append_c(line, byte);
			continue;
		}
		if (g_str_has_prefix(line->str, word))
			return g_strdup(line->str);
		print_message("guest: %s\n", line->str);
		g_string_truncate(line, 0);
	}
	// A late answer would be taken for that of the next command.
	kill(guest.pid, SIGKILL);
	return NULL;
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int guest_boot(const char *initrd, const char *cpu, int shift)
{
	const char *argv[] = {SOURCE_DIR "/tests/pmu/boot.sh",
			      text(BUILD_DIR "/pmu/%s", initrd),
			      BUILD_DIR "/pmu/guest/kernel",
			      cpu,
			      text("%d", shift),
			      NULL};
	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
				      die_with_parent, NULL, &guest.pid, &guest.input,
				      &guest.output, NULL, NULL))
		return -1;
	g_autofree char *ready = await("ready");
	return ready ? 0 : -1;
}

int guest_stop(void **state G_GNUC_UNUSED)
{
	if (!guest.pid)
		return 0;
	kill(guest.pid, SIGKILL);
	waitpid(guest.pid, NULL, 0);
	close(guest.input);
	close(guest.output);
	guest.pid = 0;
	return 0;
}

static const char *decoded(const char *base64)
{
	gsize size;
	g_autofree char *bytes = (char *)g_base64_decode(base64, &size);
	return text("%.*s", (int)size, bytes);
}

static struct outcome guest_run(const char *user, const char *command)
{
	g_autofree char *request = g_base64_encode((const guchar *)command, strlen(command));
	dprintf(guest.input, "%s %s\n", user, request);
	g_autofree char *reply = await("reply ");
	g_auto(GStrv) fields = g_strsplit(reply ? reply : "", " ", 0);
	if (g_strv_length(fields) == 4)
		return (struct outcome){(int)g_ascii_strtoll(fields[1], NULL, 10),
					decoded(fields[2]), decoded(fields[3])};
	fail_msg("the guest did not answer: %s", command);
	return (struct outcome){-1, "", ""};
}

void guest_set_paranoia(int level)
{
	const char *command = text("echo %d >/proc/sys/kernel/perf_event_paranoid", level);
	assert_int_equal(guest_run("root", command).status, 0);
}

// Asks the kernel and not the product, whose failure to find them must not skip its tests.
static bool host_has_counters(void)
{
	struct perf_event_attr event = {.size = sizeof event,
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.sample_period = UINT32_MAX / 2,
					.exclude_kernel = 1,
					.exclude_hv = 1};
	uint64_t count = 0;
	int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	if (fd < 0)
		return false;
	bool counts = read(fd, &count, sizeof count) == sizeof count && count;
	close(fd);
	return counts;
}

static struct outcome run(const char *command)
{
	if (machine_is_guest())
		return guest_run("tester", text("mkdir -p %u && cd %u || exit; %s", guest.test,
						guest.test, command));
	if (!host_has_counters())
		skip_because("this machine gives this user no hardware counters");
	return shell("PATH=$BUILD/pmu-programs:$PATH; %s", command);
}

struct outcome machine_shell(const char *format, ...)
{
	return run(FORMATTED(format));
}

struct outcome machine_must(const char *format, ...)
{
	const char *command = FORMATTED(format);
	struct outcome outcome = run(command);
	if (outcome.status)
		fail_msg("status %d from: %s\n%s%s", outcome.status, command, outcome.out,
			 outcome.err);
	return outcome;
}

struct outcome machine_profile(const char *arguments)
{
	return machine_must("rm -rf profile; sample-run -q -o profile %s", arguments);
}

json_t *machine_report(const char *arguments)
{
	return parse_json(machine_must("sample-report --json profile %s", arguments).out);
}

int machine_enter(void **state)
{
	guest.test++;
	return scratch_enter(state);
}

const char *text_of(json_t *report, const char *key)
{
	g_autofree char *json = json_dumps(json_object_get(report, key), JSON_ENCODE_ANY);
	assert_non_null(json);
	return text("%s", json);
}

void check_within_pct(double value, double expected, double pct, const char *what, const char *file,
		      int line)
{
	print_message("%s: %.5g, %+.2f%% from %.5g\n", what, value, 100 * (value / expected - 1),
		      expected);
	check_between(value, expected * (1 - pct / 100), expected * (1 + pct / 100), what, file,
		      line);
}
