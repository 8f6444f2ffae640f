// Light through a stack of mode-mixing plates, multiplied out with the reference BLAS.
// property: slow_library
// routine: pass_plate
// build: gcc -O3 -march=native -g $SOURCE -o app $REFERENCE_BLAS -lm
// run: ./app
// cured-build: gcc -O3 -march=native -g $SOURCE -o app $OPENBLAS -lm
#include <complex.h>
#include <math.h>
#include <stdio.h>

enum {
	MODES = 256,
	BEAMS = 192,
	PLATES = 140
};

void zgemm_(const char *, const char *, const int *, const int *, const int *,
	    const double complex *, const double complex *, const int *, const double complex *,
	    const int *, const double complex *, double complex *, const int *);

static double complex plate[MODES][MODES], field[2][BEAMS][MODES];

// A lens between two phase screens: a unitary matrix.
static void make_plate(void)
{
	for (int i = 0; i < MODES; i++)
		for (int j = 0; j < MODES; j++) {
			double phase = 2 * M_PI * i * j / MODES + 0.37 * i * i + 0.11 * j * j;
			plate[i][j] = cexp(I * phase) / sqrt(MODES);
		}
}

static void pass_plate(double complex *out, const double complex *in)
{
	const int modes = MODES, beams = BEAMS;
	const double complex transmission = 0.999, zero = 0;
	zgemm_("N", "N", &modes, &beams, &modes, &transmission, plate[0], &modes, in, &modes, &zero,
	       out, &modes);
}

int main(void)
{
	make_plate();
	for (int beam = 0; beam < BEAMS; beam++)
		field[0][beam][beam] = 1;
	for (int p = 0; p < PLATES; p++)
		pass_plate(field[(p + 1) % 2][0], field[p % 2][0]);
	double kept = 0;
	for (int beam = 0; beam < BEAMS; beam++) {
		double amplitude = cabs(field[PLATES % 2][beam][beam]);
		kept += amplitude * amplitude;
	}
	printf("power left in the launch mode %g\n", kept / BEAMS);
	return 0;
}
