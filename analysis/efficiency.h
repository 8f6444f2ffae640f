// The POP metrics: the share of the threads' time that is useful, as a product of factors.
#pragma once

#include "analysis/overview.h"

// Each from 0 to 1, or NAN where it was not measured or does not apply.
struct efficiency {
	double parallel; // load_balance x communication, and also mpi x openmp
	double load_balance, communication;
	double mpi, mpi_load_balance, mpi_communication;
	double openmp, openmp_serial, openmp_load_balance, openmp_communication;
};

// MPI_Init and MPI_Finalize are left out.
struct efficiency efficiency_of(const struct profile *profile, const struct overview *overview);
