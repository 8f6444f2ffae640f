// The logic of waits, on raw files whose every moment is known. Times are in ms.
#include "sampler/safe/output/raw_writer.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define N RAW_NUMBER
#define S RAW_STRING

enum {
	MS = 1000000,
	EPOCH_MS = 1000,
	BETWEEN_POLLS_MS = 9,
	MOST_RANKS = 4
};

// The nodes of every rank: main, two routines and the call below it, and a cell for each.
enum {
	START = 1,
	MAIN,
	WORK,
	EXTRA,
	CALL,
	WORK_CELL,
	EXTRA_CELL,
	CALL_CELL,
};

static struct rank {
	struct raw_writer writer;
	int now, since, ahead, calls, call_ms, ran_ms[2], lost_ms;
	int polls, main_ms, calls_without_comm_event;
	int posted_ms; // how long before its next call that call's requests were posted
	unsigned nodes, comm_events, intervals;
	const char *name;
	struct {
		unsigned calls, ms;
	} classes[RAW_CLASSES];
} ranks[MOST_RANKS];
static int size;

static uint64_t ticks_at(int rank, int ms)
{
	return (uint64_t)(EPOCH_MS + ms + ranks[rank].ahead) * MS;
}

static void begin_rank(int rank, const char *call, const char *host)
{
	static const char *const frames[] = {"start", "main", "work", "extra"};
	struct raw_writer *writer = &ranks[rank].writer;
	ranks[rank] = (struct rank){.nodes = CALL_CELL, .name = call};
	g_mkdir_with_parents("p/raw", 0777);
	raw_writer_begin(writer, open(text("p/raw/%d.raw", rank), O_WRONLY | O_CREAT, 0666), 0);
	raw_put(writer, RAW_PROCESS, S(host), S("job"), S("/absent/app"), S("app"), N(100 + rank),
		N(1), N(0), N(0), N(1000));
	raw_put(writer, RAW_RANK, N(rank + 1), N(size), N(RAW_MPI_FINISHED));
	raw_put(writer, RAW_CLOCK_RATE, N(0), N(0), N(1ULL << 32));
	raw_put(writer, RAW_THREAD, N(0));
	for (unsigned i = 0; i < G_N_ELEMENTS(frames); i++) {
		raw_put(writer, RAW_MODULE, N(i), S(text("[synthetic]/%s", frames[i])),
			S(text("%02x", (unsigned)i)));
		raw_put(writer, RAW_NODE, N(START + i), N(MIN(i, MAIN)), N(RAW_FRAME), N(i + 1),
			N(1));
	}
	raw_put(writer, RAW_SITE, N(0), S(call), N(MAIN), N(1));
	raw_put(writer, RAW_NODE, N(CALL), N(MAIN), N(RAW_CALL), N(0));
	for (unsigned i = 0; i < 3; i++)
		raw_put(writer, RAW_NODE, N(WORK_CELL + i), N(WORK + i), N(RAW_CELL),
			N(WORK + i == CALL ? RAW_CALL_NS : RAW_SAMPLED_NS));
}

static void begin_job(int count, const char *call)
{
	size = count;
	for (int rank = 0; rank < size; rank++)
		begin_rank(rank, call, "node");
}

static void remember(int id, enum raw_activity activity, unsigned node, int from, int lead_up)
{
	struct rank *rank = &ranks[id];
	uint64_t ns = (uint64_t)(rank->now - from) * MS;
	unsigned slot = rank->intervals++;
	raw_put(&rank->writer, RAW_LEAD_UP, N(slot), N(50), N(lead_up), N(activity), N(node),
		N(ticks_at(id, rank->now)), N(ns), N(ns));
}

static void spend(int id, enum raw_activity activity, unsigned node, int ms)
{
	struct rank *rank = &ranks[id];
	rank->now += ms;
	*(activity == RAW_RAN ? &rank->ran_ms[node - WORK] : &rank->lost_ms) += ms;
	remember(id, activity, node, rank->now - ms, rank->calls + 1);
}

static void run_without_lead_up(int id, unsigned node, int ms)
{
	ranks[id].now += ms;
	ranks[id].ran_ms[node - WORK] += ms;
}

