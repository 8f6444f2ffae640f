// File I/O. The library's own messages inside these calls must not show up as the program's.
#include "every_call.h"

// The analyzer does not know requests for I/O.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

#define INT MPI_INT
#define IGNORE MPI_STATUS_IGNORE
#define FILE_SIZE 4096
// A nonblocking call, which leaves its request in `r`, and the wait for it.
#define STARTS(bytes, call) (MOVES(bytes, call), COUNTS(MPI_Wait(&r, IGNORE)))

static int data[64];
static MPI_Request r;

static void write_all_ways(MPI_File file, MPI_Offset at)
{
	MOVES(4, MPI_File_write(file, data, 1, INT, IGNORE));
	MOVES(8, MPI_File_write_all(file, data, 2, INT, IGNORE));
	MOVES(12, MPI_File_write_shared(file, data, 3, INT, IGNORE));
	MOVES(16, MPI_File_write_ordered(file, data, 4, INT, IGNORE));
	MOVES(20, MPI_File_write_at(file, at, data, 5, INT, IGNORE));
	MOVES(24, MPI_File_write_at_all(file, at, data, 6, INT, IGNORE));
	STARTS(4, MPI_File_iwrite(file, data, 1, INT, &r));
	STARTS(8, MPI_File_iwrite_all(file, data, 2, INT, &r));
	STARTS(12, MPI_File_iwrite_shared(file, data, 3, INT, &r));
	STARTS(16, MPI_File_iwrite_at(file, at, data, 4, INT, &r));
	STARTS(20, MPI_File_iwrite_at_all(file, at, data, 5, INT, &r));
	MOVES(4, MPI_File_write_all_begin(file, data, 1, INT));
	COUNTS(MPI_File_write_all_end(file, data, IGNORE));
	MOVES(8, MPI_File_write_ordered_begin(file, data, 2, INT));
	COUNTS(MPI_File_write_ordered_end(file, data, IGNORE));
	MOVES(12, MPI_File_write_at_all_begin(file, at, data, 3, INT));
	COUNTS(MPI_File_write_at_all_end(file, data, IGNORE));
}

static void read_all_ways(MPI_File file, MPI_Offset at)
{
	MOVES(4, MPI_File_read(file, data, 1, INT, IGNORE));
	MOVES(8, MPI_File_read_all(file, data, 2, INT, IGNORE));
	MOVES(12, MPI_File_read_shared(file, data, 3, INT, IGNORE));
	MOVES(16, MPI_File_read_ordered(file, data, 4, INT, IGNORE));
	MOVES(20, MPI_File_read_at(file, FILE_SIZE - 20, data, 64, INT, IGNORE)); // past the end
	MOVES(24, MPI_File_read_at_all(file, at, data, 6, INT, IGNORE));
	STARTS(4, MPI_File_iread(file, data, 1, INT, &r));
	STARTS(8, MPI_File_iread_all(file, data, 2, INT, &r));
	STARTS(12, MPI_File_iread_shared(file, data, 3, INT, &r));
	STARTS(16, MPI_File_iread_at(file, at, data, 4, INT, &r));
	STARTS(20, MPI_File_iread_at_all(file, at, data, 5, INT, &r));
	COUNTS(MPI_File_read_all_begin(file, data, 1, INT));
	MOVES(4, MPI_File_read_all_end(file, data, IGNORE));
	COUNTS(MPI_File_read_ordered_begin(file, data, 2, INT));
	MOVES(8, MPI_File_read_ordered_end(file, data, IGNORE));
	COUNTS(MPI_File_read_at_all_begin(file, at, data, 3, INT));
	MOVES(12, MPI_File_read_at_all_end(file, data, IGNORE));
}

void files(void)
{
	MPI_File file;
	MPI_Info info;
	MPI_Offset at = 1024 + 256 * RANK, offset;
	MPI_Info_create(&info);
	COUNTS(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file));
	COUNTS(MPI_File_set_info(file, info));
	COUNTS(MPI_File_set_atomicity(file, 0));
	COUNTS(MPI_File_preallocate(file, 64));
	COUNTS(MPI_File_set_size(file, FILE_SIZE));
	COUNTS(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", info));
	write_all_ways(file, at);
	COUNTS(MPI_File_sync(file));
	COUNTS(MPI_File_get_size(file, &offset));
	CHECK(offset == FILE_SIZE);
	COUNTS(MPI_File_get_position_shared(file, &offset));
	COUNTS(MPI_File_seek(file, at, MPI_SEEK_SET));
	COUNTS(MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
	read_all_ways(file, at);
	COUNTS(MPI_File_close(&file));
	COUNTS(MPI_Barrier(WORLD));
	if (RANK == 0)
		COUNTS(MPI_File_delete("data", info));
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
