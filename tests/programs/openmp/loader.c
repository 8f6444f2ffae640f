// A program without OpenMP that loads libraries as Python does, lazily if the first argument says
// so. With "only" it looks nothing up in them.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

extern void GOMP_barrier(void) __attribute__((weak));

int main(int argc, char **argv)
{
	printf("sees %d %d\n", GOMP_barrier != NULL, dlsym(RTLD_DEFAULT, "omp_set_lock") != NULL);
	// Modules come one after another, with look-ups in between.
	if (!dlsym(dlopen("libm.so.6", RTLD_NOW), "cos"))
		return 1;
	for (int i = 2; i < argc; i++) {
		void *library = dlopen(
			argv[i], RTLD_LOCAL | (strcmp(argv[1], "lazy") ? RTLD_NOW : RTLD_LAZY));
		if (library && !strcmp(argv[1], "only"))
			continue;
		int (*team_sum)(void) = library ? dlsym(library, "team_sum") : NULL;
		if (!team_sum)
			return 1;
		printf("%d %d\n", team_sum(), team_sum());
	}
	return 0;
}
