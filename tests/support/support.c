#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;
static GSList *strings, *reports;

static const char *keep(char *string)
{
	strings = g_slist_prepend(strings, string);
	return string;
}

void support_init(int argc, char **argv)
{
	static const char *const settings[][2] = {
		{"SOURCE", SOURCE_DIR},
		{"BUILD", BUILD_DIR},
		{"PROGRAMS", SOURCE_DIR "/tests/programs"},
		{"DEBUGINFOD_URLS", ""},
		{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
		{"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
		{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
		{"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
		{"OMPI_MCA_pml", "ob1"},
		{"OMPI_MCA_btl", "self,vader"},
		{"OMPI_MCA_oob_tcp_if_include", "lo"},
		{"UCX_TLS", "self,sm"},
		{"HYDRA_IFACE", "lo"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		g_setenv(settings[i][0], settings[i][1], TRUE);
	g_unsetenv("COLUMNS");
	g_setenv("PATH", text("%s/bin:%s", BUILD_DIR, g_getenv("PATH")), TRUE);
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	setvbuf(stdout, NULL, _IOLBF, 0);
}

int scratch_enter(void **state G_GNUC_UNUSED)
{
	scratch = g_dir_make_tmp("sample-test-XXXXXX", NULL);
	if (!scratch)
		return -1;
	g_setenv("XDG_CACHE_HOME", text("%s/.cache", scratch), TRUE);
	return g_chdir(scratch);
}

static void release_report(void *report)
{
	json_decref(report);
}

int scratch_leave(void **state G_GNUC_UNUSED)
{
	int status =
		g_chdir("/") || shell("chmod -R u+rwX '%s'; rm -r '%s'", scratch, scratch).status;
	g_clear_pointer(&scratch, g_free);
	g_slist_free_full(g_steal_pointer(&strings), g_free);
	g_slist_free_full(g_steal_pointer(&reports), release_report);
	return status;
}

static struct outcome run(const char *command)
{
	const char *argv[] = {"timeout", "-k", "5", "240", "bash", "-c", command, NULL};
	char *out = NULL, *err = NULL;
	int status = 0;
	assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
				 &err, &status, NULL));
	return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
				keep(out), keep(err)};
}

const char *text(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *formatted = keep(g_strdup_vprintf(format, arguments));
	va_end(arguments);
	return formatted;
}

struct outcome shell(const char *format, ...)
{
	return run(FORMATTED(format));
}

struct outcome must(const char *format, ...)
{
	const char *command = FORMATTED(format);
	struct outcome outcome = run(command);
	if (outcome.status) {
		fprintf(stderr, "%s%s", outcome.out, outcome.err);
		fail_msg("status %d from: %s", outcome.status, command);
	}
	return outcome;
}

void skip_because(const char *reason)
{
	print_message("skipped: %s\n", reason);
	skip();
}

void skip_unless(const char *command, const char *reason)
{
	if (run(command).status)
		skip_because(reason);
}

void skip_unless_perf_events(void)
{
	struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
					.size = sizeof clock,
					.config = PERF_COUNT_SW_TASK_CLOCK,
					.exclude_kernel = true,
					.exclude_hv = true};
	int event = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
	if (event < 0)
		skip_because("perf events are refused here");
	close(event);
}

void write_file(const char *path, const char *contents)
{
	assert_true(g_file_set_contents(path, contents, -1, NULL));
}

int line_of(const char *program, const char *marker)
{
	const char *found =
		must("grep -n -m1 -F -e %s \"$PROGRAMS/%s\"", keep(g_shell_quote(marker)), program)
			.out;
	return (int)g_ascii_strtoll(found, NULL, 10);
}

double number_after(const char *output, const char *label)
{
	assert_contains(output, label);
	return g_ascii_strtod(strstr(output, label) + strlen(label), NULL);
}

json_t *parse_json(const char *json)
{
	json_error_t error;
	json_t *report = json_loads(json, 0, &error);
	if (!report)
		fail_msg("not JSON: line %d: %s", error.line, error.text);
	reports = g_slist_prepend(reports, report);
	return report;
}

json_t *command_json(const char *command)
{
	return parse_json(must("%s", command).out);
}

json_t *report_json(const char *arguments)
{
	return command_json(text("sample-report --json %s", arguments));
}

json_t *find_row(json_t *report, const char *table, const char *key, const char *value)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, table), i, row)
		if (!g_strcmp0(json_string_value(json_object_get(row, key)), value))
			return row;
	return NULL;
}

json_t *row_of(json_t *report, const char *table, const char *key, const char *value)
{
	json_t *row = find_row(report, table, key, value);
	if (!row)
		fail_msg("no row of %s has %s = %s", table, key, value);
	return row;
}

json_t *row_at_marker(json_t *report, const char *table, const char *program, const char *marker)
{
	int line = line_of(program, marker);
	const char *file = keep(g_path_get_basename(program));
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, table), i, row)
		if (json_integer_value(json_object_get(row, "line")) == line &&
		    g_str_has_suffix(string_of(row, "file"), file))
			return row;
	fail_msg("%s has no row at %s:%d", table, program, line);
	return NULL;
}

json_t *process_of_rank(json_t *report, int rank)
{
	size_t i;
	json_t *process;
	json_array_foreach (json_object_get(report, "processes"), i, process)
		if (json_is_true(json_object_get(process, "leads")) &&
		    number_of(process, "rank") == rank)
			return process;
	return NULL;
}

bool run_is_complete(json_t *report)
{
	return json_is_true(json_object_get(json_object_get(report, "run"), "complete"));
}

double number_of(json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);
	if (!json_is_number(value))
		fail_msg("%s is no number in %s", key, keep(json_dumps(object, 0)));
	return json_number_value(value);
}

const char *string_of(json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);
	if (!json_is_string(value))
		fail_msg("%s is no string in %s", key, keep(json_dumps(object, 0)));
	return json_string_value(value);
}

void check_between(double value, double low, double high, const char *what, const char *file,
		   int line)
{
	if (value >= low && value <= high)
		return;
	print_error("%s is %g, not between %g and %g\n", what, value, low, high);
	_fail(file, line);
}

void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line)
{
	if (whole && (strstr(whole, part) != NULL) == wanted)
		return;
	fprintf(stderr, "\"%s\" is %s:\n%s\n", part, wanted ? "missing from" : "unwanted in",
		whole ? whole : "(null)");
	_fail(file, line);
}
