// `short_lives threads|processes COUNT` starts that many, one at a time, and prints the seconds.
#include "batches.h"

#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *nothing(void *argument)
{
	return argument;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	double start = now_ns();
	for (long i = strtol(argv[2], NULL, 10); i--;) {
		pthread_t thread;
		pid_t child;
		if (strcmp(argv[1], "threads") == 0
			    ? pthread_create(&thread, NULL, nothing, NULL) ||
				      pthread_join(thread, NULL)
			    : posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL},
					   environ) ||
				      wait(NULL) < 0)
			return 1;
	}
	printf("%f\n", (now_ns() - start) / 1e9);
	return 0;
}
