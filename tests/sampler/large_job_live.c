// Processes that take themselves for ranks of a large job: their turns, and their host's file.
#include "tests/support/support.h"

// Bash spins for as long as it is told, and then runs a command.
#define SPIN                                                                                       \
	"spin() { PMI_RANK=$1 PMI_SIZE=$2 bash -c 'end=$((${EPOCHREALTIME/[.,]} + $0 * 100000)); " \
	"while ((${EPOCHREALTIME/[.,]} < end)); do :; done; eval \"$1\"' $3 \"${4:-:}\"; }\n"

// `spin RANK SIZE TENTHS [COMMAND]` is a rank.
static void run_job(const char *script)
{
	write_file("job.sh", text(SPIN "%s\nwait", script));
	must("sample-run -q --keep-raw -o p bash job.sh");
}

static void assert_ran(json_t *report, int rank, const char *ending, double least_s)
{
	json_t *process = process_of_rank(report, rank);
	assert_non_null(process);
	assert_string_equal(string_of(process, "ending"), ending);
	assert_between(number_of(process, "wall_s"), least_s, 100);
}

static void the_ranks_of_a_host_share_one_file(void **state G_GNUC_UNUSED)
{
	run_job("for rank in 0 1 2 50 99; do spin $rank 100 15 & done");
	assert_string_equal(must("ls p/raw/*.host.raw | wc -l").out, "1\n");
	json_t *report = report_json("p");
	must("mkdir -p q/raw && cp p/raw/*.host.raw q/raw");
	json_t *gathered = report_json("q");
	assert_int_equal(json_array_size(json_object_get(gathered, "processes")), 5);
	for (const int *rank = (const int[]){0, 1, 2, 50, 99, -1}; *rank >= 0; rank++) {
		assert_ran(report, *rank, "exit", 1.5);
		assert_ran(gathered, *rank, "exit", 1.5);
	}
	assert_lacks(must("sample-report p").out, "corrupt");
}

static void a_rank_writes_in_its_turn_and_at_its_end(void **state G_GNUC_UNUSED)
{
	// The turn of rank 0 comes at once, and that of the others after 90 s.
	run_job("spin 0 100000 10 'kill -9 $$' & spin 90000 100000 10 'kill -9 $$' &"
		"spin 90001 100000 10 & spin 90002 100000 10 'kill -TERM $$' &");
	json_t *report = report_json("p");
	assert_non_null(process_of_rank(report, 0));
	assert_null(process_of_rank(report, 90000));
	assert_ran(report, 90001, "exit", 1);
	assert_ran(report, 90002, "signal", 1);
}

static void a_killed_rank_keeps_what_it_wrote_in_its_last_turn(void **state G_GNUC_UNUSED)
{
	run_job("spin 250 500 25 'kill -9 $$'");
	assert_ran(report_json("p"), 250, "killed", 1.5);
}

static void a_host_file_that_is_removed_or_emptied_is_written_again(void **state G_GNUC_UNUSED)
{
	const char *const harms[] = {"rm p/raw/*.host.raw", "truncate -s 0 p/raw/*.host.raw"};
	for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
		must("rm -rf p harmed");
		run_job(text("for rank in 0 1; do spin $rank 100 10 'until [ -e harmed ]; do :; "
			     "done' & done\n"
			     "until [ -s p/raw/*.host.raw ]; do sleep 0.1; done; sleep 0.3; %s; : "
			     "> harmed",
			     harms[i]));
		json_t *report = report_json("p");
		assert_ran(report, 0, "exit", 1);
		assert_ran(report, 1, "exit", 1);
	}
}

static void a_host_file_that_is_moved_keeps_its_latest_snapshots(void **state G_GNUC_UNUSED)
{
	// The second count is on new call paths, so the snapshot outgrows its first place.
	write_file("job.sh",
		   SPIN "spin 0 100 5 'f() { if (($1)); then f $(($1 - 1)); else for i in "
			"{1..3000}; do :; done; fi; }; "
			"for depth in {1..60}; do f $depth; done; sleep 0.5; mv p q; sleep 2; :'");
	must("sample-run -q -r 2000 -o p bash job.sh");
	assert_ran(report_json("q"), 0, "exit", 3);
}

static void damage_costs_only_the_processes_that_it_meets(void **state G_GNUC_UNUSED)
{
	run_job("spin 90000 100000 1; spin 90001 100000 1");
	must("printf X | dd of=$(ls p/raw/*.host.raw) conv=notrunc && sample-merge p");
	json_t *report = report_json("p");
	assert_null(process_of_rank(report, 90000));
	assert_ran(report, 90001, "exit", 0.1);
	assert_contains(must("sample-report p | tr -s ' \\n' ' '").out,
			".host.raw: corrupt or cut short at byte 0");
}

static void under_a_limit_on_file_size_each_rank_has_its_own(void **state G_GNUC_UNUSED)
{
	run_job("ulimit -f 10000; spin 7 100 5");
	must("! ls p/raw/*.host.raw");
	assert_ran(report_json("p"), 7, "exit", 0.5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_ranks_of_a_host_share_one_file),
		SCRATCH_TEST(a_rank_writes_in_its_turn_and_at_its_end),
		SCRATCH_TEST(a_killed_rank_keeps_what_it_wrote_in_its_last_turn),
		SCRATCH_TEST(a_host_file_that_is_removed_or_emptied_is_written_again),
		SCRATCH_TEST(a_host_file_that_is_moved_keeps_its_latest_snapshots),
		SCRATCH_TEST(damage_costs_only_the_processes_that_it_meets),
		SCRATCH_TEST(under_a_limit_on_file_size_each_rank_has_its_own),
	};
	return RUN_TESTS(tests, argc, argv);
}