struct part {
	uint64_t id; // 0 ends a list, and leaves the call out of the log
	enum raw_role role;
	int peer;
};
#define PARTS(...) ((const struct part[]){__VA_ARGS__, {0}})

static void log_call(int id, int end, const struct part *parts)
{
	struct rank *rank = &ranks[id];
	int start = rank->now, count = 0, ms = end - start;
	rank->now = end;
	rank->calls++;
	while (parts[count].id)
		count++;
	for (int i = 0; i < count; i++, rank->comm_events++)
		raw_put(&rank->writer, RAW_COMM_EVENT, N(rank->comm_events), N(50), N(parts[i].id),
			N(parts[i].role), N(parts[i].peer + 1), N(0), N(ms ? CALL : 0),
			N(rank->calls), N(count), N(ticks_at(id, end)), N((uint64_t)ms * MS),
			N((uint64_t)(ms + rank->posted_ms) * MS),
			N((uint64_t)(end - rank->since) * MS));
	remember(id, RAW_RAN, CALL, start, rank->calls + 1);
	rank->since = end;
	rank->posted_ms = 0;
}

static void call_until(int id, int end, const struct part *parts)
{
	struct rank *rank = &ranks[id];
	int ms = end - rank->now, class = ms ? ilogb((double)ms * MS) + 1 : 0;
	rank->call_ms += ms;
	rank->classes[class].calls++;
	rank->classes[class].ms += ms;
	log_call(id, end, parts);
}

// Polls of 1 ms, each after some time in main, or else in `work`, which does not make the calls.
static void poll_until(int id, int end, bool in_main, const struct part *parts)
{
	struct rank *rank = &ranks[id];
	int polls = (end - rank->now) / (BETWEEN_POLLS_MS + 1);
	rank->polls += polls;
	rank->call_ms += polls;
	*(in_main ? &rank->main_ms : &rank->ran_ms[0]) += BETWEEN_POLLS_MS * polls;
	rank->classes[0].calls++;
	log_call(id, end, parts);
}

static void end_rank(struct rank *rank)
{
	struct raw_writer *writer = &rank->writer;
	uint64_t wall = (uint64_t)rank->now * MS, lost = (uint64_t)rank->lost_ms * MS;
	raw_put(writer, RAW_SITE, N(0), S(rank->name), N(MAIN), N(1), N(rank->calls + rank->polls),
		N((uint64_t)rank->call_ms * MS), N(0), N(rank->polls),
		N((uint64_t)rank->polls * MS), N((uint64_t)rank->polls * BETWEEN_POLLS_MS * MS),
		N(rank->calls - rank->calls_without_comm_event));
	if (rank->main_ms) {
		rank->nodes++;
		raw_put(writer, RAW_NODE, N(rank->nodes), N(MAIN), N(RAW_CELL), N(RAW_SAMPLED_NS));
		raw_put(writer, RAW_VALUE, N(rank->nodes), N(rank->main_ms),
			N((uint64_t)rank->main_ms * MS));
	}
	for (int class = 0; class < RAW_CLASSES; class ++) {
		uint64_t calls = rank->classes[class].calls,
			 ns = (uint64_t)rank->classes[class].ms * MS;
		raw_put(writer, RAW_SITE_CLASS, N(0), N(RAW_BY_DURATION), N(class), N(calls),
			N(ns));
		if (!ns)
			continue;
		rank->nodes++;
		raw_put(writer, RAW_NODE, N(rank->nodes), N(CALL), N(RAW_CELL),
			N(RAW_FIRST_CLASS_NS + class));
		raw_put(writer, RAW_VALUE, N(rank->nodes), N(calls), N(ns));
	}
	for (int i = 0; i < 2; i++)
		raw_put(writer, RAW_VALUE, N(WORK_CELL + i), N(rank->ran_ms[i]),
			N((uint64_t)rank->ran_ms[i] * MS));
	raw_put(writer, RAW_VALUE, N(CALL_CELL), N(1), N((uint64_t)rank->call_ms * MS));
	raw_put(writer, RAW_TIMES, N(RAW_CLOCK), N(1), N(wall), N(wall - lost), N(wall - lost),
		N(0), N(lost), N(0), N(lost));
	raw_put(writer, RAW_STATUS, N(RAW_EXITED), N(0), S(""), N(wall));
	assert_int_equal(raw_writer_end(writer), 0);
	close(writer->fd);
}

