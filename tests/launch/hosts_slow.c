// A job over two hosts, which are namespaces with their own names, process IDs and clocks.
#include "tests/mpi-shim/mpi_support.h"

#include "base/cursor.h"
#include "format/raw.h"

#include <string.h>

#define CLUSTER "\"$PROGRAMS/hosts/cluster.sh\" "
#define REMOTE_SHELL "\"$PROGRAMS/hosts/remote-shell.sh\""
// Both ranks get the same process ID.
#define RANK "bash -c 'echo 4999 >/proc/sys/kernel/ns_last_pid; ./plant ring 40000 20 200 2000; :'"

static const char *run_on_two_hosts(void **state, const char *directory)
{
	use_mpi(state);
	skip_unless(CLUSTER REMOTE_SHELL " two true", "namespaces are not allowed here");
	// Over TCP, MPICH 4.0 often hangs in MPI_Finalize, with or without a profiler.
	const char *launcher =
		g_str_equal(*state, "mpich")
			? "-launcher ssh -launcher-exec " REMOTE_SHELL
			  " -hosts one,two -genv UCX_TLS self,sysv"
			: "--mca plm_rsh_agent " REMOTE_SHELL " --mca plm_rsh_no_tree_spawn 1 "
			  "--leave-session-attached --mca btl self,tcp --bind-to none -H one,two";
	must("$MPICC -O2 -g \"$PROGRAMS/waits/plant.c\" -o plant");
	return must("unset HYDRA_IFACE ${!OMPI_MCA_oob@} ${!OMPI_MCA_btl@}; " CLUSTER
		    "sample-run -q --keep-raw -o %s $MPIRUN %s -np 2 " RANK,
		    directory, launcher)
		.out;
}

static json_t *rank_on(json_t *report, const char *host)
{
	return row_of(report, "ranks", "host", host);
}

// Time without a CPU has a finding of its own, which takes the waiting that it caused.
static void assert_rank_1_is_blamed(json_t *report, const char *output)
{
	json_t *run = json_object_get(report, "run");
	assert_true(run_is_complete(report));
	assert_near(number_of(run, "hosts"), 2, 0);
	double margin_s = 0.03 * number_of(run, "time_s") + number_after(output, "lost ");
	json_t *site = row_of(report, "mpi", "call", "MPI_Waitall");
	assert_near(number_of(site, "calls"), 400, 0);
	// Where a rank has lost its CPU in most calls, the waiting is unknown.
	if (json_is_null(json_object_get(site, "wait_s")))
		skip_if_crowded(output);
	assert_near(number_of(site, "wait_s"), number_after(output, "waited "), margin_s);
	skip_if_crowded(output);
	json_t *finding = row_of(report, "findings", "cause_function", "remesh");
	assert_string_equal(string_of(finding, "property"), "late_sender");
	assert_near(number_of(finding, "cause_rank"), 1, 0);
}

// Every date in the records of a block. They all have nine bytes, as no other number has.
static void shift_dates(uint8_t *records, size_t size, int64_t by_ns)
{
	const int64_t now_ns = 1000 * g_get_real_time(), hour_ns = 3600000000000;
	for (size_t at = 0; at + 9 <= size; at++) {
		struct cursor cursor = {.at = records + at, .end = records + at + 9};
		int64_t date = (int64_t)cursor_number(&cursor);
		if (cursor.failed || llabs(date - now_ns) > hour_ns)
			continue;
		for (int i = 0; i < 9; i++)
			records[at + i] = ((date + by_ns) >> 7 * i & 0x7f) | (i < 8 ? 0x80 : 0);
	}
}

// A time namespace leaves the time of day alone, so that is set ahead in the host's files.
static void set_date_ahead(const char *pattern, int64_t by_ns)
{
	g_auto(GStrv) paths = g_strsplit(must("printf '%%s ' %s", pattern).out, " ", -1);
	for (char **path = paths; **path; path++) {
		g_autofree uint8_t *bytes = NULL;
		gsize size;
		assert_true(g_file_get_contents(*path, (char **)&bytes, &size, NULL));
		struct raw_block_header block;
		for (size_t at = sizeof(struct raw_header); at < size;
		     at += sizeof block + block.size) {
			memcpy(&block, bytes + at, sizeof block);
			shift_dates(bytes + at + sizeof block, block.size, by_ns);
			block.checksum = raw_checksum(bytes + at + sizeof block, block.size);
			memcpy(bytes + at, &block, sizeof block);
		}
		assert_true(g_file_set_contents(*path, (char *)bytes, (gssize)size, NULL));
	}
}

static void remote_ranks_are_profiled_and_their_clocks_aligned(void **state)
{
	const char *output = run_on_two_hosts(state, "p");
	must("ls p/raw/one-5000-*.raw p/raw/two-5000-*.raw");
	json_t *report = report_json("p");
	assert_near(number_of(rank_on(report, "two"), "rank"), 1, 0);
	assert_rank_1_is_blamed(report, output);

	must("mkdir ahead && cp -r p/raw ahead && rm ahead/raw/job");
	set_date_ahead("ahead/raw/two-*.raw", 7000000000);
	assert_int_not_equal(shell("diff -rq -x job p/raw ahead/raw").status, 0);
	json_t *ahead = report_json("ahead");
	assert_rank_1_is_blamed(ahead, output);
	assert_between(number_of(json_object_get(ahead, "run"), "wall_s"), 0.8,
		       number_of(json_object_get(report, "run"), "wall_s"));
}

static void a_host_with_its_own_disk_is_missing_until_its_files_are_gathered(void **state)
{
	must("mkdir shared two.disk");
	const char *output = run_on_two_hosts(state, "shared/p");
	const char *summary = must("sample-report shared/p | tr '\\n' ' '").out;
	assert_contains(summary, "Rank 1 of 2 is missing");
	assert_contains(summary, "sample-merge");
	assert_false(run_is_complete(report_json("shared/p")));
	must("cp two.disk/p/raw/*.raw shared/p/raw && sample-merge shared/p");
	assert_rank_1_is_blamed(report_json("shared/p"), output);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(remote_ranks_are_profiled_and_their_clocks_aligned),
		OPEN_MPI_TEST(a_host_with_its_own_disk_is_missing_until_its_files_are_gathered),
	};
	return RUN_TESTS(tests, argc, argv);
}
