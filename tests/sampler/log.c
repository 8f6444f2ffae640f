// The sampler's log of bounded size.
#include "sampler/safe/mpi/log.h"
#include "tests/support/support.h"

enum {
	CAPACITY = 64
};

struct entry {
	struct log_header header;
	uint32_t number;
};

static struct log empty_log(void)
{
	struct log log = {0};
	assert_true(log_init(&log, sizeof(struct entry), CAPACITY));
	return log;
}

static void add(struct log *log, uint32_t number, uint32_t priority)
{
	log_add(log, &(struct entry){{.priority = priority}, number}.header);
}

// As two ranks draw it from a message's ID: each level is half as likely as the one below.
static uint32_t priority_of(uint32_t number)
{
	return __builtin_ctz(number);
}

static void keeps_everything_until_it_is_full(void **state G_GNUC_UNUSED)
{
	struct log log = empty_log();
	for (uint32_t number = 0; number < CAPACITY; number++)
		add(&log, number, 0);
	for (uint32_t slot = 0; slot < CAPACITY; slot++) {
		struct entry entry;
		assert_true(log_read(&log, slot, 0, log.serial, &entry.header));
		assert_int_equal(entry.number, slot);
	}
}

static void keeps_exactly_the_entries_at_its_threshold_and_above(void **state G_GNUC_UNUSED)
{
	const uint32_t count = 100000;
	struct log log = empty_log();
	for (uint32_t number = 1; number <= count; number++)
		add(&log, number, priority_of(number));
	uint32_t kept = 0;
	struct entry entry;
	for (uint32_t slot = 0; slot < CAPACITY; slot++)
		if (log_read(&log, slot, 0, log.serial, &entry.header)) {
			assert_true(priority_of(entry.number) >= log.threshold);
			kept++;
		}
	assert_int_equal(kept, count >> log.threshold);
	assert_between(kept, CAPACITY / 4., CAPACITY);
}

static void a_reader_gets_only_what_came_between_two_serials(void **state G_GNUC_UNUSED)
{
	struct log log = empty_log();
	for (uint32_t number = 1; number <= 3; number++)
		add(&log, number, 0);
	struct entry entry;
	assert_false(log_read(&log, 0, 1, 2, &entry.header));
	assert_false(log_read(&log, 2, 1, 2, &entry.header));
	assert_true(log_read(&log, 1, 1, 2, &entry.header));
	assert_int_equal(entry.number, 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keeps_everything_until_it_is_full),
		cmocka_unit_test(keeps_exactly_the_entries_at_its_threshold_and_above),
		cmocka_unit_test(a_reader_gets_only_what_came_between_two_serials),
	};
	return RUN_TESTS(tests, argc, argv);
}