static json_t *end_job(void)
{
	for (int rank = 0; rank < size; rank++)
		end_rank(&ranks[rank]);
	return report_json("p");
}

static json_t *first_of(json_t *report, const char *table)
{
	json_t *first = json_array_get(json_object_get(report, table), 0);
	assert_non_null(first);
	return first;
}

static void waitall_waits_for_its_latest_message_and_not_their_sum(void **state G_GNUC_UNUSED)
{
	begin_job(3, "MPI_Waitall");
	spend(1, RAW_RAN, WORK, 300);
	call_until(1, 300, PARTS({1, RAW_SENDS, 0}));
	spend(2, RAW_RAN, EXTRA, 500);
	call_until(2, 500, PARTS({2, RAW_SENDS, 0}));
	spend(0, RAW_RAN, WORK, 100);
	call_until(0, 520, PARTS({1, RAW_RECEIVES, 1}, {2, RAW_RECEIVES, 2}));
	json_t *report = end_job(), *site = first_of(report, "mpi"),
	       *finding = first_of(report, "findings");
	assert_near(number_of(site, "wait_s"), 0.400, 1e-6);
	assert_near(number_of(site, "transfer_s"), 0.020, 1e-6);
	assert_true(json_is_false(json_object_get(site, "wait_estimated")));
	assert_string_equal(string_of(finding, "property"), "late_sender");
	assert_near(number_of(finding, "severity_pct"), 100 * 0.4 / 1.32, 1e-3);
	assert_near(number_of(finding, "cause_rank"), 2, 0);
	assert_string_equal(string_of(finding, "cause_function"), "[extra]");
}

static void a_partner_that_came_after_the_call_was_not_waited_for(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Send");
	call_until(0, 200, PARTS({1, RAW_SENDS, 1}));
	spend(1, RAW_RAN, WORK, 300);
	call_until(1, 400, PARTS({1, RAW_RECEIVES, 0}));
	json_t *report = end_job();
	assert_near(number_of(first_of(report_json("p --rank 0"), "mpi"), "wait_s"), 0, 0);
	assert_null(find_row(report, "findings", "property", "late_receiver"));
}

// As after a call that was not timed has shifted the count at one end.
static void a_receive_that_its_send_cannot_explain_is_not_known(void **state G_GNUC_UNUSED)
{
	for (int sent_at = 0; sent_at <= 400; sent_at += 400) {
		must("rm -rf p");
		begin_job(2, "MPI_Recv");
		spend(0, RAW_RAN, WORK, 100);
		call_until(0, 300, PARTS({1, RAW_RECEIVES, 1}));
		spend(1, RAW_RAN, WORK, sent_at);
		call_until(1, sent_at, PARTS({1, RAW_SENDS, 0}));
		json_t *report = end_job(), *site = first_of(report, "mpi");
		assert_true(json_is_null(json_object_get(site, "wait_s")));
		assert_near(number_of(site, "unknown_s"), 0.2, 1e-6);
		assert_true(json_is_null(json_object_get(first_of(report, "ranks"), "mpi_wait_s")));
		assert_contains(must("sample-report p --view waits").out, "Unknown: 0.20 s");
	}
}

static void a_paired_message_does_not_explain_an_unpaired_one(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Waitall");
	call_until(0, 500, PARTS({1, RAW_RECEIVES, 1}, {2, RAW_UNPAIRED, -1}));
	spend(1, RAW_RAN, WORK, 300);
	call_until(1, 300, PARTS({1, RAW_SENDS, 0}));
	json_t *site = first_of(end_job(), "mpi");
	assert_near(number_of(site, "wait_s"), 0.3, 1e-6);
	assert_near(number_of(site, "unknown_s"), 0.2, 1e-6);
	assert_near(number_of(site, "transfer_s"), 0, 1e-6);
}

