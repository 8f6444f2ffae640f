// `cases NAME [ARGUMENT]` runs one case. What it prints on standard output must not depend on
// whether it is profiled; what it measures of itself goes to standard error.
#pragma once

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct named_case {
	const char *name;
	void (*run)(void);
};
extern const char *argument;

#define CASE(name)                                                                                 \
	static void case_##name(void);                                                             \
	static const struct named_case entry_##name                                                \
		__attribute__((section("cases"), used, aligned(16))) = {#name, case_##name};       \
	static void case_##name(void)

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
static inline _Noreturn void give_up(const char *what, const char *file, int line)
{
	printf("%s:%d: failed: %s (%s)\n", file, line, what, strerror(errno));
	fflush(stdout);
	_exit(99);
}

static inline double seconds(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

enum {
	STALL_MARK = -4242 // see stall.c
};

struct stint {
	double wanted_s, used_s, next_look_s;
	double cpu_s, last_turn_s,
		awake_s; // the CPU clock at the last look, and the wall time since
};

// Reading the CPU clock is a chance to lose the CPU. A thread that does it often slips between the
// ticks of a busy kernel, where the POSIX timer cannot see it, so this goes by the wall in between.
static inline __attribute__((always_inline)) bool stint_goes_on(struct stint *stint)
{
	// A virtual CPU may stall with the CPU clock running, so a turn this long is not counted.
	const double pause_s = 0.02;
	double now = seconds(CLOCK_MONOTONIC), turn_s = now - stint->last_turn_s;
	stint->last_turn_s = now;
	if (turn_s < pause_s)
		stint->awake_s += turn_s;
	if (turn_s < pause_s && now < stint->next_look_s)
		return true;
	double cpu_s = seconds(CLOCK_THREAD_CPUTIME_ID), passed_s = cpu_s - stint->cpu_s;
	stint->used_s += passed_s < stint->awake_s ? passed_s : stint->awake_s;
	stint->cpu_s = cpu_s;
	stint->awake_s = 0;
	stint->next_look_s = now + stint->wanted_s - stint->used_s + stint->wanted_s / 16;
	return stint->used_s < stint->wanted_s;
}

// Uses this much CPU time in the calling function, and returns how much it really was.
static inline __attribute__((always_inline)) double spin(double wanted_s)
{
	struct stint stint = {.wanted_s = wanted_s};
	do
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("");
	while (stint_goes_on(&stint));
	return stint.used_s;
}

// Defines a function that spins and tells its time, as in "work took 0.1".
#define WORKER(name)                                                                               \
	__attribute__((noinline)) void name(double wanted_s)                                       \
	{                                                                                          \
		double used = spin(wanted_s);                                                      \
		fprintf(stderr, #name " took %f\n", used);                                         \
	}
void work(double wanted_s);
void other_work(double wanted_s);

static inline pthread_t start_thread(void *(*function)(void *), void *with)
{
	pthread_t thread;
	REQUIRE(!pthread_create(&thread, NULL, function, with));
	return thread;
}

static inline int status_of(pid_t child)
{
	int status;
	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

// Of a library that the program finds by its RUNPATH alone.
void *load(const char *library);
void *symbol(void *library, const char *name);
