// --count and --count-into: when the command runs twice, what each run gets, and what is left.
#include "tests/mpi-shim/mpi_support.h"
#include "tests/sampler/count_support.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

// Tells each run in `runs`, and does $FIRST or $SECOND.
#define APP                                                                                        \
	"bash -c 'echo run >> runs; if [ $(wc -l < runs) = 1 ]; then eval \"$FIRST\"; else eval "  \
	"\"$SECOND\"; fi'"
#define AWAIT_READY "until [ -e ready ]; do sleep 0.02; done;"
#define LINGER "touch ready; until [ -e go ]; do sleep 0.02; done"

static void assert_runs(int count)
{
	assert_int_equal(number_after(must("cat runs | wc -l").out, ""), count);
}

static const char *unwrapped(const char *message)
{
	write_file("message", message);
	return must("tr -s ' \\n' ' ' < message").out;
}

static void assert_plain_profile(const char *profile)
{
	json_t *report = report_json(profile);
	assert_string_not_equal(counts_of(report), "counted");
	assert_true(run_is_complete(report));
}

static void the_command_runs_twice_and_says_so_first(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	assert_contains(must("sample-run --help").out, "run COMMAND twice");
	assert_contains(must("sample-run --check").out, "--count   works");
	struct outcome run = must("FIRST='echo one; echo eins >&2' SECOND='echo two; echo zwei "
				  ">&2' sample-run --count -o p " APP);
	assert_runs(2);
	assert_true(g_str_has_prefix(run.err, "sample-run: the command runs twice"));
	assert_contains(
		run.err,
		"eins\nsample-run: second run, for the counts; its output goes to p/counted.log\n");
	assert_string_equal(run.out, "one\n");
	assert_string_equal(must("cat p/counted.log; ls p").out,
			    "two\nzwei\ncounted.log\nprofile.db\nprofile.html\n");
	write_file("err", run.err);
	assert_string_equal(must("grep -c ^More: err").out, "1\n");
	assert_string_equal(counts_of(report_json("p")), "counted");
}

static void only_the_second_run_loads_the_counting_code(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	assert_lacks(must("SAMPLE_RUN_COUNT=1 sample-run --count -o p cat /proc/self/maps").out,
		     "libsample-count");
	must("grep libsample-count p/counted.log");
}

static void both_runs_inherit_the_same_signals_and_descriptors(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	// No pipeline, whose own descriptors the shell may still hold.
	write_file("show", "trap; ls /proc/$$/fd >list; awk '$1 < 10' list\n");
	for (const char **setup = (const char *[]){":", "trap '' PIPE CHLD", "exec <&-", NULL};
	     *setup; setup++) {
		const char *first =
			must("rm -rf p; %s; exec sample-run --count -o p bash show", *setup).out;
		assert_string_equal(must("cat p/counted.log").out, first);
	}
}

static void a_file_reaches_both_runs(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	write_file("input", "a\nb\nc\n");
	assert_string_equal(
		must("{ read; FIRST='read; echo $REPLY' SECOND=cat sample-run --count -o p " APP
		     "; cat; } < input")
			.out,
		"b\nc\n");
	assert_string_equal(must("cat p/counted.log").out, "b\nc\n");

	assert_contains(
		unwrapped(
			must("sample-run --count -o q sh -c 'read x; echo >> input' < input").err),
		"the file that it read has changed");
}

static void assert_both_runs_print(const char *command, const char *each, const char *afterwards)
{
	assert_string_equal(must("rm -rf p; count='sample-run -q --count -o p'; %s", command).out,
			    text("%s%s", each, afterwards));
	assert_string_equal(must("cat p/counted.log").out, each);
}