// Rank 1 has posted its receive, and after 20 ms calls MPI for another message. Rank 0's send ends
// `transfer_ms` after that.
static void send_to_a_receiver_in_another_call(int id, int transfer_ms)
{
	int start = ranks[0].now, sent = start + 20 + transfer_ms;
	call_until(0, sent, PARTS({id, RAW_SENDS, 1}));
	call_until(0, sent + 1, PARTS({id + 1, RAW_SENDS, 1}));
	spend(0, RAW_RAN, WORK, 2);
	spend(1, RAW_RAN, WORK, 20);
	call_until(1, sent + 2, PARTS({id + 1, RAW_RECEIVES, 0}));
	ranks[1].posted_ms = sent + 2 - start;
	call_until(1, sent + 3, PARTS({id, RAW_RECEIVES, 0}));
}

static void a_wait_for_progress_is_known_only_if_it_ends_promptly(void **state G_GNUC_UNUSED)
{
	for (int slow = 0; slow <= 2; slow++) {
		must("rm -rf p");
		begin_job(2, "MPI_Sendrecv");
		for (int step = 0; step < 3; step++)
			send_to_a_receiver_in_another_call(1 + 2 * step, step < slow ? 8 : 1);
		end_job();
		json_t *site = first_of(report_json("p --rank 0"), "mpi");
		assert_near(number_of(site, "unknown_s"), 0.028 * slow, 1e-6);
		if (slow < 2)
			assert_near(number_of(site, "wait_s"), 0.020 * (3 - slow), 1e-6);
		else
			assert_true(json_is_null(json_object_get(site, "wait_s")));
	}
}

static void a_broadcast_waits_for_a_late_rank_that_forwards_it(void **state G_GNUC_UNUSED)
{
	begin_job(3, "MPI_Bcast");
	call_until(0, 301, PARTS({1, RAW_ONE_TO_N_ROOT, -1}));
	spend(1, RAW_RAN, EXTRA, 300);
	call_until(1, 302, PARTS({1, RAW_ONE_TO_N_LEAF, -1}));
	call_until(2, 302, PARTS({1, RAW_ONE_TO_N_LEAF, -1}));
	assert_near(number_of(first_of(end_job(), "mpi"), "wait_s"), 0.6, 1e-6);
}

static void a_collective_with_a_rank_without_a_file_is_not_known(void **state G_GNUC_UNUSED)
{
	size = 3;
	for (int rank = 0; rank < 2; rank++) {
		begin_rank(rank, "MPI_Barrier", "node");
		call_until(rank, 200, PARTS({1, RAW_N_TO_N, -1}));
		end_rank(&ranks[rank]);
	}
	assert_true(json_is_null(json_object_get(first_of(report_json("p"), "mpi"), "wait_s")));
}

static void a_wait_for_a_rank_without_a_file_is_not_known(void **state G_GNUC_UNUSED)
{
	size = 2;
	begin_rank(0, "MPI_Recv", "node");
	call_until(0, 200, PARTS({1, RAW_RECEIVES, 1}));
	end_rank(&ranks[0]);
	assert_true(json_is_null(json_object_get(first_of(report_json("p"), "mpi"), "wait_s")));
}

// As for a nonblocking read of a file, in a raw file of version 1.
static void a_wait_for_requests_that_are_not_followed_is_not_known(void **state G_GNUC_UNUSED)
{
	begin_job(1, "MPI_Wait");
	call_until(0, 200, PARTS({0}));
	ranks[0].calls_without_comm_event = 1;
	json_t *site = first_of(end_job(), "mpi");
	assert_near(number_of(site, "time_s"), 0.2, 1e-6);
	assert_true(json_is_null(json_object_get(site, "wait_s")));
}

static void meet(int id)
{
	for (int rank = 0, end = MAX(ranks[0].now, ranks[1].now) + 1; rank < 2; rank++)
		call_until(rank, end, PARTS({id, RAW_N_TO_N, -1}));
}

// Rank 1 is held up on every 20th of 400 steps, and every `logged`th call is in the logs.
static json_t *meet_in_steps(enum raw_activity activity, int logged)
{
	for (int step = 1; step <= 400; step++) {
		spend(0, RAW_RAN, WORK, 5);
		if (step % 20 == 0)
			spend(1, activity, EXTRA, 40);
		spend(1, RAW_RAN, WORK, 5);
		meet(step % logged ? 0 : step);
	}
	return end_job();
}

