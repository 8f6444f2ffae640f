// The bundle on systems that are older than the one that made it, and lack its libraries.
#include "tests/sampler/count_support.h"

#define BUNDLE "sample-run-" VERSION "-x86_64"
#define ARCHIVE "\"$SOURCE/" BUNDLE ".tar.xz\""
#define HOME "\"$BUILD/debian-11/home/user\""

// Runs a script as an ordinary user, in a home that holds the archive and the programs' sources.
static struct outcome on_debian_11(const char *script)
{
	write_file("script", script);
	return must("home=" HOME "; find \"$home\" -mindepth 1 -delete &&"
		    "cp script " ARCHIVE
		    " \"$PROGRAMS\"/hosts/* \"$SOURCE\"/examples/reactor/* \"$home\" &&"
		    "cp \"$BUILD\"/lib/sample-run/libsample-run.so \"$home\" &&"
		    "\"$SOURCE/tests/systems/debian.sh\" bullseye \"$BUILD/debian-11\" "
		    "$(env | grep ^OMPI_MCA) su user -s /bin/bash -c 'cd && bash -e script'");
}

static json_t *assert_whole_stacks(const char *profile)
{
	json_t *report = report_json(profile), *run = json_object_get(report, "run");
	assert_true(run_is_complete(report));
	assert_between(number_of(run, "complete_stacks_pct"), 95, 100);
	return report;
}

static void an_ordinary_user_gets_the_first_screen_and_counts(void **state G_GNUC_UNUSED)
{
	struct outcome outcome = on_debian_11(
		"mkdir 'my tools'; tar -C 'my tools' -xf *.tar.xz; PATH=$PWD/my\\ tools/" BUNDLE
		"/bin:$PATH\n"
		"mpif90 -O2 -g {mesh,halo,sparse,chemistry,detector,exact,reactor}.f90 -o reactor\n"
		"sample-run --check\n"
		"sample-run --count --trace -o p mpirun -np 2 ./reactor\n"
		"sample-annotate -p p --asm react\n"
		"sample-report p --view loops\n"
		"sample-export --format otf2 -o trace p; test -s trace/*.otf2\n"
		"mpirun -np 2 sample-run -o q ./reactor; mpirun -np 2 sample-merge q");
	assert_contains(
		outcome.out,
		"`mpirun (Open MPI) 4.1.0` is of the Open MPI family: its calls are timed.");
	assert_contains(outcome.out, "mulsd");
	assert_contains(outcome.out, "q/profile.db holds 2 ranks");
	assert_lacks(outcome.err, "one process does all the work");
	assert_contains(outcome.err, "reactor (gfortran 10.2.1 -O2): 2 ranks x 1 thread");
	assert_contains(outcome.out, "chemistry.f90:36-37");
	assert_contains(outcome.err, "Gflop/s");
	assert_contains(outcome.err, "In a browser: p/profile.html");
	json_t *report = assert_whole_stacks(HOME "/p");
	assert_string_equal(counts_of(report), "counted");
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Waitall"), "calls"), 800, 0);
}

static void the_module_file_and_a_launchers_copy_find_it(void **state G_GNUC_UNUSED)
{
	on_debian_11("tar -xf *.tar.xz; . /usr/share/modules/init/bash\n"
		     "module use $PWD/" BUNDLE "/share/modulefiles; module load sample-run\n"
		     "cc -O2 -g serial.c -o serial\n"
		     "./copying-launcher.sh sample-run -o p ./serial; sample-merge p");
	row_of(assert_whole_stacks(HOME "/p"), "functions", "name", "work");
}

// Nor may one that the program loads later be mistaken for one of ours.
static void the_program_gets_none_of_its_libraries(void **state G_GNUC_UNUSED)
{
	const char *out =
		on_debian_11("tar -xf *.tar.xz; " BUNDLE "/bin/sample-run -q -o p sh -c "
			     "'echo \"path [$LD_LIBRARY_PATH]\"; echo $LD_PRELOAD'\n"
			     "cd " BUNDLE "/lib/sample-run\n"
			     "readelf -d libsample-* | grep SONAME | grep -vc libsample- || :")
			.out;
	assert_string_equal(out,
			    "path []\n/home/user/" BUNDLE "/lib/sample-run/libsample-run.so\n0\n");
}

