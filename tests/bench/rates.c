// A loop that does little but call the math library.
#include <math.h>
#include <stdio.h>

int main(void)
{
	static double rates[2000];
	for (int step = 0; step < 20000; step++)
		for (int cell = 0; cell < 2000; cell++)
			rates[cell] += pow(500.0 + cell, 2.5) * exp(-(step + 900.0) / (500 + cell));
	printf("%g\n", rates[7]);
	return 0;
}
