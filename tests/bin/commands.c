// The commands as a user meets them: options, statuses, bad input, and what they print.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <string.h>

#define BUILD_SHARES "cc -O2 -g \"$PROGRAMS/profile/shares.c\" -o shares"
#define VIEWS                                                                                      \
	"summary functions lines loops tree callers classes modules libraries mpi states ranks "   \
	"threads "                                                                                 \
	"counters "                                                                                \
	"processes"

static void assert_one_message(const char *command, int status, const char *message)
{
	struct outcome outcome = shell("%s", command);
	assert_contains(outcome.err, message);
	assert_int_equal(outcome.status, status);
	assert_string_equal(outcome.out, "");
	assert_ptr_equal(strchr(outcome.err, '\n'), outcome.err + strlen(outcome.err) - 1);
}

static void bad_input_gets_one_message_before_the_program_starts(void **state G_GNUC_UNUSED)
{
	assert_one_message("sample-run no-such-program", 127, "no-such-program: command not found");
	assert_one_message("touch plain; sample-run ./plain", 126, "Permission denied");
	assert_one_message("echo '#!/absent' > script; chmod +x script; sample-run ./script", 127,
			   "interpreter");
	assert_one_message("sample-run --bogus echo started", 125, "unknown option --bogus");
	assert_one_message("sample-run -r 0 echo started", 125, "from 1 to 10000, not '0'");
	assert_one_message("sample-run -r 1000000 echo started", 125, "from 1 to 10000");
	assert_one_message("sample-run --source sundial echo started", 125,
			   "hardware, clock or timer");
	assert_one_message("sample-run -e page-fault echo started", 125,
			   "did you mean 'page-faults'?");
	assert_one_message("sample-run -e zzzzzz echo started", 125,
			   "unknown event 'zzzzzz'; --list-events");
	assert_one_message("sample-run -e page-faults@0 echo started", 125,
			   "1 or more, and not '0'");
	assert_one_message("sample-run -e instructions@5 echo started", 125, "10000 or more");
	assert_one_message("sample-run -e context-switches echo started", 125,
			   "happens in the kernel");
	assert_one_message("sample-run -e $(seq -s, -f r%g 1 30) echo started", 125,
			   "too many events");
	assert_one_message("sample-run -o", 125, "-o needs a value");
	assert_one_message("sample-run", 125, "give a command");
	assert_one_message("sample-run -o plain/p echo started", 125, "cannot create plain/p");
	assert_one_message("sample-run -o /proc/p echo started", 125, "cannot create /proc/p");
	assert_string_equal(must("ls").out, "plain\nscript\n");
}

static void wrong_usage_of_the_other_commands_is_status_2(void **state G_GNUC_UNUSED)
{
	must("sample-run -q true");
	assert_one_message("sample-report --view pie", 2,
			   "no view 'pie'; there are summary, functions");
	assert_one_message("sample-report --rank 3-1", 2, "not a list of numbers");
	assert_one_message("sample-report --top many", 2, "whole number");
	assert_one_message("sample-report --view ranks --sort colour", 2, "no column 'colour'");
	assert_one_message("sample-report --json --csv", 2, "not both");
	assert_one_message("sample-merge", 2, "give one profile directory");
	assert_one_message("sample-annotate a b", 2, "one function or file");
	assert_one_message("sample-annotate nothing", 1,
			   "no function or source file named 'nothing'");
	assert_one_message("sample-report > /dev/full", 1, "cannot write the output");
}

static void streams_and_status_are_the_programs(void **state G_GNUC_UNUSED)
{
	struct outcome run = shell("echo in | sample-run -q sh -c 'cat; echo err >&2; exit 42'");
	assert_string_equal(run.out, "in\n");
	assert_string_equal(run.err, "err\n");
	assert_int_equal(run.status, 42);
	assert_near(number_of(json_object_get(report_json(""), "run"), "exit_status"), 42, 0);
	assert_int_equal(shell("sample-run sh -c 'kill -TERM $$'").status, 143);
	assert_string_equal(
		must("sample-run -q -- ls /proc/self/fd/0 /proc/self/fd/5 2>&1 || true").out,
		must("ls /proc/self/fd/0 /proc/self/fd/5 2>&1 || true").out);
}