static void a_few_long_waits_are_sporadic(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	json_t *finding = first_of(meet_in_steps(RAW_RAN, 1), "findings");
	assert_string_equal(string_of(finding, "property"), "wait_at_collective");
	assert_near(number_of(finding, "severity_s"), 0.8, 1e-6);
	assert_true(json_is_false(json_object_get(finding, "estimated")));
	assert_true(json_is_true(json_object_get(finding, "sporadic")));
	assert_contains(
		string_of(finding, "message"),
		"Rank 0 waits in MPI_Barrier ([main]), in 20 of 400 calls. Rank 1 was in [extra].");
	assert_contains(must("sample-report p --view durations").out,
			"34 ms   67 ms     20     0.82");
}

static void the_tail_of_a_steady_wait_is_not_sporadic(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	for (int step = 0; step < 300; step++) {
		if (step % 3 == 0)
			spend(1, RAW_RAN, EXTRA, step % 9 ? 6 : 14);
		meet(step + 1);
	}
	json_t *finding = first_of(end_job(), "findings");
	assert_near(number_of(finding, "severity_s"), 0.872, 1e-6);
	assert_true(json_is_false(json_object_get(finding, "sporadic")));
}

static void a_steady_wait_does_not_hide_a_smaller_sporadic_one(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	for (int step = 1; step <= 400; step++) {
		spend(1, RAW_RAN, step % 20 ? WORK : EXTRA, step % 20 ? 4 : 40);
		meet(step);
	}
	json_t *report = end_job(), *rare = row_of(report, "findings", "cause_function", "[extra]");
	assert_string_equal(string_of(first_of(report, "findings"), "cause_function"), "[work]");
	assert_near(number_of(rare, "severity_s"), 0.8, 1e-6);
	assert_true(json_is_true(json_object_get(rare, "sporadic")));
}

static void logged_calls_stand_for_the_rest(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	json_t *finding = first_of(meet_in_steps(RAW_RAN, 7), "findings");
	assert_near(number_of(finding, "severity_s"), 0.8, 1e-6);
	assert_true(json_is_true(json_object_get(finding, "estimated")));
	assert_string_equal(string_of(finding, "cause_function"), "[extra]");
}

// One rank has a long start, and then rank 1 is a little late at steps that no sample saw.
static void one_long_wait_does_not_explain_many_short_ones(void **state G_GNUC_UNUSED)
{
	for (int starter = 0; starter < 2; starter++) {
		must("rm -rf p");
		begin_job(2, "MPI_Barrier");
		spend(starter, RAW_RAN, EXTRA, 2000);
		for (int step = 1; step <= 401; step++) {
			for (int rank = 0; rank < 2 && step > 1; rank++)
				run_without_lead_up(rank, WORK, 5 + 3 * rank);
			meet(step);
		}
		json_t *report = end_job();
		assert_near(number_of(row_of(report, "findings", "cause_function", "[extra]"),
				      "severity_s"),
			    2, 1e-6);
		assert_near(number_of(row_of(report, "findings", "cause_function", "[work]"),
				      "severity_s"),
			    1.2, 1e-6);
	}
}

// The ten steps that are in the logs happen to be the only ones with the extra routine.
static void a_few_logged_steps_do_not_outweigh_the_whole_run(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	for (int step = 1; step <= 400; step++) {
		spend(0, RAW_RAN, WORK, 5);
		spend(1, RAW_RAN, step % 40 ? WORK : EXTRA, 8);
		meet(step % 40 ? 0 : step);
	}
	json_t *finding = first_of(end_job(), "findings");
	assert_near(number_of(finding, "severity_s"), 1.2, 1e-6);
	assert_contains(string_of(finding, "message"), "Rank 1 was in [work] 1.6 times as long.");
}

static void ranks_that_are_late_in_turn_each_have_their_cause(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	for (int turn = 0; turn < 200; turn++) {
		run_without_lead_up(turn % 2, turn % 2 ? EXTRA : WORK, 10);
		meet(turn + 1);
	}
	json_t *report = end_job();
	assert_near(number_of(row_of(report, "findings", "cause_function", "[work]"), "cause_rank"),
		    0, 0);
	assert_near(
		number_of(row_of(report, "findings", "cause_function", "[extra]"), "cause_rank"), 1,
		0);
}

