// Stacks under the hardware source, and programs that it must not harm. This guest takes two cycles
// for an instruction, signs return addresses, and has a CPU that libpfm4 does not know.
#include "tests/pmu/machine.h"

#include <string.h>

static void ipc_follows_the_speed_of_the_cpu(void **state G_GNUC_UNUSED)
{
	struct outcome run = machine_profile("known 600");
	json_t *report = machine_report("");
	json_t *heavy = function_of(report, "heavy"), *light = function_of(report, "light");
	assert_within_pct(number_of(heavy, "ipc"), 0.5, 5);
	assert_within_pct(number_of(light, "ipc"), 0.5, 5);
	assert_within_pct(number_of(heavy, "instructions"), 450e6, 5);
	assert_within_pct(number_of(heavy, "cycles"), 900e6, 5);
	assert_within_pct(number_of(heavy, "self_s"), number_after(run.out, "heavy took "), 5);
	json_t *line = row_of(report, "lines", "function", "execute");
	assert_within_pct(number_of(line, "ipc"), 0.5, 5);
}

static double seconds_through(json_t *report, const char *caller, const char *callee)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "callers"), i, row)
		if (!g_strcmp0(json_string_value(json_object_get(row, "caller")), caller) &&
		    !strcmp(string_of(row, "callee"), callee))
			return number_of(row, "time_s");
	return 0;
}

static double total_seconds(json_t *report, const char *function)
{
	return number_of(function_of(report, function), "total_s");
}

// Each of these calls was seen, and together they hold all the time of the one function in common.
static void assert_only_calls(json_t *report, const char *function, const char *const calls[][2])
{
	double through_all = 0;
	for (; (*calls)[0]; calls++) {
		double seconds = seconds_through(report, (*calls)[0], (*calls)[1]);
		if (seconds <= 0)
			fail_msg("%s never called %s", (*calls)[0], (*calls)[1]);
		through_all += seconds;
	}
	assert_within_pct(through_all, total_seconds(report, function), 1);
}

// A stack can be complete and still skip a frame, so the callers are checked too.
static void assert_stacks_are_right(const char *program)
{
	static const char *const from_main[][2] = {
		{"main", "in_leaf"}, {"main", "in_prologues"}, {"main", "in_variable_frames"},
		{"main", "in_plt"},  {"main", "in_libc"},      {"main", "in_vdso"},
		{"main", "raising"}, {"main", "pthread_join"}, {0}};
	static const char *const to_leaf[][2] = {{"in_leaf", "leaf"},
						 {"variable_frame", "leaf"},
						 {"in_thread", "leaf"},
						 {"in_handler", "leaf"},
						 {0}};
	machine_profile(text("-r 2000 %s", program));
	json_t *report = machine_report("");
	assert_string_equal(string_of(run_in(report), "source"), "hardware");
	assert_within_pct(number_of(run_in(report), "complete_stacks_pct"), 100, 1);
	assert_only_calls(report, "main", from_main);
	assert_only_calls(report, "leaf", to_leaf);
	assert_within_pct(total_seconds(report, "raising"), total_seconds(report, "in_handler"), 5);
	assert_true(total_seconds(report, "[vdso]") > 0);
	if (machine_is_guest()) // a real CPU may never be interrupted in so short a stub
		assert_true(seconds_through(report, "in_plt", "strlen@plt") > 0);
}

static void stacks_are_complete(void **state G_GNUC_UNUSED)
{
	assert_stacks_are_right("stacks");
}

static void stacks_through_lazy_binding_are_complete(void **state G_GNUC_UNUSED)
{
	machine_profile("-r 2000 env LD_BIND_NOT=1 stacks");
	json_t *report = machine_report("");
	assert_within_pct(number_of(run_in(report), "complete_stacks_pct"), 100, 1);
	// Nearly all of its time is now the dynamic linker's.
	assert_between(number_of(function_of(report, "in_plt"), "self_s"), 0,
		       total_seconds(report, "in_plt") / 10);
	assert_within_pct(seconds_through(report, "main", "in_plt"),
			  total_seconds(report, "in_plt"), 1);
}

