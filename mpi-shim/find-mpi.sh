#!/bin/sh
# Prints ABI=FOLDER, with the folder of mpi.h, for each compiler wrapper given that belongs to an
# MPI 3.1 or later with the ABI of Open MPI or MPICH, or with MPI 5's standard one. Preprocessing
# works with any vendor's wrapper.
for wrapper; do
	command -v "$wrapper" >/dev/null || continue
	"$wrapper" -E -x c - 2>/dev/null <<-'END' |
		#include <mpi.h>
		#if MPI_VERSION * 10 + MPI_SUBVERSION < 31
		#elif defined(OPEN_MPI)
		sample_run_abi openmpi
		#elif defined(MPICH)
		sample_run_abi mpich
		#elif MPI_ABI_VERSION == 1
		sample_run_abi standard
		#endif
	END
		awk -F '"' '
			!folder && /^#/ && sub(/\/mpi\.h$/, "", $2) { folder = $2 }
			sub(/^sample_run_abi /, "") { print $0 "=" folder }'
done
