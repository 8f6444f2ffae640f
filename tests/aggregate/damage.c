// Damaged, foreign and old files, and merges that fail.
#include "aggregate/raw/reader.h"
#include "profile/database.h"
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <string.h>

static void write_job(void)
{
	must("rm -rf p");
	for (int rank = 0; rank < 3; rank++)
		synthetic_write(
			text("p/raw/%d.raw", rank),
			&(struct synthetic_process){
				rank, 3, RAW_EXITED,
				.threads = {{.stacks = "main;work 1000\nmain;MPI_Wait 10"}}});
}

static void assert_rank_1_is_lost(const char *damage, const char *warning)
{
	write_job();
	must("cd p/raw && %s", damage);
	struct outcome report = must("sample-report p | tr -s ' \\n' ' '");
	assert_contains(report.out, warning);
	assert_contains(report.out, "Rank 1 of 3 is missing");
	json_t *json = report_json("p");
	assert_true(json_is_false(json_object_get(json_object_get(json, "run"), "complete")));
	assert_near(number_of(row_of(json, "functions", "name", "[work]"), "self_s"), 2, 1e-6);
	must("test -f p/raw/0.raw -a -f p/profile.db");
}

static void a_bad_raw_file_costs_only_its_process(void **state G_GNUC_UNUSED)
{
	assert_rank_1_is_lost("rm 1.raw", "no readable file");
	assert_rank_1_is_lost(": > 1.raw", "1.raw: empty");
	assert_rank_1_is_lost("truncate -s 60 1.raw", "1.raw: cut short at byte 24");
	assert_rank_1_is_lost("printf X | dd of=1.raw bs=1 seek=50 conv=notrunc", "wrong checksum");
	assert_rank_1_is_lost("echo some text > 1.raw", "not a raw file");
	assert_rank_1_is_lost("printf '\\x09' | dd of=1.raw bs=1 seek=8 conv=notrunc",
			      "newer sample-run (raw format 9");
	assert_rank_1_is_lost("rm 1.raw; mkfifo 1.raw", "not a regular file");
}

static void a_file_cut_late_keeps_what_was_written(void **state G_GNUC_UNUSED)
{
	write_job();
	must("truncate -s -3 p/raw/1.raw");
	json_t *report = report_json("p");
	assert_near(number_of(row_of(report, "functions", "name", "[work]"), "self_s"), 3, 1e-6);
	assert_true(json_is_false(json_object_get(json_object_get(report, "run"), "complete")));
	assert_contains(must("sample-report p").out, "(rank 1): cut short");
}

static void a_file_of_another_run_is_not_mixed_in(void **state G_GNUC_UNUSED)
{
	write_job();
	synthetic_write("p/raw/9.raw",
			&(struct synthetic_process){0, 1, RAW_EXITED, .job = "other",
						    .threads = {{.stacks = "main;stranger 5"}}});
	assert_null(find_row(report_json("p"), "functions", "name", "[stranger]"));
	assert_contains(must("sample-report p").out, "belongs to another run");
}

static void a_file_that_arrives_late_is_merged_in(void **state G_GNUC_UNUSED)
{
	write_job();
	must("mv p/raw/2.raw . && sample-merge p && mv 2.raw p/raw");
	assert_true(json_is_true(
		json_object_get(json_object_get(report_json("p"), "run"), "complete")));
}

static void no_change_to_a_raw_files_records_goes_unnoticed(void **state G_GNUC_UNUSED)
{
	write_job();
	g_autofree char *bytes = NULL;
	size_t size;
	assert_true(g_file_get_contents("p/raw/0.raw", &bytes, &size, NULL));
	for (size_t at = sizeof(struct raw_header); at < size; at++) {
		bytes[at] ^= 0x10;
		g_autoptr(RawProcess) changed = raw_process_parse(bytes, size, NULL);
		assert_true(!changed || changed->damage);
		bytes[at] ^= 0x10;
		g_autoptr(RawProcess) cut = raw_process_parse(bytes, at, NULL);
		assert_true(!cut || cut->ending == RAW_RUNNING);
	}
}