static void a_pipe_reaches_both_runs_and_keeps_what_they_do_not_read(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	assert_both_runs_print("seq 3 | { $count sh -c 'read x; echo \"<$x>\"'; cat; }", "<1>\n",
			       "2\n3\n");
	assert_both_runs_print("seq 3 | { $count echo none; cat; }", "none\n", "1\n2\n3\n");
	assert_both_runs_print(": | $count wc -c", "0\n", "");
	assert_both_runs_print("{ echo 1; sleep 0.1; seq 500000; } | $count cksum",
			       must("{ echo 1; seq 500000; } | cksum").out, "");
	assert_both_runs_print("$count cat <(echo other)", "other\n", "");
	assert_both_runs_print("mkfifo silent; $count echo open <> silent", "open\n", "");
	write_file("socket.py", "import _socket, os, sys\n"
				"ours, theirs = _socket.socketpair()\n"
				"ours.send(b'sent\\n'); ours.close(); os.dup2(theirs.fileno(), 0)\n"
				"os.execvp(sys.argv[1], sys.argv[1:])\n");
	assert_both_runs_print("python3 socket.py $count cat", "sent\n", "");
	assert_contains(must("sample-run --count -o q echo silent").err, "silent is a named pipe");
}

static void rank_0_gets_the_same_input_in_both_runs(void **state)
{
	skip_unless_counting_works();
	use_mpi(state);
	assert_both_runs_print("seq 3 | $count $MPIRUN -np 1 cat", "1\n2\n3\n", "");
}

static void there_is_no_second_run_once_the_terminal_was_read(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	skip_unless("script -qec true /dev/null", "no terminal can be made here");
	assert_contains(
		must("script -qec 'sample-run --count -o p readlink /proc/self/fd/0' /dev/null")
			.out,
		"/dev/pts/");
	assert_string_equal(must("cat p/counted.log").out, "/dev/null\n");
	write_file("job", "read word; echo $word >> runs\n");
	const char *said = must("echo typed | script -qec 'sample-run --count -o q sh job' "
				"/dev/null | tr -s ' \\r\\n' ' '")
				   .out;
	assert_contains(said, "the terminal was read");
	assert_string_equal(must("cat runs").out, "typed\n");
}

static void a_failed_or_interrupted_first_run_is_the_last(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	struct outcome run = shell("FIRST='exit 3' sample-run --count -o p " APP);
	assert_int_equal(run.status, 3);
	assert_contains(run.err, "no second run, and so no counts, as the first failed");
	assert_runs(1);

	run = must("rm runs; FIRST='trap \"exit 0\" TERM; " LINGER "' sample-run --count -o q " APP
		   " & " AWAIT_READY "kill $!; wait $!");
	assert_contains(run.err, "as the first was interrupted");
	assert_runs(1);
}

static void a_failed_second_run_leaves_the_plain_profile(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	struct outcome run = shell("SECOND='kill -KILL $$' sample-run --count -o p " APP);
	assert_int_equal(run.status, 137);
	assert_contains(unwrapped(run.err), "output files may be cut short");
	assert_contains(unwrapped(run.err), "counted run");
	assert_contains(run.err, "More: ");
	assert_plain_profile("p");

	run = must("printf '#!/bin/sh\\nrm $0\\n' > once; chmod +x once; sample-run --count -o q "
		   "./once");
	assert_contains(run.err, "no counts: cannot run ./once");
	assert_contains(run.err, "More: ");
	assert_plain_profile("q");
}

static void a_signal_in_the_second_run_leaves_the_plain_profile(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	// bash passes over a SIGINT that comes just as a child of its own has ended.
	static const char *const ways[][2] = {{LINGER, "-TERM $!"},
					      {"trap \"exit 0\" TERM; " LINGER, "-TERM $!"},
					      {": > ready; exec sleep 200", "-INT -- -$!"}};
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		struct outcome run = shell(
			"rm -rf p runs ready; set -m; SECOND='%s' sample-run --count -o p " APP
			" & " AWAIT_READY "kill %s; wait $!",
			ways[i][0], ways[i][1]);
		assert_int_equal(run.status, 128 + (strstr(ways[i][1], "INT") ? SIGINT : SIGTERM));
		assert_contains(unwrapped(run.err), "output files may be cut short");
		assert_contains(run.err, "More: ");
		assert_plain_profile("p");
	}
}

static void assert_refused(const char *arguments, const char *message)
{
	struct outcome run = shell("%s echo started", arguments);
	assert_int_equal(run.status, 125);
	assert_string_equal(run.out, "");
	assert_contains(unwrapped(run.err), message);
}

