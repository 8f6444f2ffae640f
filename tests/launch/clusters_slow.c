// What clusters do to a job: copies of the program, containers, and other launchers and runtimes.
#include "tests/sampler/count_support.h"

#define BUILD_SERIAL "cc -O2 -g \"$PROGRAMS/hosts/serial.c\" -o serial"
#define COPYING "\"$PROGRAMS/hosts/copying-launcher.sh\" "
// Too large for the sampler to copy.
#define WITHOUT_COPIES "truncate -s 300M serial;"

static json_t *assert_named(const char *profile, const char *program)
{
	json_t *report = report_json(profile), *work = row_of(report, "functions", "name", "work");
	assert_string_equal(string_of(json_object_get(report, "run"), "program"), program);
	assert_string_equal(string_of(work, "module"), program);
	assert_contains(string_of(work, "file"), "serial.c");
	return report;
}

static void a_copy_of_the_program_has_the_originals_names(void **state G_GNUC_UNUSED)
{
	must(BUILD_SERIAL "; cp " COPYING "aprun;" WITHOUT_COPIES
			  "sample-run --count -o p ./aprun ./serial");
	assert_string_equal(counts_of(assert_named("p", "serial")), "counted");
}

static void a_copy_that_a_script_starts_is_kept(void **state G_GNUC_UNUSED)
{
	must(BUILD_SERIAL "; sample-run -o p sh -c '" COPYING "./serial; " COPYING "./serial'");
	assert_string_equal(must("sample-report p --view functions --top 0 | grep -cw work").out,
			    "1\n");
	assert_named("p", "serial");
}

static void a_copy_of_sample_run_finds_its_original(void **state G_GNUC_UNUSED)
{
	must(BUILD_SERIAL "; " COPYING "sample-run -o p ./serial");
	assert_named("p", "serial");
	struct outcome lost =
		shell("PATH=/usr/bin:/bin " COPYING "\"$BUILD/bin/sample-run\" ./serial");
	assert_int_equal(lost.status, 125);
	assert_contains(lost.err, "put that bin/ on PATH");
}

static void a_program_that_exists_only_in_a_container_has_names(void **state G_GNUC_UNUSED)
{
	skip_unless("bwrap --dev-bind / / true", "namespaces are not allowed here");
	must(BUILD_SERIAL "; mkdir image; mv serial image;"
			  "box=\"bwrap --dev-bind / / --bind $PWD/image /usr/src\";"
			  "sample-run -o outside $box /usr/src/serial && $box env PMI_RANK=0 "
			  "PMI_SIZE=1 sample-run -o inside /usr/src/serial");
	assert_named("outside", "serial");
	assert_named("inside", "serial");
}

static void a_lost_program_is_found_by_its_build_id(void **state G_GNUC_UNUSED)
{
	must(BUILD_SERIAL
	     "; (" WITHOUT_COPIES "PMI_RANK=0 sample-run -o p ./serial &&"
	     "PMI_RANK=0 sample-run --count-into p ./serial) &&"
	     "mkdir -p kept/deep && mv serial kept/deep/renamed && ln -s .. kept/circle &&"
	     "mkfifo kept/pipe && cc -O1 \"$PROGRAMS/hosts/serial.c\" -o other &&"
	     "objcopy --only-keep-debug kept/deep/renamed no-code");
	assert_contains(
		must("sample-merge --binary other --binary no-code p 2>&1 | tr -s ' \\n' ' '").out,
		"A copy of it will do: sample-merge --binary");
	must("cp -r p by-file; cp -r p by-id; sample-merge --binary kept p && sample-merge "
	     "--binary kept/deep/renamed by-file");
	assert_string_equal(counts_of(assert_named("p", "serial")), "counted");
	assert_named("by-file", "serial");
	must("id=$(readelf -n kept/deep/renamed | awk '/Build ID/ { print $3 }');"
	     "install -D kept/deep/renamed debug/.build-id/${id:0:2}/${id:2}.debug &&"
	     "SAMPLE_DEBUG_DIRS=$PWD/debug sample-merge by-id");
	assert_named("by-id", "serial");
	assert_int_equal(shell("sample-merge --binary absent p").status, 2);
}

static void ranks_of_flux_and_jsrun_are_known(void **state G_GNUC_UNUSED)
{
	must(BUILD_SERIAL
	     "; for rank in 0 1; do for job in a b; do"
	     "  SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=9 SLURM_STEP_ID=0 FLUX_JOB_ID=$job "
	     "    FLUX_TASK_RANK=$rank FLUX_JOB_SIZE=2 sample-run ./serial; done;"
	     "  PMIX_NAMESPACE=7 PMIX_RANK=$rank JSM_NAMESPACE_RANK=$rank JSM_NAMESPACE_SIZE=3 "
	     "sample-run -o jsm ./serial; done");
	for (int i = 1; i <= 2; i++) {
		json_t *report = report_json(text("sample-serial-%d", i));
		assert_int_equal(json_array_size(json_object_get(report, "processes")), 2);
		assert_true(run_is_complete(report));
	}
	assert_contains(must("sample-report jsm").out, "Rank 2 of 3 is missing");
}