static void a_routine_that_both_run_at_other_times_is_shared(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	for (int step = 1; step <= 100; step++) {
		spend(0, RAW_RAN, step % 20 ? EXTRA : WORK, 5);
		spend(1, RAW_RAN, EXTRA, step % 20 ? 5 : 45);
		meet(step);
	}
	assert_contains(string_of(first_of(end_job(), "findings"), "message"),
			"Rank 1 was in [extra] 1.5 times as long.");
}

static void a_rank_without_its_cpu_is_not_blamed_for_its_code(void **state G_GNUC_UNUSED)
{
	begin_job(2, "MPI_Barrier");
	json_t *report = meet_in_steps(RAW_WITHOUT_CPU, 1), *finding = first_of(report, "findings");
	assert_string_equal(string_of(first_of(report, "waits"), "why"),
			    "Rank 1 had lost its CPU.");
	assert_string_equal(string_of(finding, "property"), "lost_cpu");
	assert_near(number_of(finding, "severity_s"), 1.6, 0.01);
	assert_null(find_row(report, "findings", "property", "wait_at_collective"));
}

static void clocks_that_are_seconds_apart_blame_the_right_rank(void **state G_GNUC_UNUSED)
{
	size = 2;
	begin_rank(0, "MPI_Allreduce", "one");
	begin_rank(1, "MPI_Allreduce", "two");
	ranks[0].ahead = 7000;
	json_t *finding = first_of(meet_in_steps(RAW_RAN, 1), "findings");
	assert_near(number_of(finding, "severity_s"), 0.8, 1e-3);
	assert_near(number_of(finding, "cause_rank"), 1, 0);
	assert_true(json_is_true(json_object_get(finding, "estimated")));
}

// No collective, and no message between the first host and the last.
static void messages_align_a_line_of_hosts(void **state G_GNUC_UNUSED)
{
	size = 3;
	for (int rank = 0; rank < size; rank++)
		begin_rank(rank, "MPI_Sendrecv", text("host%d", rank));
	ranks[0].ahead = 3000;
	ranks[2].ahead = 9000;
	for (int step = 0; step < 20; step++) {
		int id = 10 * step;
		spend(2, RAW_RAN, EXTRA, 50);
		int end = ranks[2].now;
		call_until(2, end, PARTS({id + 1, RAW_SENDS, 1}));
		spend(1, RAW_RAN, WORK, 10);
		call_until(1, end, PARTS({id + 1, RAW_RECEIVES, 2}));
		call_until(1, end, PARTS({id + 2, RAW_SENDS, 0}));
		spend(0, RAW_RAN, WORK, 20);
		call_until(0, end, PARTS({id + 2, RAW_RECEIVES, 1}));
	}
	json_t *report = end_job(), *finding = first_of(report, "findings");
	assert_near(number_of(finding, "severity_s"), 20 * (0.040 + 0.030), 1e-3);
	assert_near(number_of(finding, "cause_rank"), 2, 0);
	assert_string_equal(string_of(finding, "cause_function"), "[extra]");
}

static void a_chain_of_waits_is_one_finding_with_its_first_cause(void **state G_GNUC_UNUSED)
{
	begin_job(MOST_RANKS, "MPI_Sendrecv");
	spend(3, RAW_RAN, EXTRA, 600);
	call_until(3, 600, PARTS({3, RAW_SENDS, 2}));
	for (int rank = 2; rank >= 0; rank--) {
		call_until(rank, 603 - rank, PARTS({rank + 1, RAW_RECEIVES, rank + 1}));
		spend(rank, RAW_RAN, WORK, 0);
		call_until(rank, 603 - rank, PARTS({rank, RAW_SENDS, rank - 1}));
	}
	json_t *report = end_job(), *finding = first_of(report, "findings");
	assert_int_equal(json_array_size(json_object_get(report, "findings")), 1);
	assert_near(number_of(finding, "severity_s"), 1.803, 1e-6);
	assert_string_equal(string_of(first_of(report_json("p --rank 0"), "waits"), "why"),
			    "Rank 3 was in [extra], and held up rank 1.");
}

