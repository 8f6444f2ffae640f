// Which calls the sampler keeps in its log of messages.
#include "sampler/safe/mpi/comm_events.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"
#include "tests/support/support.h"

enum {
	PEERS = 10000,
	LATE_PEER = 9000,
	STEP_TICKS = 1000000
};
enum {
	STEP_SITE,
	GATHER_SITE
};

static void receive(struct comm_log *log, uint32_t site, struct channel *channel, uint64_t *now,
		    uint64_t ticks)
{
	log->ended[log->count++] = (struct comm_event){channel,
						       &channel->numbering,
						       .sequence = channel->numbering.next++,
						       .posted = *now,
						       .before = channel->last_posted,
						       .role = RAW_RECEIVES};
	channel->last_posted = *now;
	comm_log_close_call(
		log, &(struct ended_call){site, .began = *now, .start = *now, .end = *now + ticks});
	*now += ticks;
}

static void a_last_gather_from_all_ranks_leaves_the_steps_in_the_log(void **state G_GNUC_UNUSED)
{
	ticks_length = 1ULL << 32; // a nanosecond
	process.rate_hz = 250;
	uint64_t now = 1;
	struct comm_log *log = comm_log_create(now);
	g_autofree struct channel *peers = g_new0(struct channel, PEERS + 1);
	for (int step = 0; step < 100; step++)
		receive(log, STEP_SITE, &peers[PEERS], &now, STEP_TICKS);
	for (int peer = 0; peer < PEERS; peer++) {
		peers[peer].peer = peer;
		receive(log, GATHER_SITE, &peers[peer], &now,
			peer == LATE_PEER ? 10 * STEP_TICKS : 100);
	}
	int steps = 0, late = 0;
	struct comm_log_entry entry;
	for (uint32_t slot = 0; slot < log->entries.capacity; slot++)
		if (log_read(&log->entries, slot, 0, UINT32_MAX, &entry.header)) {
			steps += entry.site == STEP_SITE;
			late += entry.peer == LATE_PEER;
		}
	assert_int_equal(steps, 100);
	assert_int_equal(late, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_last_gather_from_all_ranks_leaves_the_steps_in_the_log),
	};
	return RUN_TESTS(tests, argc, argv);
}