// Enough samples to fall on each instruction of the binder, and not one may lose its callers.
static void every_instruction_of_lazy_binding_has_its_stack(void **state G_GNUC_UNUSED)
{
	machine_profile("-r 10000 env LD_BIND_NOT=1 stacks 24");
	json_t *report = machine_report("");
	assert_between(number_of(run_in(report), "samples"), 8000, 20000);
	assert_within_pct(seconds_through(report, "main", "in_plt"),
			  total_seconds(report, "in_plt"), 0.001);
}

static void stacks_with_signed_return_addresses_are_complete(void **state G_GNUC_UNUSED)
{
	machine_must("grep -qw paca /proc/cpuinfo");
	assert_stacks_are_right("stacks-signed");
}

static void loops_show_without_llvm_and_its_lack_is_told(void **state G_GNUC_UNUSED)
{
	machine_profile("known 40");
	json_t *report = machine_report("");
	assert_int_equal(number_of(row_of(report, "loops", "function", "heavy"), "depth"), 1);
	assert_contains(text_of(report, "warnings"), "libLLVM 13 or later was not found");
}

// The output and the status are as without the profiler, and the function keeps its time.
static void assert_unharmed(const char *name, const char *function)
{
	struct outcome alone = machine_must("cases %s", name);
	struct outcome profiled = machine_profile(text("-r 2000 --source hardware cases %s", name));
	assert_string_equal(profiled.out, alone.out);
	json_t *report = machine_report("");
	assert_string_equal(string_of(run_in(report), "source"), "hardware");
	assert_true(run_is_complete(report));
	if (!function)
		return;
	double seconds = number_after(text("\n%s", profiled.err), text("\n%s took ", function));
	assert_within_pct(number_of(function_of(report, function), "self_s"), seconds, 25);
}

#define HARM_TEST(test, name, function)                                                            \
	static void test(void **state G_GNUC_UNUSED)                                               \
	{                                                                                          \
		assert_unharmed(name, function);                                                   \
	}
HARM_TEST(waits_are_not_interrupted, "waits", NULL)
HARM_TEST(children_are_sampled, "children", "other_work")
HARM_TEST(exec_with_a_sample_pending, "exec_with_signal_pending", "work")
HARM_TEST(sampling_goes_on_after_a_failed_exec, "failing_exec", "work")
HARM_TEST(program_replaces_every_descriptor, "replace_descriptors", "work")
HARM_TEST(time_behind_a_hidden_mask_goes_to_no_function, "block_behind_libc", "work")
HARM_TEST(handlers_run_on_their_own_stacks, "handler_stacks", NULL)
HARM_TEST(handlers_leave, "handlers_that_leave", NULL)
HARM_TEST(threads_come_and_go, "short_threads", NULL)

static int boot(void **state G_GNUC_UNUSED)
{
	// QEMU's own signing is many times faster than Arm's.
	return guest_boot("initrd", "max,pauth-impdef=on,sve=off", 1);
}

#define TESTS_FOR_ANY_MACHINE                                                                      \
	MACHINE_TEST(stacks_are_complete), MACHINE_TEST(stacks_through_lazy_binding_are_complete), \
		MACHINE_TEST(waits_are_not_interrupted), MACHINE_TEST(children_are_sampled),       \
		MACHINE_TEST(exec_with_a_sample_pending),                                          \
		MACHINE_TEST(sampling_goes_on_after_a_failed_exec),                                \
		MACHINE_TEST(program_replaces_every_descriptor),                                   \
		MACHINE_TEST(handlers_run_on_their_own_stacks), MACHINE_TEST(handlers_leave),      \
		MACHINE_TEST(threads_come_and_go),                                                 \
		MACHINE_TEST(time_behind_a_hidden_mask_goes_to_no_function)

int main(int argc, char **argv)
{
	const struct CMUnitTest here[] = {TESTS_FOR_ANY_MACHINE};
	const struct CMUnitTest in_guest[] = {
		TESTS_FOR_ANY_MACHINE,
		MACHINE_TEST(every_instruction_of_lazy_binding_has_its_stack),
		MACHINE_TEST(stacks_with_signed_return_addresses_are_complete),
		MACHINE_TEST(ipc_follows_the_speed_of_the_cpu),
		MACHINE_TEST(loops_show_without_llvm_and_its_lack_is_told),
	};
	int failed = RUN_TESTS(here, argc, argv);
	return failed + cmocka_run_group_tests(in_guest, boot, guest_stop);
}