static void count_into_keeps_the_commands_streams_and_status(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("sample-run -o p sh -c 'cat; exit 4' < /dev/null || [ $? = 4 ]");
	struct outcome run =
		shell("echo in | sample-run --count-into p/profile.db sh -c 'cat; exit 4'");
	assert_int_equal(run.status, 4);
	assert_string_equal(run.out, "in\n");
	assert_contains(run.err, "More: ");
}

static void count_into_starts_nothing_without_a_finished_profile(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("mkdir empty damaged; echo text > damaged/profile.db; sample-run -o p true");
	assert_refused("sample-run --count-into absent",
		       "absent is not the directory of a profile");
	assert_refused("sample-run --count-into empty", "empty is not the directory of a profile");
	assert_refused("sample-run --count-into damaged", "damaged/profile.db");
	assert_refused("sample-run --count-into ''", "needs the name of a profile");
	assert_refused("sample-run --count-into p --count", "takes no --count, -o or -e");
	assert_refused("sample-run --count-into p -o q", "takes no --count, -o or -e");
	assert_refused("sample-run --count-into p -e page-faults", "takes no --count, -o or -e");
	assert_refused("sample-run -q -o live sh -c '" LINGER "' & " AWAIT_READY
		       "trap 'touch go; wait' EXIT; sample-run --count-into live",
		       "still being recorded");
	assert_string_equal(must("ls empty damaged live p | xargs").out,
			    "damaged: profile.db empty: live: profile.db profile.html p: "
			    "profile.db profile.html\n");
}

static void counted_runs_are_never_mixed(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("cc -O1 -no-pie -fno-pie -mcmodel=medium \"$PROGRAMS/count/large.c\" -o app && "
	     "sample-run -o p ./app");
	assert_refused("sample-run -q --count-into p sh -c '" LINGER "' & " AWAIT_READY
		       "trap 'touch go; wait' EXIT; sample-run --count-into p",
		       "holds another counted run");
	// One run is killed before its merge, and the next two leave their files.
	shell("sample-run --count-into p sh -c './app; kill -KILL $PPID'");
	for (int i = 0; i < 2; i++) {
		struct outcome run =
			must("test -d p/counted && sample-run --keep-raw --count-into p ./app");
		assert_instructions(report_json("p"), "add_up",
				    number_after(run.err, "expect add_up "));
	}
}

static void without_the_library_there_is_one_plain_run(void **state G_GNUC_UNUSED)
{
	must("cp -r \"$BUILD\"/{bin,lib} . && rm -f lib/sample-run/libsample-count.so");
	assert_contains(must("bin/sample-run --count -o p " APP).err, "sample-run: no counts: ");
	assert_runs(1);
	assert_plain_profile("p");
	assert_refused("bin/sample-run --count-into p", "no counts: ");
	assert_contains(must("bin/sample-run --check").out, "--count   unavailable");
}

static void refused_executable_memory_leaves_the_plain_profile(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("cc \"$PROGRAMS/harm/refuse.c\" -o refuse");
	skip_unless("./refuse executable_memory 1 true", "seccomp filters are refused here");
	const char *refuse = text("./refuse executable_memory %d", EACCES);
	assert_contains(unwrapped(must("%s sample-run --count -o p " APP, refuse).err),
			"executable memory, which is refused here (Permission denied)");
	assert_runs(1);
	assert_plain_profile("p");

	// As when only the ranks' nodes refuse it.
	must("cc \"$SOURCE/tests/bench/fibonacci.c\" -o app");
	struct outcome run = must("sample-run --count -o q %s ./app 36", refuse);
	assert_string_equal(must("cat q/counted.log").out, run.out);
	assert_contains(unwrapped(run.err), "executable memory");
	assert_true(json_is_null(json_object_get(
		row_of(report_json("q"), "functions", "name", "fibonacci"), "ipc")));
}

