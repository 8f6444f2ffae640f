// MPI_Pcontrol as IPM takes it, and as the standard has it, with no name or with what is none.
#include <mpi.h>

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Pcontrol(0);
	MPI_Pcontrol(1, 12345L);
	MPI_Pcontrol(1, "\001\377");
	MPI_Pcontrol(2, "flush");
	MPI_Pcontrol(1, "exchange");
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Pcontrol(-1, "exchange");
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
