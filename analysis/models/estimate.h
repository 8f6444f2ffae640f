// A time on another machine. Its range spans what the model cannot tell apart, and is no
// confidence interval.
#pragma once

#include <glib.h>

struct estimate {
	double seconds, low_s, high_s;
};

static inline struct estimate estimate_of(double seconds)
{
	return (struct estimate){seconds, seconds, seconds};
}

static inline void estimate_allow(struct estimate *estimate, double seconds)
{
	estimate->low_s = MIN(estimate->low_s, seconds);
	estimate->high_s = MAX(estimate->high_s, seconds);
}

static inline void estimate_add(struct estimate *sum, struct estimate part, double times)
{
	sum->seconds += part.seconds * times;
	sum->low_s += part.low_s * times;
	sum->high_s += part.high_s * times;
}
