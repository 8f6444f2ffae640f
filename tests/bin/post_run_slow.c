// A profile survives what jobs do to their files, and a job's status survives the merge.
#include "tests/mpi-shim/mpi_support.h"

#define BUILD_SHARES "cc -O2 -g \"$PROGRAMS/profile/shares.c\" -o shares"
#define COPY_SHARES "cp \"$PROGRAMS\"/profile/{shares.c,spin.h}"
#define AWAIT_END "until ! sample-report p | grep -q 'so far'; do sleep 0.05; done"

static json_t *assert_whole(const char *profile)
{
	json_t *report = report_json(profile);
	assert_true(json_is_true(json_object_get(json_object_get(report, "run"), "complete")));
	assert_between(number_of(row_of(report, "functions", "name", "heavy"), "line"), 1, 100);
	return report;
}

static void a_lack_of_memory_costs_one_line_and_no_file(void **state G_GNUC_UNUSED)
{
	must("cc -O1 -g \"$PROGRAMS/profile/branches.c\" -o app");
	struct outcome run = shell("ulimit -Sd 6000; sample-run -q -o p sh -c 'ulimit -Sd "
				   "$(ulimit -Hd); exec ./app'");
	assert_int_equal(run.status, 3);
	assert_string_equal(run.err, "sample-run: no summary: out of memory. The files are kept; "
				     "run, with more memory: sample-report p\n");
	static const char *const commands[] = {"merge p",  "report p --html page.html",
					       "report p", "annotate -p p",
					       "diff p p", "export -f folded p"};
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		run = shell("ulimit -d 6000; sample-%s", commands[i]);
		assert_int_equal(run.status, 1);
		assert_true(
			g_regex_match_simple("^sample-\\w+: out of memory.*\n$", run.err, 0, 0));
	}
	// Memory runs out at another step each time.
	for (int kib = 8000; shell("ulimit -d %d; sample-report p --html page.html", kib).status;
	     kib += kib / 2)
		assert_in_range(kib, 0, 1000000);
	assert_non_null(find_row(report_json("p --rank 0"), "functions", "name", "left"));
}

// The merge waits for the directory's lock, and is killed there.
static void a_killed_merge_leaves_the_status_and_the_files(void **state G_GNUC_UNUSED)
{
	struct outcome run =
		shell("mkdir p; exec 9< p; flock 9; sample-run -o p sh -c 'exit 3' 9<&- & "
		      "until grep -qs exit_status p/raw/job && worker=$(pgrep -P $!); do sleep "
		      "0.02; done;"
		      "kill -KILL $worker; wait $!");
	assert_int_equal(run.status, 3);
	assert_contains(run.err, "no summary: killed by SIGKILL");
	assert_near(number_of(json_object_get(report_json("p"), "run"), "exit_status"), 3, 0);
}

static void a_trace_is_paired_in_little_memory(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g \"$PROGRAMS/profile/messages.c\" -o app && "
	     "$MPIRUN -np 1 sample-run --trace -o p ./app");
	assert_string_equal(must("ulimit -d 45000; sample-merge p").err, "");
	assert_true(json_is_false(json_object_get(
		row_of(report_json("p"), "mpi", "call", "MPI_Sendrecv"), "wait_estimated")));
	assert_near(number_of(row_of(report_json("p"), "mpi", "call", "MPI_Sendrecv"), "calls"),
		    400000, 0);
	assert_contains(shell("ulimit -d 20000; sample-export -f perfetto -o out p").err,
			"out of memory");
	assert_string_equal(must("ls").out, "app\np\n");
	assert_string_equal(must("ls p").out, "profile.db\nprofile.html\ntrace\n");
}

static void a_job_left_in_the_background_is_profiled(void **state G_GNUC_UNUSED)
{
	// The subshell has no sample, and so no file, when the command ends.
	assert_contains(must(BUILD_SHARES " && mkfifo go && sample-run -q -o p sh -c "
					  "'(read word < go; ./shares 0.1; : > done) > out 2>&1 &'")
				.err,
			"left processes running");
	must("echo > go; until [ -e done ]; do sleep 0.02; done; " AWAIT_END);
	assert_between(number_of(json_object_get(assert_whole("p"), "run"), "wall_s"), 0.5, 240);
}

static void a_job_may_clean_or_rename_the_profiles_directory(void **state G_GNUC_UNUSED)
{
	struct outcome run =
		must(BUILD_SHARES " && sample-run -q -o out/p sh -ec 'rm -rf out; mkdir "
				  "out; ./shares 0.1; rmdir out; echo $SAMPLE_RUN_SPARE > spare'");
	assert_contains(run.err, "directory was removed during the run");
	assert_whole("out/p");
	must("test -n \"$(cat spare)\" -a ! -e \"$(cat spare)\"");

	run = must("sample-run -q -o old/p sh -c 'mv old new; ./shares 0.1'; test ! -e old");
	assert_contains(run.err, "old/p was moved");
	assert_whole("new/p");

	// Were it made later, a process's file could get in the way of its own `rm -r`.
	must("sample-run -q -o early sh -ec 'for i in $(seq 100); do "
	     "sh -c \"test -e early/raw/*-\\$\\$-*.raw\"; done'");
}

