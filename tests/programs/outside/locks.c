// Two threads that each want the other's mutex, and a main thread that waits for them.
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t mesh = PTHREAD_MUTEX_INITIALIZER, output = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

static void *refine(void *unused)
{
	pthread_mutex_lock(&mesh);
	pthread_barrier_wait(&both_hold_one);
	pthread_mutex_lock(&output); // REFINE
	return unused;
}

static void *dump(void *unused)
{
	pthread_mutex_lock(&output);
	pthread_barrier_wait(&both_hold_one);
	fclose(fopen("stuck", "w"));
	pthread_mutex_lock(&mesh); // DUMP
	return unused;
}

int main(void)
{
	pthread_t first, second;
	pthread_barrier_init(&both_hold_one, NULL, 2);
	pthread_create(&first, NULL, refine, NULL);
	pthread_create(&second, NULL, dump, NULL);
	return pthread_join(first, NULL);
}
