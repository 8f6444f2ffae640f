#include "every_call.h"

int main(int argc, char **argv)
{
	COUNTS(MPI_Init(&argc, &argv));
	int rank = RANK;
	point_to_point();
	collectives();
	communicators();
	one_sided();
	files();
	newer();
	COUNTS(MPI_Pcontrol(0));
	COUNTS(MPI_Finalize());
	if (rank == 0)
		puts("all calls made");
	return 0;
}
