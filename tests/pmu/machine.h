// Where the counters are: this machine, if it has any, or a QEMU guest. The product and the
// programs in tests/pmu/programs are on the PATH of both.
#pragma once

#include "tests/support/support.h"

// Group fixtures. Without one, commands run on this machine. An instruction takes 2^shift cycles.
// Of the two systems in build/pmu, "initrd-llvm" can disassemble and "initrd" boots sooner.
int guest_boot(const char *initrd, const char *cpu, int shift);
int guest_stop(void **state);

bool machine_is_guest(void);
// As root, which nothing else in the guest is.
void guest_set_paranoia(int level);

// Runs a POSIX shell command in a folder of the test's own. Skips the test if there are no
// counters.
struct outcome machine_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
// The same, but fails the test unless the command succeeds.
struct outcome machine_must(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Runs `sample-run -q -o profile ARGUMENTS`, which must succeed.
struct outcome machine_profile(const char *arguments);
// What `sample-report --json profile ARGUMENTS` prints there.
json_t *machine_report(const char *arguments);

#define MACHINE_TEST(test) cmocka_unit_test_setup_teardown(test, machine_enter, scratch_leave)
int machine_enter(void **state);

static inline json_t *run_in(json_t *report)
{
	return json_object_get(report, "run");
}

static inline json_t *function_of(json_t *report, const char *name)
{
	return row_of(report, "functions", "name", name);
}

// One member of the report, as JSON text.
const char *text_of(json_t *report, const char *key);

// Also prints the figure, which the documentation quotes.
#define assert_within_pct(value, expected, pct)                                                    \
	check_within_pct(value, expected, pct, #value, __FILE__, __LINE__)
void check_within_pct(double value, double expected, double pct, const char *what, const char *file,
		      int line);
