// Sums by index, of which few are in use at a time.
#pragma once

#include <glib.h>

struct sums {
	double *values;
	int *touched, count; // the indices whose sums are not 0
};

static inline struct sums sums_create(int count)
{
	return (struct sums){g_new0(double, count + 1), g_new0(int, count + 1), 0};
}

static inline void sums_destroy(struct sums *sums)
{
	g_free(sums->values);
	g_free(sums->touched);
}

// A value that is not above 0 adds nothing. Whether an index is new is too hard to predict for a
// branch.
static inline void sums_add(struct sums *sums, int index, double value)
{
	if (!(value > 0))
		return;
	sums->touched[sums->count] = index;
	sums->count += !(sums->values[index] > 0);
	sums->values[index] += value;
}

static inline void sums_reset(struct sums *sums)
{
	for (int i = 0; i < sums->count; i++)
		sums->values[sums->touched[i]] = 0;
	sums->count = 0;
}