// Whether it is sent to sample-run alone or to the whole process group.
static void a_signal_reaches_the_program_once(void **state G_GNUC_UNUSED)
{
	write_file("count.sh",
		   "n=0; trap 'n=$((n + 1)); touch got' USR1; trap 'echo $n; exit' USR2\n"
		   "touch ready; while :; do :; done\n");
	for (const char **target = (const char *[]){"$pid", "-$pid", NULL}; *target; target++)
		assert_string_equal(
			must("rm -f ready got; set -m; sample-run -q bash count.sh & pid=$!;"
			     "until [ -e ready ]; do sleep 0.05; done; sleep 0.1; kill -USR1 -- %s;"
			     "until [ -e got ]; do sleep 0.05; done; kill -USR2 $pid; wait $pid",
			     *target)
				.out,
			"1\n");
}

static void ctrl_c_leaves_a_profile_and_ends_the_script(void **state G_GNUC_UNUSED)
{
	skip_unless("script -qc true /dev/null", "there is no terminal to be had from script(1)");
	write_file("sweep.sh", "sample-run -o p sh -c 'touch ready; exec sleep 100'\ntouch next\n");
	shell("{ until [ -e ready ]; do sleep 0.05; done; printf '\\003'; until [ -e p/profile.db "
	      "]; do sleep 0.05; done; } |"
	      "script -qc 'env --default-signal=INT bash sweep.sh' /dev/null");
	assert_near(number_of(json_object_get(report_json("p"), "run"), "exit_status"), 130, 0);
	must("test ! -e next");
}

static void a_profile_is_never_overwritten(void **state G_GNUC_UNUSED)
{
	must("sample-run -q true; sample-run -q true; sample-run -q -o mine true; cp "
	     "mine/profile.db before");
	assert_one_message("sample-run -o mine echo started", 125, "already holds a profile");
	must("cmp before mine/profile.db && test -f sample-true-1/profile.db -a -f "
	     "sample-true-2/profile.db");
	must("mkdir prepared && sample-run -q -o prepared true && sample-run -q -o deep/er true");
}

static void runs_started_together_get_their_own_directories(void **state G_GNUC_UNUSED)
{
	must("for i in 1 2 3 4 5 6; do sample-run -q sleep 0.2$i & done; wait");
	assert_string_equal(must("for p in sample-sleep-*; do sample-report --json $p | grep -m1 "
				 "'\"command\"'; done | sort -u | wc -l")
				    .out,
			    "6\n");
}

static void a_static_program_runs_and_is_explained(void **state G_GNUC_UNUSED)
{
	skip_unless(BUILD_SHARES " -static", "there is no static C library");
	struct outcome run = must("sample-run ./shares 0.1");
	assert_contains(run.out, "heavy");
	assert_contains(run.err, "statically linked");
	assert_string_equal(must("ls").out, "shares\n");
	assert_contains(must("sample-run sh -c 'exec ./shares 0.1'").err, "statically linked");
	assert_contains(must("sample-run sh -c './shares 1; true' 2>&1 | tr '\\n' ' '").out,
			"processes that were not sampled");
}

static void a_set_uid_program_runs_and_is_explained(void **state G_GNUC_UNUSED)
{
	skip_unless(
		"cp /usr/bin/id . && chown 65534 id && chmod u+s id && [ $(./id -u) != $(id -u) ]",
		"making a set-uid program needs root");
	struct outcome run = must("sample-run ./id -u");
	assert_string_equal(run.out, "65534\n");
	assert_contains(run.err, "set-uid");
}

