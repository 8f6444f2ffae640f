// A wind model feeds a tracer model, which posts its receive only after its chemistry.
// property: late_receiver
// routine: react
// build: mpicc -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicc -O3 -march=native -g -DCURED $SOURCE -o app
#include <mpi.h>
#include <stdio.h>

enum {
	CELLS = 32768,
	STEPS = 230,
	SUBSTEPS = 600
};
static double wind[CELLS], tracer[CELLS];

static void relax_wind(double drive)
{
	for (int s = 0; s < SUBSTEPS; s++)
		for (int i = 0; i < CELLS; i++)
			wind[i] += 1e-3 * (drive - 0.1 * wind[i] * wind[i]);
}

static void react(void)
{
	for (int s = 0; s < SUBSTEPS; s++)
		for (int i = 0; i < CELLS; i++)
			tracer[i] += 1e-3 * (0.3 - 0.2 * tracer[i] * tracer[i]);
}

static void receive_wind(void)
{
	MPI_Recv(wind, CELLS, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int rank;
	double drive = 1;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int step = 0; step < STEPS; step++) {
		if (rank == 0) {
			MPI_Send(wind, CELLS, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
			relax_wind(drive);
		} else {
#ifdef CURED
			receive_wind();
			react();
#else
			react();
			receive_wind();
#endif
			for (int i = 0; i < CELLS; i++)
				tracer[i] *= 1 - 0.01 * wind[i];
		}
		double mine = rank == 0 ? 0.1 * wind[0] : tracer[0];
		MPI_Allreduce(&mine, &drive, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	}
	if (rank == 0)
		printf("drive %.6f\n", drive);
	MPI_Finalize();
	return 0;
}
