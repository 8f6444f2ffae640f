// Programs under debuggers and other tools, and in a runtime with its own use of signals.
#include "tests/sampler/harm_support.h"

#define GDB "gdb -nx -q -batch "

static void skip_unless_gdb_works(void)
{
	skip_unless(GDB "-ex run /bin/true | grep -q 'exited normally'", "gdb does not work here");
}

static void debugger_stops_only_at_the_programs_own_fault(void **state G_GNUC_UNUSED)
{
	skip_unless_gdb_works();
	const char *out =
		must("sample-run -q -o p " GDB "-ex run -ex bt --args $HARM/cases end fault").out;
	assert_contains(out, "received signal SIGSEGV");
	assert_contains(out, "in case_end");
}

static void debugger_attaches_later_and_goes_on(void **state G_GNUC_UNUSED)
{
	skip_unless_gdb_works();
	struct outcome debugged = must("sample-run -q -o p $HARM/cases await_debugger >pid &"
				       "until [ -s pid ]; do sleep 0.05; done;" GDB
				       "-p $(head -1 pid) -ex 'set var is_debugged = 1' -ex "
				       "continue; touch give_up; wait $!");
	assert_contains(debugged.out, "exited normally");
	assert_has_its_time(report_json("p"), debugged, "work");
}

static void valgrind_gets_one_plain_statement(void **state G_GNUC_UNUSED)
{
	skip_unless("valgrind -q --tool=none true", "Valgrind does not work here");
	struct outcome run =
		must("sample-run -o p sh -c 'valgrind -q --tool=none $HARM/cases work 0; exit'");
	assert_string_equal(run.out, "done\n");
	assert_contains(run.err, "under Valgrind has no profile");
	assert_lacks(run.err, "static");
	run = must("sample-run --count -o q valgrind -q --tool=none $HARM/cases work 0");
	assert_contains(run.err, "under Valgrind has no profile");
	assert_lacks(run.err, "Self");
}

static void go_program_is_preempted_and_exits(void **state G_GNUC_UNUSED)
{
	skip_unless("go version", "Go is not installed");
	must("GO111MODULE=off go build -o preempted $PROGRAMS/harm/preempted.go");
	WITH_EACH_SOURCE(trial, "./preempted", .rate_hz = 10000)
	{
		json_t *report = report_json("profile");
		assert_int_equal(number_of(row_of(report, "processes", "ending", "exit"), "code"),
				 0);
		assert_true(run_is_complete(report));
		assert_lacks(warnings_of(report), "SIGURG");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(debugger_stops_only_at_the_programs_own_fault),
		SCRATCH_TEST(debugger_attaches_later_and_goes_on),
		SCRATCH_TEST(valgrind_gets_one_plain_statement),
		SCRATCH_TEST(go_program_is_preempted_and_exits),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}