static void assert_refused(const char *damage, const char *cause)
{
	write_job();
	must("sample-merge p && test ! -e p/raw && %s", damage);
	struct outcome report = shell("sample-report p");
	assert_int_equal(report.status, 1);
	assert_contains(report.err, "p/profile.db: ");
	assert_contains(report.err, cause);
}

static void a_bad_database_is_refused_with_the_cause(void **state G_GNUC_UNUSED)
{
	assert_refused("echo some text > p/profile.db", "not a profile of sample-run");
	assert_refused(": > p/profile.db", "not a profile of sample-run");
	assert_refused("truncate -s 20000 p/profile.db", "damaged");
	assert_refused("LC_ALL=C sed -i 's/\\[work\\]/[walk]/' p/profile.db",
		       "functions does not match its checksum");
	assert_refused("printf '\\x07' | dd of=p/profile.db bs=1 seek=63 conv=notrunc",
		       "newer sample-run (profile format 7");
	assert_contains(shell("mkdir empty; sample-report empty").err, "not a profile");
	assert_contains(shell("sample-report absent").err, "No such file");
	assert_contains(shell("cd empty; sample-report").err, "no profile in this directory");
}

static void an_impossible_id_is_refused(void **state G_GNUC_UNUSED)
{
	write_job();
	must("sample-merge p");
	g_autoptr(Profile) profile = database_read("p/profile.db", true, NULL);
	context_at(profile, 0)->parent = 0;
	assert_true(database_write(profile, "p/profile.db", NULL));
	assert_contains(shell("sample-report p").err, "row 0 of table contexts is impossible");
}

static void a_merge_that_cannot_write_loses_nothing(void **state G_GNUC_UNUSED)
{
	write_job();
	struct outcome merge = shell("ulimit -f 8; sample-merge p");
	assert_int_equal(merge.status, 1);
	assert_contains(merge.err, "cannot write p/profile.db");
	assert_string_equal(must("ls p p/raw").out, "p:\nraw\n\np/raw:\n0.raw\n1.raw\n2.raw\n");
	assert_contains(must("ulimit -f 8; sample-report p").out, "[work]");
	assert_string_equal(must("sample-merge p >&2; ls p").out, "profile.db\nprofile.html\n");
}

static void a_merge_killed_at_any_moment_can_run_again(void **state G_GNUC_UNUSED)
{
	for (int rank = 0; rank < 300; rank++)
		synthetic_write(
			text("whole/raw/%d.raw", rank),
			&(struct synthetic_process){rank, 300, RAW_EXITED,
						    .threads = {{.stacks = "main;work 1000"}}});
	for (int ms = 1; ms < 400; ms += 1 + ms / 4) {
		must("rm -rf p; cp -r whole p; timeout -s KILL %d.%03d sample-merge p; "
		     "sample-merge p",
		     ms / 1000, ms % 1000);
		assert_near(number_of(row_of(report_json("p"), "functions", "name", "[work]"),
				      "self_s"),
			    300, 1e-6);
		assert_string_equal(must("ls p").out, "profile.db\nprofile.html\n");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_bad_raw_file_costs_only_its_process),
		SCRATCH_TEST(a_file_cut_late_keeps_what_was_written),
		SCRATCH_TEST(a_file_of_another_run_is_not_mixed_in),
		SCRATCH_TEST(a_file_that_arrives_late_is_merged_in),
		SCRATCH_TEST(no_change_to_a_raw_files_records_goes_unnoticed),
		SCRATCH_TEST(a_bad_database_is_refused_with_the_cause),
		SCRATCH_TEST(an_impossible_id_is_refused),
		SCRATCH_TEST(a_merge_that_cannot_write_loses_nothing),
		SCRATCH_TEST(a_merge_killed_at_any_moment_can_run_again),
	};
	return RUN_TESTS(tests, argc, argv);
}
