// Usage: shares SECONDS. Three routines take 60, 30 and 10% of that, and print what they took.
#include "spin.h"

#include <stdio.h>
#include <stdlib.h>

SPINNER(heavy)
SPINNER(medium)
SPINNER(light)

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? strtod(argv[1], NULL) : 0.3, took[3] = {0};
	while (took[0] + took[1] + took[2] < seconds) {
		took[0] += heavy(0.12);
		took[1] += medium(0.06);
		took[2] += light(0.02);
	}
	printf("heavy %f\nmedium %f\nlight %f\n", took[0], took[1], took[2]);
	return 0;
}