// As when a job's ranks are in a container.
static void the_preload_of_a_plain_build_lets_a_program_run(void **state G_GNUC_UNUSED)
{
	on_debian_11("cc -O2 -g serial.c -o serial; mkdir -p p/raw\n"
		     "SAMPLE_RUN_SETTINGS=\"250 1 key $PWD/p/raw\" "
		     "LD_PRELOAD=$PWD/libsample-run.so ./serial");
	assert_true(run_is_complete(report_json(HOME "/p")));
}

// The root holds nothing but that glibc, the bundle, and an MPI that has the standard ABI.
static void it_runs_on_glibc_2_28_itself(void **state G_GNUC_UNUSED)
{
	write_file("script",
		   "old=$BUILD/bundle-parts/x86_64-conda-linux-gnu/sysroot mpi=$BUILD/mpi5/mpich\n"
		   "mkdir -p root/{proc,dev,sys,tmp} \"root$mpi\"; cp -a \"$old/lib64\" root\n"
		   "tar -C root -xf " ARCHIVE "\n"
		   "cc --sysroot=\"$old\" -B\"$old/usr/lib64\" -O2 -g -DMPI_ABI -I\"$mpi/include\" "
		   "  \"$PROGRAMS/profile/ranks.c\" \"$mpi/lib/libmpi_abi.so\" "
		   "-Wl,-rpath,\"$mpi/lib\" -o root/ranks\n"
		   "for folder in /proc /dev /sys \"$mpi\"; do mount --rbind \"$folder\" "
		   "\"root$folder\"; done\n"
		   "PATH=$PATH:/usr/sbin; chroot root /lib64/libc.so.6\n"
		   "chroot root /" BUNDLE "/bin/sample-run --count -o p \"$mpi/bin/mpiexec\" "
		   "-launcher fork -hosts 127.0.0.1 -np 2 /ranks");
	struct outcome outcome = must("unshare --mount bash -e script");
	assert_contains(outcome.out, "release version 2.28");
	assert_contains(outcome.err, "In a browser: p/profile.html");
	json_t *report = assert_whole_stacks("root/p");
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Barrier"), "calls"), 4, 0);
	assert_between(number_of(row_of(report, "functions", "name", "work"), "instructions"), 1e6,
		       1e11);
}

// As in a container of CentOS 7, whose C library ends the process when a bare thread returns.
static void a_program_on_glibc_2_17_runs_to_its_end(void **state G_GNUC_UNUSED)
{
	must("old=$BUILD/glibc-2.17/x86_64-conda-linux-gnu/sysroot; tar -xf " ARCHIVE " &&"
	     "cc --sysroot=\"$old\" -B\"$old/usr/lib64\" -O2 -g \"$PROGRAMS/hosts/serial.c\" -o "
	     "serial "
	     "  "
	     "-Wl,--dynamic-linker=\"$old/lib64/ld-2.17.so\",--disable-new-dtags,-rpath,\"$old/"
	     "lib64\" &&" BUNDLE "/bin/sample-run -o p ./serial");
	row_of(assert_whole_stacks("p"), "functions", "name", "work");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(an_ordinary_user_gets_the_first_screen_and_counts),
		SCRATCH_TEST(the_module_file_and_a_launchers_copy_find_it),
		SCRATCH_TEST(the_program_gets_none_of_its_libraries),
		SCRATCH_TEST(the_preload_of_a_plain_build_lets_a_program_run),
		SCRATCH_TEST(it_runs_on_glibc_2_28_itself),
		SCRATCH_TEST(a_program_on_glibc_2_17_runs_to_its_end),
	};
	return RUN_TESTS(tests, argc, argv);
}
