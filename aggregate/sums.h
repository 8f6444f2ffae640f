// Sums by index, of which few are in use at a time.
#pragma once

#include <glib.h>

struct sums {
	double *values;
	GArray *touched;
};

static inline struct sums sums_create(int count)
{
	return (struct sums){g_new0(double, count + 1), g_array_new(FALSE, FALSE, sizeof(int))};
}

static inline void sums_destroy(struct sums *sums)
{
	g_free(sums->values);
	g_array_unref(sums->touched);
}

static inline void sums_add(struct sums *sums, int index, double value)
{
	if (sums->values[index] == 0 && value > 0)
		g_array_append_val(sums->touched, index);
	sums->values[index] += value;
}

static inline void sums_reset(struct sums *sums)
{
	for (guint i = 0; i < sums->touched->len; i++)
		sums->values[g_array_index(sums->touched, int, i)] = 0;
	g_array_set_size(sums->touched, 0);
}