static void a_script_may_be_busiest_in_another_process(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	write_file("job", "i=0; while [ -e again ] && [ $i -lt 300000 ]; do i=$((i + 1)); done\n"
			  ": > again; ./serial; :\n");
	must("cc -O2 \"$PROGRAMS/hosts/serial.c\" -o serial");
	assert_lacks(unwrapped(must("sample-run --count -o p sh job").err), "it ran ");
	json_t *report = report_json("p");
	assert_string_equal(string_of(json_object_get(report, "run"), "program"), "serial");
	assert_string_equal(counts_of(report), "counted");
}

static void assert_resumed(const char *arguments, const char *warning, bool has_rate)
{
	assert_contains(
		unwrapped(must("rm -rf p restart; sample-run -q -r 1000 --count -o p ./app %s",
			       arguments)
				  .err),
		warning);
	json_t *report = report_json("p");
	assert_false(counts_are_exact(report));
	assert_int_equal(json_is_number(json_object_get(
				 row_of(report, "functions", "name", "solve"), "gflops")),
			 has_rate);
}

static void a_second_run_that_resumes_is_not_exact(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("cc -O1 -g \"$PROGRAMS/count/resumes.c\" -o app");
	assert_resumed("read 100", "/restart, which was written during the plain run", true);
	assert_resumed("update 30", "/restart, which", false);
	assert_resumed("stat 30", "/restart, which", false);
	assert_resumed("hidden 5", "it computed for", false);
	must("rm restart; sample-run -q --count-into p ./app hidden 5 && rmdir earlier && "
	     "sample-run -q --count-into p ./app hidden 5");
	assert_true(counts_are_exact(report_json("p")));

	must("sample-run -q --count -o logged sh -c 'echo step; sleep 0.02; test -f log' > log");
	assert_lacks(unwrapped(must("sample-report logged").out), "written during");
}

static void time_in_a_program_that_cannot_be_sampled_is_not_covered(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	skip_unless("cc -O2 -static \"$PROGRAMS/profile/shares.c\" -o app",
		    "there is no static C library");
	must("sample-run --count -o p sh -c 'exec ./app 0.3'");
	json_t *report = report_json("p");
	assert_false(counts_are_exact(report));
	assert_between(coverage_of(report), 0, 50);
}

static void counting_goes_on_after_the_c_library_was_patched(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("cc -O1 -g -fPIE -pie \"$PROGRAMS/count/patcher.c\" -o app && sample-run --count -o p "
	     "./app");
	json_t *report = report_json("p");
	assert_true(counts_are_exact(report));
	assert_near(number_of(row_of(report, "functions", "name", "step"), "flops"), 1e7, 0);
}

static void code_that_a_copy_would_break_runs_uncounted(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("cc -O1 -DRSEQ \"$PROGRAMS/count/uncopied.c\" -o sequences");
	assert_contains(must("sample-run --count ./sequences").err, "restartable");
	must("cc -O1 \"$PROGRAMS/count/uncopied.c\" -o app");
	skip_unless("./app mem", "/proc/self/mem cannot be written here");
	assert_both_runs_print("$count ./app mem", "1 2\n", "");
	assert_false(counts_are_exact(report_json("p")));
}

static void a_go_program_has_its_names_and_a_reason_for_no_counts(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	assert_contains(unwrapped(must("cc -O1 \"$PROGRAMS/count/like_go.c\" -o app && sample-run "
				       "--count -o p ./app")
					  .err),
			"written in Go");
	assert_non_null(find_row(report_json("p"), "functions", "name", "main.kernel"));
}

static bool main_has_rate(const char *arguments)
{
	return json_is_number(json_object_get(
		row_of(report_json(arguments), "functions", "name", "main"), "gflops"));
}

static void a_thread_has_no_rates_if_its_work_was_left_to_chance(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	must("for kind in static dynamic; do cc -O1 -g -fopenmp -DSCHEDULE=$kind "
	     "\"$PROGRAMS/count/scheduled.c\" -o app && sample-run -r 2000 --count -o $kind ./app; "
	     "done");
	assert_true(main_has_rate("static --thread 1"));
	assert_true(main_has_rate("dynamic"));
	assert_false(main_has_rate("dynamic --thread 1"));
}

