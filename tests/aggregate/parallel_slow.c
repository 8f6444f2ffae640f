// sample-merge under a launcher, on real runs and with processes in trouble; and its progress.
#include "report/progress.h"
#include "tests/mpi-shim/mpi_support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SYNTHESIZE(ranks)                                                                          \
	"\"$BUILD/tests/bench/synthesize\" p " #ranks " 100 "                                      \
	"\"$BUILD/lib/sample-run/sample-agent\""

static void assert_same_with(int processes)
{
	must("$MPIRUN -np %d sample-merge --keep-raw p && cmp alone.db p/profile.db && "
	     "rm p/profile.db",
	     processes);
}

// With regions, OpenMP, and lines that are mended from the source.
static void real_runs_merge_the_same_in_any_team(void **state)
{
	use_mpi(state);
	must("cc -O2 -g -D_GNU_SOURCE -I\"$BUILD/include\" \"$PROGRAMS/regions/phases.c\" -pthread "
	     "-o phases && $MPIFC -O2 -g \"$HERE/lost_lines.f90\" -o lost_lines &&"
	     "gfortran -O2 -g -fopenmp \"$PROGRAMS/openmp/constructs.f90\" -o constructs &&"
	     "OMP_WAIT_POLICY=passive sample-run -q -o p --keep-raw sh -c"
	     " '$MPIRUN -np 2 ./lost_lines && ./phases && ./constructs' && mv p/profile.db "
	     "alone.db");
	json_t *report = report_json("alone.db");
	assert_non_null(find_row(report, "regions", "name", "solve"));
	assert_non_null(find_row(report, "openmp", "construct", "parallel"));
	assert_true(json_array_size(json_object_get(report, "mpi")) > 0);
	assert_same_with(2);
	assert_same_with(7);
}

// Each rank has a script around it, which another process may read.
static void every_kind_of_wait_is_the_same_in_any_team(void **state)
{
	use_mpi(state);
	must("$MPICC -O0 -g \"$PROGRAMS/waits/kinds.c\" -o kinds && $MPICC -O1 -g "
	     "\"$PROGRAMS/waits/generated.c\" -o generated");
	for (const char **options = (const char *[]){"", "--trace", NULL}; *options; options++) {
		must("rm -rf p; sample-run -q -o p %s --keep-raw $MPIRUN -np 2 sh -c './kinds; :' "
		     "&& mv p/profile.db alone.db",
		     *options);
		assert_non_null(
			find_row(report_json("alone.db"), "waits", "kind", "wait_for_lock"));
		assert_same_with(3);
		assert_same_with(6);
	}
	must("rm -rf p; sample-run -q -o p --keep-raw $MPIRUN -np 2 ./generated 7 2000 200 && mv "
	     "p/profile.db alone.db");
	assert_same_with(2);
	assert_same_with(4);
}

static void there_may_be_more_processes_than_files(void **state)
{
	use_mpi(state);
	must(SYNTHESIZE(
		2) " && rm p/raw/job && sample-merge --keep-raw p && mv p/profile.db alone.db");
	assert_same_with(5);
}

static void many_files_go_in_several_messages(void **state)
{
	use_mpi(state);
	must(SYNTHESIZE(48) " && sample-merge --keep-raw p && mv p/profile.db alone.db");
	assert_same_with(3);
}

// As on a host that does not share the directory: the second process sees an empty one.
static void files_that_a_process_cannot_see_are_read_by_another(void **state)
{
	use_mpi(state);
	skip_unless("unshare -m mount -t tmpfs none .", "mount namespaces are not allowed");
	must(SYNTHESIZE(4) " && sample-merge --keep-raw p && mv p/profile.db alone.db");
	must("$MPIRUN -np 1 sample-merge p : -np 1 unshare -m sh -c "
	     "'mount -t tmpfs none p && exec sample-merge p' && cmp alone.db p/profile.db");
}

static void assert_ends_and_loses_nothing(const char *second_process, const char *message)
{
	must(SYNTHESIZE(4));
	struct outcome outcome =
		shell("timeout 100 $MPIRUN -np 1 sample-merge p : -np 1 %s p", second_process);
	assert_true(outcome.status && outcome.status != 124);
	assert_contains(text("%s%s", outcome.out, outcome.err), message);
	assert_contains(must("test ! -e p/profile.db && sample-merge p").out, "holds 4 ranks");
}

static void a_process_that_is_killed_ends_the_merge(void **state)
{
	use_mpi(state);
	write_file("kill.c", "#include <signal.h>\n#include <string.h>\n#include "
			     "<fcntl.h>\n#include <unistd.h>\n"
			     "int access(const char *path, int mode) {\n"
			     "  return strstr(path, \".raw\") ? raise(SIGKILL) : "
			     "faccessat(AT_FDCWD, path, mode, 0); }\n");
	must("cc -shared -fPIC kill.c -o kill.so");
	assert_ends_and_loses_nothing("env LD_PRELOAD=./kill.so sample-merge", "killed by SIGKILL");
}

static void a_process_that_cannot_load_its_mpi_ends_the_merge(void **state)
{
	use_mpi(state);
	must("mkdir -p bin lib/sample-run && cp \"$BUILD/bin/sample-merge\" bin && "
	     "touch lib/sample-run/libsample-machine-{openmpi,mpich}.so");
	assert_ends_and_loses_nothing("bin/sample-merge", "cannot use");
}

// Returns what was written to standard error meanwhile.
static const char *show_progress_on(int writing, int reading)
{
	int kept = dup(STDERR_FILENO);
	dup2(writing, STDERR_FILENO);
	progress_show("reading files", 0, 20);
	g_usleep(G_USEC_PER_SEC);
	progress_show("reading files", 7, 20);
	progress_show(NULL, 0, 0);
	dprintf(STDERR_FILENO, ".");
	dup2(kept, STDERR_FILENO);
	close(kept);
	g_autoptr(GString) shown = g_string_new(NULL);
	for (char byte; read(reading, &byte, 1) == 1 && byte != '.';)
		g_string_append_c(shown, byte);
	close(writing);
	close(reading);
	return text("%s", shown->str);
}

static void progress_shows_only_on_a_terminal_and_is_wiped(void **state G_GNUC_UNUSED)
{
	int terminal = posix_openpt(O_RDWR | O_NOCTTY), ends[2];
	assert_true(terminal >= 0 && !grantpt(terminal) && !unlockpt(terminal));
	const char *line = "Merging: reading files, 7 of 20";
	assert_string_equal(
		show_progress_on(open(ptsname(terminal), O_WRONLY | O_NOCTTY), terminal),
		text("\r%s\r\r%*s\r", line, (int)strlen(line), ""));
	assert_int_equal(pipe(ends), 0);
	assert_string_equal(show_progress_on(ends[1], ends[0]), "");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		OPEN_MPI_TEST(real_runs_merge_the_same_in_any_team),
		OPEN_MPI_TEST(every_kind_of_wait_is_the_same_in_any_team),
		BOTH_MPIS_TEST(there_may_be_more_processes_than_files),
		MPICH_TEST(many_files_go_in_several_messages),
		OPEN_MPI_TEST(files_that_a_process_cannot_see_are_read_by_another),
		BOTH_MPIS_TEST(a_process_that_is_killed_ends_the_merge),
		BOTH_MPIS_TEST(a_process_that_cannot_load_its_mpi_ends_the_merge),
		SCRATCH_TEST(progress_shows_only_on_a_terminal_and_is_wiped),
	};
	return RUN_TESTS(tests, argc, argv);
}
