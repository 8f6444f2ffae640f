// Calls that fail, on one rank. It prints what it sees, which a profiler must not change.
#include "expect.h"

#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>

// The analyzer takes requests of calls that fail to be left open.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

#define TRIES(call) (show(#call, call), expect(#call, __FILE__, __builtin_LINE(), 1, 0))

static int out[4], in[4], handled;
static jmp_buf escape;

static void show(const char *call, int code)
{
	int class;
	MPI_Error_class(code, &class);
	printf("%s: class %d, %d errors handled\n", call, class, handled);
}

static void count_error(MPI_Comm *comm __attribute__((unused)), int *code __attribute__((unused)),
			...)
{
	handled++;
}

static void jump_out(MPI_Comm *comm __attribute__((unused)), int *code __attribute__((unused)), ...)
{
	longjmp(escape, 1);
}

static void handle_errors_with(MPI_Comm_errhandler_function *function)
{
	MPI_Errhandler handler;
	MPI_Comm_create_errhandler(function, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
}

static void bad_arguments(void)
{
	MPI_Request r[2];
	TRIES(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD));
	TRIES(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
	TRIES(MPI_Send(out, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD));
	TRIES(MPI_Bcast(out, -1, MPI_INT, 0, WORLD));
	TRIES(MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, NULL));
	TRIES(MPI_Comm_dup(WORLD, NULL));
#ifndef OPEN_MPI // which crashes
	TRIES(MPI_Iprobe(0, 0, WORLD, NULL, MPI_STATUS_IGNORE));
#endif
	TRIES(MPI_Wait(NULL, MPI_STATUS_IGNORE));
	TRIES(MPI_Waitall(-1, r, MPI_STATUSES_IGNORE));
	TRIES(MPI_Request_free(NULL));
}

// Of two receives, the second is too short for its message.
static void truncation(void)
{
	MPI_Request r[2];
	MOVES(4, MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &r[0]));
	MOVES(4, MPI_Send(out, 1, MPI_INT, 0, 0, WORLD));
	COUNTS(MPI_Irecv(in + 2, 0, MPI_INT, 0, 1, WORLD, &r[1]));
	MOVES(16, MPI_Send(out, 4, MPI_INT, 0, 1, WORLD));
	TRIES(MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
}

// Open MPI treats this differently with and without statuses, and for a persistent request.
static void truncation_before_the_wait(void)
{
	MPI_Request r;
	MPI_Status status = {0};
	for (int way = 0; way < 4; way++) {
		if (way & 1) {
			COUNTS(MPI_Recv_init(in, 0, MPI_INT, 0, 2, WORLD, &r));
			COUNTS(MPI_Start(&r));
		} else {
			COUNTS(MPI_Irecv(in, 0, MPI_INT, 0, 2, WORLD, &r));
		}
		MOVES(16, MPI_Send(out, 4, MPI_INT, 0, 2, WORLD));
		TRIES(MPI_Waitall(1, &r, way & 2 ? &status : MPI_STATUSES_IGNORE));
	}
}

__attribute__((noinline)) static void deeper_on_the_stack(void)
{
	volatile char room[4096];
	room[0] = 0;
	MOVES(12, MPI_Bcast(out, 3 + room[0], MPI_INT, 0, WORLD));
}

static void handler_that_never_returns(void)
{
	handle_errors_with(jump_out);
	if (!setjmp(escape))
		NEVER_RETURNS(MPI_Send(out, 1, MPI_INT, 9, 0, WORLD));
	deeper_on_the_stack();
	if (!setjmp(escape))
		NEVER_RETURNS(MPI_Send(out, 2, MPI_INT, 9, 0, WORLD));
	COUNTS(MPI_Barrier(WORLD));
}

// The first call of a stub does the most work.
static void state_of_the_c_library(void)
{
	printf("pending dlerror: %s\n", dlerror() ? "yes" : "no");
	CHECK(!dlopen("/no/such/library.so", RTLD_NOW));
	errno = EDOM;
	int code = MPI_Ssend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD), line = __LINE__;
	printf("code %d, errno %d, ", code, errno);
	printf("dlerror %s\n", dlerror());
	expect("MPI_Ssend", __FILE__, line, 1, 0);
}

int main(int argc, char **argv)
{
	COUNTS(MPI_Init(&argc, &argv));
	state_of_the_c_library();
	handle_errors_with(count_error);
	bad_arguments();
	truncation();
	truncation_before_the_wait();
	handler_that_never_returns();
	COUNTS(MPI_Finalize());
	return 0;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
