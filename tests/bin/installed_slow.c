// The installed product, from the archive, a clone and the Debian package, on Debian's hpcc and
// LAMMPS.
#include "tests/support/support.h"

#include <string.h>

// The installed tree is moved, and its source removed, before it is used.
#define INSTALL                                                                                    \
	"(cd source && env -u MAKEFLAGS make -j2 install PREFIX='/opt/sample run' "                \
	"DESTDIR=\"$PWD/../staged\") > log &&"                                                     \
	"mv 'staged/opt/sample run' 'déplacé ici' && rm -rf source"
#define INSTALLED "PATH=\"$PWD/déplacé ici/bin:$PATH\"; "

static void check_lammps(void)
{
	skip_unless("command -v lmp && sed 's/^run.*/run 4000/' "
		    "/usr/share/lammps/examples/melt/in.melt > in.melt",
		    "LAMMPS and its examples are not installed");
	const char *out = must(INSTALLED "sample-run -o melt mpirun -np 2 lmp -in in.melt | grep "
					 "'^Pair  *|' | cut -d '|' -f 3")
				  .out;
	// On a busy machine the waits for a rank without a CPU may be longer than any routine.
	json_t *report = report_json("melt"), *first = row_of(report, "functions", "kind", "code");
	assert_string_equal(string_of(first, "name"), "LAMMPS_NS::PairLJCut::compute");
	// LAMMPS's timer also runs while a rank has no CPU, which the profile shows on rows of its
	// own.
	double pair = 2 * number_after(out, ""), paused = 0;
	for (const char **state = (const char *[]){"[waiting for a CPU]", "[blocked]", NULL};
	     *state; state++)
		paused += find_row(report, "functions", "name", *state)
				  ? number_of(row_of(report, "functions", "name", *state), "self_s")
				  : 0;
	assert_between(number_of(first, "self_s"), 0.9 * pair - paused, 1.1 * pair);
	assert_between(number_of(json_object_get(report, "run"), "complete_stacks_pct"), 99, 100);
	assert_between(number_of(row_of(report, "functions", "name", "MPI_Send"), "samples"), 1,
		       1e9);
}

static void check_hpcc(void)
{
	// The example's own size is too little work to sample on a fast CPU.
	skip_unless("command -v hpcc && sed 's/^2 *Ps/1 Ps/; s/^1000 *Ns/2500 Ns/' "
		    "/usr/share/doc/hpcc/examples/_hpccinf.txt > hpccinf.txt",
		    "hpcc is not installed");
	must(INSTALLED "sample-run -o bench mpirun -np 2 hpcc && grep -x Success=1 hpccoutf.txt");
	json_t *report = report_json("bench"), *run = json_object_get(report, "run");
	assert_true(json_is_true(json_object_get(run, "complete")));
	assert_near(number_of(run, "ranks"), 2, 0);
	assert_between(number_of(row_of(report, "modules", "name", "hpcc"), "self_s"), 0.1, 1e3);
	assert_between(number_of(row_of(report, "functions", "name", "MPI_Alltoall"), "calls"), 2,
		       1e9);
}

static void the_archive_installs_and_profiles_real_codes(void **state G_GNUC_UNUSED)
{
	must("mkdir copy source && tar -C \"$SOURCE\" --exclude=./build --exclude=./.git -c . | "
	     "tar -C copy -x &&"
	     "rm -f copy/*.tar.gz && make -C copy dist && tar -C source --strip-components=1 -xf "
	     "copy/*.tar.gz && rm -rf copy &&" INSTALL);
	check_lammps();
	check_hpcc();
}

static void a_clone_installs_and_profiles_real_codes(void **state G_GNUC_UNUSED)
{
	skip_unless("git clone -q \"file://$SOURCE\" source", "this tree is no git repository");
	must(INSTALL);
	check_lammps();
	check_hpcc();
}

// dpkg installs it in a root of its own, with the system's list of packages to meet its needs.
static void the_debian_package_installs_and_profiles_lammps(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v dpkg-shlibdeps", "this system does not make Debian packages");
	must("env -u MAKEFLAGS make -s -C \"$SOURCE\" B=\"$BUILD\" deb DEB_FOLDER=\"$PWD\" &&"
	     "mkdir -p root/var/lib/dpkg/{info,updates} && cp /var/lib/dpkg/status "
	     "root/var/lib/dpkg &&"
	     "PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --force-not-root --no-triggers --log=log "
	     "-i sample-run_*.deb 2> warnings &&"
	     "ln -s root/usr 'déplacé ici'");
	check_lammps();
}

static void uninstall_removes_all_that_was_installed(void **state G_GNUC_UNUSED)
{
	must("make -C \"$SOURCE\" B=\"$BUILD\" install PREFIX=\"$PWD/a prefix\" && test -f 'a "
	     "prefix/share/man/man1/sample-run.1' &&"
	     "make -C \"$SOURCE\" uninstall PREFIX=\"$PWD/a prefix\"");
	assert_string_equal(must("find . ! -type d").out, "");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_archive_installs_and_profiles_real_codes),
		SCRATCH_TEST(a_clone_installs_and_profiles_real_codes),
		SCRATCH_TEST(the_debian_package_installs_and_profiles_lammps),
		SCRATCH_TEST(uninstall_removes_all_that_was_installed),
	};
	return RUN_TESTS(tests, argc, argv);
}