static void without_debug_information_there_are_names_and_a_hint(void **state G_GNUC_UNUSED)
{
	struct outcome run = must(BUILD_SHARES " -g0 && sample-run ./shares");
	assert_contains(run.err, "heavy");
	assert_contains(run.err, "add -g");
	json_t *report = report_json("");
	assert_true(json_is_null(
		json_object_get(row_of(report, "functions", "name", "heavy"), "file")));
	assert_true(
		json_is_null(json_object_get(row_of(report, "functions", "name", "heavy"), "ipc")));
	assert_contains(must("sample-annotate heavy").out, "add -g");
}

static void a_profile_outlives_the_program_and_its_sources(void **state G_GNUC_UNUSED)
{
	must("cp \"$PROGRAMS\"/profile/{shares.c,spin.h} . && cc -O2 -g shares.c -o shares && "
	     "sample-run -o p ./shares &&"
	     "mv p/profile.db alone.db && rm -r p shares*  spin.h");
	assert_contains(must("sample-report alone.db --view loops").out, "spin.h:");
	assert_contains(must("sample-annotate -p alone.db heavy").out, "i < 2000000");
	skip_unless("[ $(uname -m) = x86_64 ]", "machine code needs x86-64");
	assert_contains(must("sample-annotate -p alone.db --asm heavy").out, "<clock_gettime@plt>");
}

// As when the binary is too large to be copied.
static void a_binary_rebuilt_before_the_merge_gives_no_wrong_names(void **state G_GNUC_UNUSED)
{
	struct outcome run = must(BUILD_SHARES " -O0 && mv shares other && " BUILD_SHARES
					       " && sample-run sh -c './shares; mv other shares; "
					       "rm sample-sh-1/raw/.binary-*'");
	assert_contains(run.err, "No names for shares");
	assert_null(find_row(report_json(""), "functions", "name", "heavy"));
	must(BUILD_SHARES);
	assert_non_null(find_row(report_json(""), "functions", "name", "heavy"));
	must(BUILD_SHARES " -O0 && sample-merge sample-sh-1");
	assert_non_null(find_row(report_json(""), "functions", "name", "heavy"));
}

static void every_view_fits_the_page_in_any_locale(void **state G_GNUC_UNUSED)
{
	const char *name = text("%0200d_é", 0);
	for (int rank = 0; rank < 2; rank++)
		synthetic_write(
			text("p/raw/%d.raw", rank),
			&(struct synthetic_process){
				rank, 2, RAW_SIGNALLED, 11,
				.threads = {{text("main;%s 9000000\nmain;%s;MPI_Neighbor_alltoallw "
						  "5000000",
						  name, name),
					     500000}}});
	const char *all =
		"for view in " VIEWS "; do COLUMNS=100 sample-report p --view $view || exit; done";
	const char *plain = must("export LC_ALL=C; %s", all).out;
	assert_string_equal(must("export LC_ALL=de_DE.UTF-8; %s", all).out, plain);
	assert_lacks(plain, "\033");
	g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
	for (char **line = lines; *line; line++)
		if (g_utf8_strlen(*line, -1) > 100 && strchr(g_strchug(*line), ' '))
			fail_msg("too wide: %s", *line);
}

static void names_stay_text_on_a_terminal_and_in_a_spreadsheet(void **state G_GNUC_UNUSED)
{
	synthetic_write(
		"p/raw/0.raw",
		&(struct synthetic_process){
			0, 1, RAW_EXITED,
			.threads = {{"main;red\033[31m\a\xc2\x9b\xff 30\nmain;=1+\"2\",3 20", 0}}});
	const char *all = must("for view in " VIEWS "; do sample-report p --view $view; "
			       "sample-report p --view $view --csv; done 2>&1;"
			       "sample-report p --json 2>&1; sample-annotate -p p 2>&1")
				  .out;
	assert_true(g_utf8_validate(all, -1, NULL));
	assert_null(strpbrk(all, "\033\a"));
	assert_lacks(all, "\xc2\x9b");
	assert_contains(must("sample-report p --view modules --csv").out, "\n\"'=1+\"\"2\"\",3\",");
}