// Rank 0 sends after 200 ms and rank 1 after `late_ms`. Each polls until it has the other's
// message.
static void poll_unevenly(int late_ms, bool in_main, double early_between_s, double late_between_s)
{
	begin_job(2, "MPI_Test");
	poll_until(0, 200, in_main, PARTS({0}));
	call_until(0, 200, PARTS({1, RAW_SENDS, 1}));
	poll_until(0, late_ms, in_main, PARTS({2, RAW_RECEIVES, 1}));
	poll_until(1, 200, in_main, PARTS({1, RAW_RECEIVES, 0}));
	*(in_main ? &ranks[1].main_ms : &ranks[1].ran_ms[0]) += late_ms - 200;
	ranks[1].now = late_ms;
	call_until(1, late_ms, PARTS({2, RAW_SENDS, 0}));
	end_job();
	for (int rank = 0; rank < 2; rank++) {
		json_t *wait = first_of(report_json(text("p --rank %d", rank)), "waits");
		double between_s = rank ? late_between_s : early_between_s;
		assert_near(number_of(wait, "between_polls_s"), between_s, 1e-6);
		assert_int_equal(json_is_null(json_object_get(wait, "cause_rank")), between_s == 0);
	}
}

static void a_slower_rank_that_polls_amid_its_work_is_not_waiting(void **state G_GNUC_UNUSED)
{
	poll_unevenly(300, true, 0, 0);
}

static void polling_long_after_the_partner_has_stopped_is_waiting(void **state G_GNUC_UNUSED)
{
	poll_unevenly(600, true, 0.36, 0);
}

static void time_between_polls_that_is_not_the_callers_is_waiting(void **state G_GNUC_UNUSED)
{
	poll_unevenly(300, false, 0.27, 0.18);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(waitall_waits_for_its_latest_message_and_not_their_sum),
		SCRATCH_TEST(a_partner_that_came_after_the_call_was_not_waited_for),
		SCRATCH_TEST(a_receive_that_its_send_cannot_explain_is_not_known),
		SCRATCH_TEST(a_paired_message_does_not_explain_an_unpaired_one),
		SCRATCH_TEST(a_wait_for_progress_is_known_only_if_it_ends_promptly),
		SCRATCH_TEST(a_broadcast_waits_for_a_late_rank_that_forwards_it),
		SCRATCH_TEST(a_collective_with_a_rank_without_a_file_is_not_known),
		SCRATCH_TEST(a_wait_for_a_rank_without_a_file_is_not_known),
		SCRATCH_TEST(a_wait_for_requests_that_are_not_followed_is_not_known),
		SCRATCH_TEST(a_few_long_waits_are_sporadic),
		SCRATCH_TEST(the_tail_of_a_steady_wait_is_not_sporadic),
		SCRATCH_TEST(a_steady_wait_does_not_hide_a_smaller_sporadic_one),
		SCRATCH_TEST(logged_calls_stand_for_the_rest),
		SCRATCH_TEST(ranks_that_are_late_in_turn_each_have_their_cause),
		SCRATCH_TEST(a_routine_that_both_run_at_other_times_is_shared),
		SCRATCH_TEST(a_few_logged_steps_do_not_outweigh_the_whole_run),
		SCRATCH_TEST(one_long_wait_does_not_explain_many_short_ones),
		SCRATCH_TEST(a_rank_without_its_cpu_is_not_blamed_for_its_code),
		SCRATCH_TEST(clocks_that_are_seconds_apart_blame_the_right_rank),
		SCRATCH_TEST(messages_align_a_line_of_hosts),
		SCRATCH_TEST(a_chain_of_waits_is_one_finding_with_its_first_cause),
		SCRATCH_TEST(a_slower_rank_that_polls_amid_its_work_is_not_waiting),
		SCRATCH_TEST(polling_long_after_the_partner_has_stopped_is_waiting),
		SCRATCH_TEST(time_between_polls_that_is_not_the_callers_is_waiting),
	};
	return RUN_TESTS(tests, argc, argv);
}
