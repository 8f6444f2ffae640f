// What the sampler keeps of the time before a logged call. Here a tick is a nanosecond.
#include "sampler/safe/mpi/history.h"
#include "sampler/safe/system/process.h"
#include "tests/support/support.h"

enum {
	CAPACITY = 4096,
	SETUP = 1,
	SOLVE
};
static const uint64_t MS = NS_PER_MS;

static struct history history;
static uint64_t now;

static void start(void)
{
	process.rate_hz = 1000;
	history = (struct history){0};
	now = MS;
	assert_true(log_init(&history.log, sizeof(struct lead_up_entry), CAPACITY));
}

static void sample(uint32_t node, int count)
{
	for (int i = 0; i < count; i++) {
		now += MS;
		history_add(&history, (struct interval){now, now, MS, node, RAW_RAN});
	}
}

static double ms_at(uint32_t node, uint32_t lead_up)
{
	uint64_t ns = 0;
	struct lead_up_entry entry;
	for (uint32_t slot = 0; slot < CAPACITY; slot++)
		if (log_read(&history.log, slot, 0, history.log.serial, &entry.header) &&
		    entry.lead_up == lead_up && entry.interval.node == node)
			ns += entry.interval.ns;
	return (double)ns / NS_PER_MS;
}

static uint32_t take_last(uint64_t ns)
{
	uint32_t lead_up = history_want_lead_up(&history, now - ns + 1, now, 0);
	history_take_lead_up(&history);
	return lead_up;
}

static void a_short_lead_up_has_each_sample(void **state G_GNUC_UNUSED)
{
	start();
	sample(SETUP, 100);
	sample(SOLVE, 7);
	uint32_t lead_up = take_last(10 * MS);
	assert_near(ms_at(SETUP, lead_up), 3, 0);
	assert_near(ms_at(SOLVE, lead_up), 7, 0);
}

static void a_long_lead_up_keeps_the_shares(void **state G_GNUC_UNUSED)
{
	start();
	sample(SETUP, 1000);
	sample(SOLVE, 3000);
	uint32_t lead_up = take_last(4000 * MS);
	const double ring_unit_ms = 64;
	assert_near(ms_at(SETUP, lead_up), 1000, ring_unit_ms);
	assert_near(ms_at(SOLVE, lead_up), 3000, ring_unit_ms);
}

static void a_small_log_has_room_for_many_long_lead_ups(void **state G_GNUC_UNUSED)
{
	start();
	history.log.capacity = 256;
	for (int step = 0; step < 15; step++) {
		sample(SOLVE, 1000);
		take_last(1000 * MS);
	}
	assert_int_equal(history.log.threshold, 0);
	assert_near(ms_at(SOLVE, 1), 1000, 64);
}

static void calls_between_two_samples_share_a_lead_up(void **state G_GNUC_UNUSED)
{
	start();
	sample(SOLVE, 5);
	uint32_t first = history_want_lead_up(&history, now - 2 * MS + 1, now, 0);
	assert_int_equal(history_want_lead_up(&history, now - 4 * MS + 1, now + 10, 0), first);
	history_take_lead_up(&history);
	assert_near(ms_at(SOLVE, first), 4, 0);
	assert_int_not_equal(take_last(MS), first);
}

static void a_call_below_the_threshold_gets_no_lead_up(void **state G_GNUC_UNUSED)
{
	start();
	sample(SOLVE, 5);
	history.log.threshold = 1;
	assert_int_equal(take_last(MS), 0);
	assert_int_equal(history.log.serial, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_short_lead_up_has_each_sample),
		cmocka_unit_test(a_long_lead_up_keeps_the_shares),
		cmocka_unit_test(a_small_log_has_room_for_many_long_lead_ups),
		cmocka_unit_test(calls_between_two_samples_share_a_lead_up),
		cmocka_unit_test(a_call_below_the_threshold_gets_no_lead_up),
	};
	return RUN_TESTS(tests, argc, argv);
}
