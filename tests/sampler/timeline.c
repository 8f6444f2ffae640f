// The sampler's timeline of one thread. Here a tick is a nanosecond.
#include "sampler/safe/sampling/timeline.h"
#include "sampler/safe/system/process.h"
#include "tests/support/support.h"

enum {
	SETUP = 1,
	SOLVE,
	WAIT
};
static const uint64_t MS = NS_PER_MS;

static struct timeline timeline;
static uint64_t now;

static void start(void)
{
	timeline = (struct timeline){0};
	now = NS_PER_S;
	timeline_begin_thread(&timeline, now);
}

static void sample(uint32_t node, int count)
{
	for (int i = 0; i < count; i++) {
		now += MS;
		timeline_sample(&timeline, node, now, now);
	}
}

static double slot_ms(void)
{
	return (double)(1ULL << timeline.shift) / NS_PER_MS;
}

static double ms_at(uint32_t node, enum raw_activity activity)
{
	int slots = 0;
	for (uint32_t slot = 0; slot < timeline.end; slot++)
		slots += timeline.slots[slot] == (node << 2 | activity);
	return slots * slot_ms();
}

static void a_long_run_fits_and_keeps_its_phases_in_order(void **state G_GNUC_UNUSED)
{
	start();
	sample(SETUP, 100000);
	sample(SOLVE, 300000);
	assert_between(timeline.end, RAW_MAX_SLOTS / 2., RAW_MAX_SLOTS);
	assert_near(ms_at(SETUP, RAW_RAN), 100000, 2 * slot_ms());
	assert_near(ms_at(SOLVE, RAW_RAN), 300000, 2 * slot_ms());
	for (uint32_t slot = 1; slot + 1 < timeline.end; slot++)
		assert_true(timeline.slots[slot - 1] <= timeline.slots[slot]);
}

static void slots_do_not_keep_step_with_a_loop(void **state G_GNUC_UNUSED)
{
	start();
	const uint64_t step = 1 << 20, steps = 1 << 16;
	for (uint64_t end = now + step * steps; now < end; now += step) {
		timeline_add(&timeline,
			     (struct interval){now, now + step / 4, step, WAIT, RAW_RAN});
		timeline_add(&timeline,
			     (struct interval){now + step / 4, now + step, step, SOLVE, RAW_RAN});
	}
	assert_near(ms_at(WAIT, RAW_RAN) / (timeline.end * slot_ms()), 0.25, 0.03);
}

static void a_timed_wait_counts_once(void **state G_GNUC_UNUSED)
{
	start();
	sample(SOLVE, 50);
	uint64_t since = now + 1;
	for (int i = 0; i < 20; i++)
		timeline_sample(&timeline, WAIT, since, now += MS);
	timeline_add(&timeline, (struct interval){since, now, now - since, WAIT, RAW_RAN});
	sample(SOLVE, 51); // the last sample is held back
	assert_near(ms_at(WAIT, RAW_RAN), 20, 2 * slot_ms());
	assert_near(ms_at(SOLVE, RAW_RAN), 100, 3 * slot_ms());
}

static void part_of_a_gap_fills_as_many_slots_as_it_stands_for(void **state G_GNUC_UNUSED)
{
	start();
	timeline_add(&timeline, (struct interval){now, now + 100 * MS, 30 * MS, WAIT, RAW_BLOCKED});
	assert_near(ms_at(WAIT, RAW_BLOCKED), 30, slot_ms());
}

static void a_rank_of_a_large_job_has_fewer_slots(void **state G_GNUC_UNUSED)
{
	process.size = 100000;
	start();
	process.size = 0;
	sample(SOLVE, 10000);
	assert_between(timeline.end, 256, 512);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_run_fits_and_keeps_its_phases_in_order),
		cmocka_unit_test(slots_do_not_keep_step_with_a_loop),
		cmocka_unit_test(a_timed_wait_counts_once),
		cmocka_unit_test(part_of_a_gap_fills_as_many_slots_as_it_stands_for),
		cmocka_unit_test(a_rank_of_a_large_job_has_fewer_slots),
	};
	return RUN_TESTS(tests, argc, argv);
}
