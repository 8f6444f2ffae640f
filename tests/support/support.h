// What every test program shares: a scratch directory, a shell, and checks that show their values.
// Everything returned lives until the test ends.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <jansson.h>

// A test that runs in a new, empty working directory, which is removed afterwards.
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

// Runs the tests whose names match the pattern in argv[1], or all of them.
#define RUN_TESTS(tests, argc, argv)                                                               \
	(support_init(argc, argv), cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL))
void support_init(int argc, char **argv);

struct outcome {
	int status; // 128 + N for signal N; 124 if it hung
	const char *out, *err;
};

// Runs a bash command with the built commands on PATH, $PROGRAMS naming tests/programs, $SOURCE
// and $BUILD the two trees, and Open MPI set to run anywhere on shared memory alone.
struct outcome shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
// The same, but fails the test unless the command succeeds.
struct outcome must(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Skips the test, saying why.
void skip_because(const char *reason);
// The same, unless the command succeeds.
void skip_unless(const char *command, const char *reason);
// The same if the kernel refuses this user a task clock. The product is not asked.
void skip_unless_perf_events(void);

const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);
// The same, for a function that ends in `format, ...`.
#define FORMATTED(format)                                                                          \
	({                                                                                         \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		g_autofree char *formatted = g_strdup_vprintf(format, arguments);                  \
		va_end(arguments);                                                                 \
		text("%s", formatted);                                                             \
	})
void write_file(const char *path, const char *contents);
// The number of the first line of a file in tests/programs that holds `marker`.
int line_of(const char *program, const char *marker);
// The number that follows `label` in a program's output.
double number_after(const char *output, const char *label);

json_t *parse_json(const char *json);
// What a command prints, or `sample-report --json ARGUMENTS`.
json_t *command_json(const char *command);
json_t *report_json(const char *arguments);
// The first row of a table whose `key` is the string `value`: find_row may return NULL.
json_t *find_row(json_t *report, const char *table, const char *key, const char *value);
json_t *row_of(json_t *report, const char *table, const char *key, const char *value);
// The row at the first line of a file in tests/programs that holds `marker`.
json_t *row_at_marker(json_t *report, const char *table, const char *program, const char *marker);
// The process that leads a rank, or NULL.
json_t *process_of_rank(json_t *report, int rank);
bool run_is_complete(json_t *report);
double number_of(json_t *object, const char *key);
const char *string_of(json_t *object, const char *key);

#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, margin)                                                       \
	assert_between(value, (expected) - (margin), (expected) + (margin))
#define assert_contains(whole, part) check_contains(whole, part, true, __FILE__, __LINE__)
#define assert_lacks(whole, part) check_contains(whole, part, false, __FILE__, __LINE__)
void check_between(double value, double low, double high, const char *what, const char *file,
		   int line);
void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line);
