#include "tests/bench/synthesize/steps.h"

#include "format/raw.h"

#include <glib.h>
#include <math.h>

enum {
	SOLVE_NS = 25000000,
	TRANSFER_NS = 60000,
	LOCAL_SUM_NS = 5000,
	REDUCE_NS = 40000,
};

int course_neighbour(const struct course *course, int rank, int neighbour)
{
	int stride = course->strides[neighbour / 2] % course->ranks;
	return (rank + (neighbour % 2 ? course->ranks - stride : stride)) % course->ranks;
}

bool course_is_sporadic(int step)
{
	return step % 25 == 24;
}

// One rank in 64 always has an eighth more to do.
static uint64_t solved(const struct course *course, int rank, int step)
{
	return course->starts[step] + SOLVE_NS + (rank % 64 == 1 ? SOLVE_NS / 8 : 0) +
	       raw_mix((uint64_t)rank * STEPS + step + 1) % (SOLVE_NS / 50);
}

uint64_t course_ready(const struct course *course, int rank, int step)
{
	return solved(course, rank, step) +
	       (course_is_sporadic(step) && rank == course->ranks / 2 ? REMESH_NS : 0);
}

struct step course_step(const struct course *course, int rank, int step)
{
	uint64_t ready = course_ready(course, rank, step), last = ready;
	for (int i = 0; i < NEIGHBOURS; i++) {
		uint64_t other = course_ready(course, course_neighbour(course, rank, i), step);
		last = MAX(last, other);
	}
	return (struct step){
		course->starts[step], solved(course, rank, step),        ready,
		last + TRANSFER_NS,   last + TRANSFER_NS + LOCAL_SUM_NS, course->starts[step + 1]};
}

void course_init(struct course *course, int ranks)
{
	int side = (int)lround(cbrt(ranks));
	*course = (struct course){ranks, .strides = {1, side, side * side}};
	for (int step = 0; step < STEPS; step++) {
		uint64_t last = 0;
		for (int rank = 0; rank < ranks; rank++)
			last = MAX(last, course_ready(course, rank, step));
		course->starts[step + 1] = last + TRANSFER_NS + LOCAL_SUM_NS + REDUCE_NS;
	}
}