static void build_ranks(void **state)
{
	skip_unless_counting_works();
	use_mpi(state);
	must("$MPICC -O2 -g \"$PROGRAMS/count/ranks.c\" -o ranks");
}

static void assert_ranks_are_counted(void)
{
	assert_instructions(report_json("p --rank 0"), "between_calls", 100 * 2001);
	assert_instructions(report_json("p --rank 1"), "between_calls", 100 * 4001);
}

static void ranks_count_into_a_profile_but_do_not_run_twice(void **state)
{
	build_ranks(state);
	assert_refused("PMI_RANK=0 PMI_SIZE=2 sample-run --count -o p", "--count-into DIR");
	must("test ! -e p && $MPIRUN -np 2 sample-run -o p ./ranks");
	struct outcome run = must("$MPIRUN -np 2 sample-run --count-into p ./ranks");
	assert_string_equal(run.out, "sum 1\n");
	assert_string_equal(run.err,
			    "sample-run: to see the counts, after the job, run: sample-report p\n");
	// Through a file, as a launcher may lose the output of a rank that fails at once.
	shell("$MPIRUN -np 1 sh -c 'exec sample-run --count-into p ./ranks 2>refusal'");
	assert_contains(unwrapped(must("cat refusal").out), "holds another counted run");
	assert_ranks_are_counted();
}

// The stand-in for ssh runs its command here, in a clean environment as on another host.
static void remote_ranks_are_counted(void **state)
{
	build_ranks(state);
	skip_unless("$MPIRUN --version | grep -q ') 4'", "written for the launcher of Open MPI 4");
	write_file("remote", "#!/bin/sh\nshift\ntouch used\nexec env -i PATH=/usr/bin:/bin "
			     "HOME=\"$PWD\" sh -c \"$*\"\n");
	must("chmod +x remote; sample-run --count -o p $MPIRUN --mca plm_rsh_agent $PWD/remote "
	     "--host 127.0.0.2:2 -np 2 ./ranks && test -e used");
	assert_ranks_are_counted();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_command_runs_twice_and_says_so_first),
		SCRATCH_TEST(only_the_second_run_loads_the_counting_code),
		SCRATCH_TEST(both_runs_inherit_the_same_signals_and_descriptors),
		SCRATCH_TEST(a_file_reaches_both_runs),
		SCRATCH_TEST(a_pipe_reaches_both_runs_and_keeps_what_they_do_not_read),
		BOTH_MPIS_TEST(rank_0_gets_the_same_input_in_both_runs),
		SCRATCH_TEST(a_second_run_that_resumes_is_not_exact),
		SCRATCH_TEST(time_in_a_program_that_cannot_be_sampled_is_not_covered),
		SCRATCH_TEST(code_that_a_copy_would_break_runs_uncounted),
		SCRATCH_TEST(a_go_program_has_its_names_and_a_reason_for_no_counts),
		SCRATCH_TEST(a_thread_has_no_rates_if_its_work_was_left_to_chance),
		SCRATCH_TEST(counting_goes_on_after_the_c_library_was_patched),
		SCRATCH_TEST(there_is_no_second_run_once_the_terminal_was_read),
		SCRATCH_TEST(a_failed_or_interrupted_first_run_is_the_last),
		SCRATCH_TEST(a_failed_second_run_leaves_the_plain_profile),
		SCRATCH_TEST(a_signal_in_the_second_run_leaves_the_plain_profile),
		SCRATCH_TEST(count_into_keeps_the_commands_streams_and_status),
		SCRATCH_TEST(count_into_starts_nothing_without_a_finished_profile),
		SCRATCH_TEST(counted_runs_are_never_mixed),
		SCRATCH_TEST(a_script_may_be_busiest_in_another_process),
		SCRATCH_TEST(without_the_library_there_is_one_plain_run),
		SCRATCH_TEST(refused_executable_memory_leaves_the_plain_profile),
		BOTH_MPIS_TEST(ranks_count_into_a_profile_but_do_not_run_twice),
		OPEN_MPI_TEST(remote_ranks_are_counted),
	};
	return RUN_TESTS(tests, argc, argv);
}
