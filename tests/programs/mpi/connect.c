// Two ranks find each other by a published port, then start copies of this program.
#include "expect.h"

#define SELF MPI_COMM_SELF
#define NO_INFO MPI_INFO_NULL

static void meet(void)
{
	char port[MPI_MAX_PORT_NAME];
	MPI_Comm other;
	if (RANK == 0) {
		COUNTS(MPI_Open_port(NO_INFO, port));
		COUNTS(MPI_Publish_name("service", NO_INFO, port));
		COUNTS(MPI_Barrier(WORLD));
		COUNTS(MPI_Comm_accept(port, NO_INFO, 0, SELF, &other));
		COUNTS(MPI_Unpublish_name("service", NO_INFO, port));
		COUNTS(MPI_Close_port(port));
	} else {
		COUNTS(MPI_Barrier(WORLD));
		COUNTS(MPI_Lookup_name("service", NO_INFO, port));
		COUNTS(MPI_Comm_connect(port, NO_INFO, 0, SELF, &other));
	}
	COUNTS(MPI_Comm_disconnect(&other));
}

static void spawn(char *program)
{
	MPI_Comm child;
	MPI_Info info = NO_INFO;
	int one = 1, error;
	COUNTS(MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, info, 0, WORLD, &child, &error));
	COUNTS(MPI_Comm_disconnect(&child));
	COUNTS(MPI_Comm_spawn_multiple(1, &program, NULL, &one, &info, 0, WORLD, &child, &error));
	COUNTS(MPI_Comm_disconnect(&child));
}

int main(int argc, char **argv)
{
	MPI_Comm parent;
	COUNTS(MPI_Init(&argc, &argv));
	MPI_Comm_get_parent(&parent);
	if (parent == MPI_COMM_NULL) {
		meet();
		spawn(argv[0]);
	} else {
		COUNTS(MPI_Comm_disconnect(&parent));
	}
	COUNTS(MPI_Finalize());
	return 0;
}