static void tables_can_be_sorted_and_cut(void **state G_GNUC_UNUSED)
{
	synthetic_write(
		"p/raw/0.raw",
		&(struct synthetic_process){0, 1, RAW_EXITED,
					    .threads = {{"main;b 30\nmain;a;c 20\nmain;a 15", 0}}});
	assert_string_equal(must("sample-report p --csv --top 3 | cut -d, -f1").out,
			    "name\n[b]\n[c]\n[a]\n");
	assert_string_equal(
		must("sample-report p --csv --sort Total | cut -d, -f1 | tail -n 3").out,
		"[a]\n[b]\n[c]\n");
	assert_contains(must("sample-report p --view functions --top 1").out, "4 more");
}

static void a_profile_respects_the_umask_and_keeps_no_variables(void **state G_GNUC_UNUSED)
{
	must("export PASSWORD=swordfish; umask 077; sample-run -q --keep-raw -o private true; "
	     "umask 002; sample-run -q --keep-raw -o shared true");
	assert_string_equal(must("find private -perm /077; find shared ! -perm -664").out, "");
	assert_int_equal(shell("grep -r swordfish private").status, 1);
}

static void what_is_loaded_into_programs_needs_no_new_glibc(void **state G_GNUC_UNUSED)
{
	must("\"$SOURCE/packaging/check-glibc.sh\" "
	     "\"$BUILD\"/lib/sample-run/libsample-{run,mpi-*}.so");
}

static void every_command_has_help_a_version_and_a_page(void **state G_GNUC_UNUSED)
{
	must("for command in $(ls \"$BUILD/bin\"); do"
	     "  $command --help > help && grep -q Examples: help && ! grep '.\\{101\\}' help || "
	     "exit;"
	     "  $command --version | grep -q \"^$command [0-9]\" || exit;"
	     "  for option in $(grep -o -e '--[a-z-]\\+' help); do"
	     "    tr -d '\\\\' < \"$SOURCE/docs/man/$command.1\" | grep -q -e $option || { echo "
	     "$command $option; exit 1; };"
	     "  done;"
	     "done");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(bad_input_gets_one_message_before_the_program_starts),
		SCRATCH_TEST(wrong_usage_of_the_other_commands_is_status_2),
		SCRATCH_TEST(streams_and_status_are_the_programs),
		SCRATCH_TEST(a_signal_reaches_the_program_once),
		SCRATCH_TEST(ctrl_c_leaves_a_profile_and_ends_the_script),
		SCRATCH_TEST(a_profile_is_never_overwritten),
		SCRATCH_TEST(runs_started_together_get_their_own_directories),
		SCRATCH_TEST(a_static_program_runs_and_is_explained),
		SCRATCH_TEST(a_set_uid_program_runs_and_is_explained),
		SCRATCH_TEST(without_debug_information_there_are_names_and_a_hint),
		SCRATCH_TEST(a_profile_outlives_the_program_and_its_sources),
		SCRATCH_TEST(a_binary_rebuilt_before_the_merge_gives_no_wrong_names),
		SCRATCH_TEST(every_view_fits_the_page_in_any_locale),
		SCRATCH_TEST(names_stay_text_on_a_terminal_and_in_a_spreadsheet),
		SCRATCH_TEST(tables_can_be_sorted_and_cut),
		SCRATCH_TEST(a_profile_respects_the_umask_and_keeps_no_variables),
		SCRATCH_TEST(what_is_loaded_into_programs_needs_no_new_glibc),
		SCRATCH_TEST(every_command_has_help_a_version_and_a_page),
	};
	return RUN_TESTS(tests, argc, argv);
}
