// Groundwater in two strips, where rank 0 sums every window of the rain record before it sends.
// property: late_sender
// routine: wettest_spell
// build: mpicc -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicc -O3 -march=native -g -DCURED $SOURCE -o app
#include <mpi.h>
#include <stdio.h>

enum {
	NX = 512,
	NY = 64,
	SWEEPS = 25,
	RECORD = 12000,
	SPELL = 4000,
	YEARS = 900
};

static double head[NY + 2][NX], work[NY + 2][NX];
static int rain[RECORD + YEARS];

// The most rain that fell in any SPELL readings in a row.
static int wettest_spell(const int *gauge)
{
	int most = 0, sum = 0;
	for (int last = 0; last < RECORD; last++) {
#ifdef CURED
		sum += gauge[last] - (last >= SPELL ? gauge[last - SPELL] : 0);
#else
		sum = 0;
		for (int i = last >= SPELL ? last - SPELL + 1 : 0; i <= last; i++)
			sum += gauge[i];
#endif
		if (sum > most)
			most = sum;
	}
	return most;
}

static void seep(double (*restrict to)[NX], double (*restrict from)[NX], double recharge)
{
	for (int j = 1; j <= NY; j++)
		for (int i = 1; i < NX - 1; i++)
			to[j][i] = recharge + 0.25 * (from[j][i - 1] + from[j][i + 1] +
						      from[j - 1][i] + from[j + 1][i]);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < RECORD + YEARS; i++)
		rain[i] = (i * 7919) % 23;
	int edge = rank == 0 ? NY : 1, ghost = rank == 0 ? NY + 1 : 0;
	for (int year = 0; year < YEARS; year++) {
		double recharge;
		if (rank == 0) {
			recharge = 1e-8 * wettest_spell(rain + year);
			MPI_Send(&recharge, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
		} else {
			MPI_Recv(&recharge, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		}
		for (int sweep = 0; sweep < SWEEPS; sweep++) {
			seep(work, head, recharge);
			seep(head, work, recharge);
		}
		MPI_Sendrecv(head[edge], NX, MPI_DOUBLE, 1 - rank, 1, head[ghost], NX, MPI_DOUBLE,
			     1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		for (int i = 0; i < NX; i++)
			work[ghost][i] = head[ghost][i];
	}
	printf("rank %d: head %g\n", rank, head[NY / 2][NX / 2]);
	MPI_Finalize();
	return 0;
}
