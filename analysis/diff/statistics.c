#include "analysis/diff/statistics.h"

#include <math.h>

// Both tails of Student's distribution, by the finite series that whole degrees of freedom have.
static double student_p(double t, int freedom)
{
	double angle = atan(fabs(t) / sqrt(freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;
	for (int power = freedom % 2; power <= freedom - 2; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return 1 - (freedom % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum);
}

struct difference difference_of(const double *values, int first_count, int count,
				double least_deviation)
{
	double means[2] = {0}, squares = 0;
	for (int i = 0; i < count; i++)
		means[i >= first_count] +=
			values[i] / (i < first_count ? first_count : count - first_count);
	for (int i = 0; i < count; i++)
		squares += pow(values[i] - means[i >= first_count], 2);
	double deviation = fmax(sqrt(squares / (count - 2)), least_deviation);
	struct difference difference = {
		means[1] - means[0],
		deviation * sqrt(1.0 / first_count + 1.0 / (count - first_count)), 1};
	if (difference.error > 0)
		difference.p = student_p(difference.mean / difference.error, count - 2);
	return difference;
}