static void a_rank_with_its_own_sample_run_finds_its_directory_too(void **state G_GNUC_UNUSED)
{
	must(BUILD_SHARES " && PMI_RANK=0 PMI_SIZE=1 sample-run -o out/p sh -ec 'rm -rf out; "
			  "mkdir -p out; ./shares 0.5'");
	assert_non_null(find_row(report_json("out/p"), "functions", "name", "heavy"));

	must("mkfifo go; PMI_RANK=0 PMI_SIZE=1 sample-run -o old/p sh -c 'read word < go' & "
	     "until ls old/p/raw/*.raw; do sleep 0.02; done; mv old new; echo > go; wait; test ! "
	     "-e old");
	assert_true(json_is_true(
		json_object_get(json_object_get(report_json("new/p"), "run"), "complete")));
}

static void removed_and_overwritten_binaries_keep_their_names(void **state G_GNUC_UNUSED)
{
	write_file("main.c", "int run(int, char **);\nint main(int c, char **v) { run(c, v); }\n");
	must(BUILD_SHARES " -shared -fPIC -Dmain=run -Wl,--build-id=none && mv shares libown.so && "
			  "cc -g main.c -L. -lown -Wl,-rpath,$PWD -o app && "
			  "sample-run -q -o p sh -c './app 0.1; rm app; echo > libown.so'");
	assert_non_null(find_row(assert_whole("p"), "functions", "name", "main"));
	assert_string_equal(must("ls -A p").out, "profile.db\nprofile.html\n");
}

static void an_edit_is_noticed_although_the_binary_is_newer(void **state G_GNUC_UNUSED)
{
	must(COPY_SHARES " . && cc -O2 -g shares.c -o app && sed -i '1a // new' shares.c && "
			 "touch app && sample-run -q -o p ./app 0.1");
	const char *listing = must("sample-annotate -p p heavy | tr -s ' \\n' ' '").out;
	assert_contains(listing, "shares.c changed after the program was built");
	assert_lacks(listing, "spin.h changed");
}

static const char *modes_of_all(const char *setup)
{
	return must("umask 022; rm -rf p out.*; %s; sample-run -q -o p ./app 0.05 > /dev/null && "
		    "sample-report p --html out.html && sample-diff p p --html out.diff > "
		    "/dev/null && "
		    "sample-export -f callgrind -o out.calls p && "
		    "stat -c %%a p/profile.* out.* | sort -u",
		    setup)
		.out;
}

static void a_profile_is_as_private_as_its_sources(void **state G_GNUC_UNUSED)
{
	must("chmod 755 . && mkdir -p src/deep && " COPY_SHARES
	     " src/deep && cc -O2 -g src/deep/shares.c -o app");
	skip_unless("[ -z \"$(d=$PWD; while [ $d != / ]; do find $d -prune ! -perm -011; "
		    "d=$(dirname $d); done)\" ]",
		    "a directory above the scratch directory is private");
	assert_string_equal(modes_of_all("chmod -R a+rX src"), "644\n");
	assert_string_equal(modes_of_all("chmod 640 src/deep/spin.h"), "640\n");
	assert_string_equal(modes_of_all("chmod 700 src"), "600\n");
}

// Root is made to obey permissions.
static const char *as_user(void)
{
	const char *prefix = shell("[ $(id -u) = 0 ]").status ? "" : "setpriv --bounding-set=-all";
	skip_unless(text("touch probe; chmod 0 probe; %s true && ! %s cat probe", prefix, prefix),
		    "permissions cannot be enforced here");
	return prefix;
}

static void files_that_cannot_be_read_are_named_and_read_later(void **state G_GNUC_UNUSED)
{
	const char *user = as_user();
	must("for rank in 0 1; do PMI_RANK=$rank PMI_SIZE=2 sample-run -q -o p true; done");
	assert_string_equal(shell("chmod 0 p; %s sample-report p; chmod 700 p", user).err,
			    "sample-report: p: Permission denied\n");
	assert_string_equal(shell("chmod 0 p/raw; %s sample-report p; chmod 700 p/raw", user).err,
			    "sample-report: p/raw: Permission denied\n");
	assert_contains(must("chmod 0 $(ls p/raw/*.raw | head -1); %s sample-report p", user).out,
			"1 of 2 ranks");
	assert_contains(must("chmod 600 p/raw/*.raw; %s sample-report p", user).out, ": 2 ranks");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_lack_of_memory_costs_one_line_and_no_file),
		SCRATCH_TEST(a_killed_merge_leaves_the_status_and_the_files),
		OPEN_MPI_TEST(a_trace_is_paired_in_little_memory),
		SCRATCH_TEST(a_job_left_in_the_background_is_profiled),
		SCRATCH_TEST(a_job_may_clean_or_rename_the_profiles_directory),
		SCRATCH_TEST(a_rank_with_its_own_sample_run_finds_its_directory_too),
		SCRATCH_TEST(removed_and_overwritten_binaries_keep_their_names),
		SCRATCH_TEST(an_edit_is_noticed_although_the_binary_is_newer),
		SCRATCH_TEST(a_profile_is_as_private_as_its_sources),
		SCRATCH_TEST(files_that_cannot_be_read_are_named_and_read_later),
	};
	return RUN_TESTS(tests, argc, argv);
}
