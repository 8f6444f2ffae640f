// Each rank writes its part of one file ten times, through MPI-IO or with WITH_HDF5 through HDF5.
#include <mpi.h>
#include <stdio.h>
#ifdef WITH_HDF5
#include <hdf5.h>
#endif

enum {
	COUNT = 100000,
	STEPS = 10
};
static double field[COUNT];

#ifdef WITH_HDF5
__attribute__((noinline)) void checkpoint(int rank, int size)
{
	hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
	H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
	H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
	hid_t file = H5Fcreate("field.dat", H5F_ACC_TRUNC, H5P_DEFAULT, access);
	hsize_t part = COUNT, all = part * size * STEPS;
	hid_t in_file = H5Screate_simple(1, &all, NULL),
	      in_memory = H5Screate_simple(1, &part, NULL);
	hid_t set = H5Dcreate2(file, "field", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT,
			       H5P_DEFAULT);
	for (int step = 0; step < STEPS; step++) {
		hsize_t start = part * (step * size + rank);
		H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &part, NULL);
		H5Dwrite(set, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, field); // HDF5
	}
	H5Dclose(set);
	H5Fclose(file);
}
#else
__attribute__((noinline)) void checkpoint(int rank, int size)
{
	MPI_File file;
	MPI_File_open(MPI_COMM_WORLD, "field.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
		      &file);
	for (int step = 0; step < STEPS; step++) {
		MPI_Offset at = (MPI_Offset)sizeof field * (step * size + rank);
		MPI_Status status;
		MPI_File_write_at_all(file, at, field, COUNT, MPI_DOUBLE, &status); // MPI-IO
		MPI_File_sync(file);
	}
	MPI_File_close(&file);
}
#endif

int main(int argc, char **argv)
{
	int rank, size;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	double start = MPI_Wtime();
	checkpoint(rank, size);
	double seconds = MPI_Wtime() - start, all;
	MPI_Reduce(&seconds, &all, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("checkpoint took %f\n", all);
	MPI_Finalize();
	return 0;
}
