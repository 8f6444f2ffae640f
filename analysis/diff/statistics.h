// Whether two sets of numbers differ by more than their scatter explains.
#pragma once

struct difference {
	double mean, error; // of the second set less the first
	double p;           // the chance of one as large, either way, if there were none
};

// Student's test. The first `first_count` values are one set, and each has two or more. Their
// standard deviation is taken to be at least `least_deviation`.
struct difference difference_of(const double *values, int first_count, int count,
				double least_deviation);