static void the_program_is_found_behind_flux_and_ibrun(void **state G_GNUC_UNUSED)
{
	write_file("launcher", "#!/bin/bash\nexec \"${@: -1}\"\n");
	must(BUILD_SERIAL
	     "; chmod +x launcher; for name in flux ibrun run; do cp launcher $name; done;"
	     "sample-run ./flux run -n 1 ./serial && sample-run ./ibrun -n 1 ./serial &&"
	     "cp serial flux && sample-run ./flux");
	assert_named("sample-serial-1", "serial");
	assert_named("sample-serial-2", "serial");
	assert_named("sample-flux-1", "flux");
}

static void time_in_the_openmp_runtimes_of_cray_and_nvidia_is_no_compute(void **state G_GNUC_UNUSED)
{
	write_file("app.c", "double work(void); int main(void) { return work() < 0; }");
	for (const char **name = (const char *[]){"libcraymp.so.1", "libnvomp.so", NULL}; *name;
	     name++) {
		const char *first_line =
			must("cc -O2 -shared -fPIC \"$PROGRAMS/hosts/serial.c\" -o %s && cc app.c "
			     "./%s -o app &&"
			     "sample-run ./app 2>&1 | grep -A1 '1 rank' | tr '\\n' ' '",
			     *name, *name)
				.out;
		assert_true(number_after(first_line, "OpenMP library ") >
			    number_after(first_line, "Compute "));
	}
}

static void check_knows_the_mpi_and_the_launcher_at_hand(void **state G_GNUC_UNUSED)
{
	const char *out = must("ln -s $(command -v mpirun.mpich) mpirun; ln -s /bin/true flux; "
			       "PATH=$PWD \"$BUILD/bin/sample-run\" --check | tr -s ' \\n' ' '")
				  .out;
	assert_contains(out, "is of the MPICH family: its calls are timed");
	assert_contains(out, "sample-run flux run");
	assert_lacks(out, "srun");
	assert_contains(must("PATH=/absent \"$BUILD/bin/sample-run\" --check").out,
			"load your MPI's module");
	assert_contains(must("strace -f -o /dev/null -e inject=perf_event_open:error=ENOSYS "
			     "sample-run --check")
				.out,
			"please allow the system call perf_event_open, so that");
}

static const char *bash_completes(const char *line)
{
	return must(". /usr/share/bash-completion/bash_completion; . "
		    "\"$SOURCE/packaging/completion.bash\";"
		    "COMP_LINE='%s'; COMP_POINT=${#COMP_LINE}; read -ra COMP_WORDS <<< "
		    "\"$COMP_LINE\";"
		    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _sample_run $COMP_WORDS 2> /dev/null; "
		    "printf '%%s\\n' \"${COMPREPLY[@]}\" | sort -u", // as readline does
		    line)
		.out;
}

static const char *zsh_completes(const char *line)
{
	return must("install -D \"$SOURCE/packaging/completion.zsh\" functions/_sample-run;"
		    "zsh \"$PROGRAMS/hosts/complete.zsh\" '%s'",
		    line)
		.out;
}

static void shells_complete_options_their_values_and_the_command(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v zsh && test -f /usr/share/bash-completion/bash_completion",
		    "zsh or bash-completion is not installed");
	static const char *const cases[][2] = {{"sample-merge --bi", "--binary"},
					       {"sample-report p --view loo", "loops"},
					       {"sample-run -q --source tim", "timer"},
					       {"sample-run -o p sample-annot", "sample-annotate"}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		assert_string_equal(bash_completes(cases[i][0]), text("%s\n", cases[i][1]));
		assert_contains(zsh_completes(cases[i][0]), cases[i][1]);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_copy_of_the_program_has_the_originals_names),
		SCRATCH_TEST(a_copy_that_a_script_starts_is_kept),
		SCRATCH_TEST(a_copy_of_sample_run_finds_its_original),
		SCRATCH_TEST(a_program_that_exists_only_in_a_container_has_names),
		SCRATCH_TEST(a_lost_program_is_found_by_its_build_id),
		SCRATCH_TEST(ranks_of_flux_and_jsrun_are_known),
		SCRATCH_TEST(the_program_is_found_behind_flux_and_ibrun),
		SCRATCH_TEST(time_in_the_openmp_runtimes_of_cray_and_nvidia_is_no_compute),
		SCRATCH_TEST(check_knows_the_mpi_and_the_launcher_at_hand),
		SCRATCH_TEST(shells_complete_options_their_values_and_the_command),
	};
	return RUN_TESTS(tests, argc, argv);
}
