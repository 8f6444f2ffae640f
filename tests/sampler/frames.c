// The lock under which the sampler learns new addresses.
#include "sampler/safe/stacks/frames.h"

#include "sampler/safe/system/process.h"
#include "sampler/unwinder.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>

static sem_t has_lock, may_go_on;

static void *stall(uint64_t unused G_GNUC_UNUSED)
{
	sem_post(&has_lock);
	sem_wait(&may_go_on);
	return NULL;
}

static void *hold_lock(void *unused G_GNUC_UNUSED)
{
	return frames_learn_by(stall, 0);
}

static long sleeps(void)
{
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

// Waiting uses CPU time, so a sample that waited would be followed at once by the next.
static void only_one_sample_waits_for_a_holder_that_does_not_go_on(void **state G_GNUC_UNUSED)
{
	process.page_size = getpagesize();
	unwinder_load();
	frames_release();
	assert_non_null(libunwind.space);
	sem_init(&has_lock, 0, 0);
	sem_init(&may_go_on, 0, 0);
	pthread_t holder;
	assert_int_equal(pthread_create(&holder, NULL, hold_lock, NULL), 0);
	sem_wait(&has_lock);

	long at_first = sleeps();
	assert_null(frames_find_generated(1));
	long after_one = sleeps();
	assert_null(frames_find_generated(1));
	assert_true(sleeps() - after_one < (after_one - at_first) / 10);

	sem_post(&may_go_on);
	pthread_join(holder, NULL);
	assert_non_null(frames_find_generated(1));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_one_sample_waits_for_a_holder_that_does_not_go_on),
	};
	return RUN_TESTS(tests, argc, argv);
}
