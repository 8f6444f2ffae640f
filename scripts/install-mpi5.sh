#!/bin/sh
# Usage: install-mpi5.sh DIRECTORY
# Installs Open MPI 5 and MPICH 5 from conda-forge, each with mpi4py and the compilers that its Fortran
# modules need, into openmpi/ and mpich/. Their commands/ run without an activated environment.
# Those in standard/ are MPICH's for MPI 5's standard ABI.
set -eu
if ! command -v micromamba >/dev/null; then
	echo "This needs micromamba: see https://mamba.readthedocs.io" >&2
	exit 1
fi
mkdir -p "$1"
for mpi in openmpi mpich; do
	prefix=$(cd "$1" && pwd)/$mpi
	[ ! -x "$prefix/commands/mpirun" ] || continue
	echo "Installing $mpi 5 into $prefix"
	micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$mpi=5" \
		gcc=15 gxx=15 gfortran=15 mpi4py >/dev/null
	mkdir -p "$prefix/commands"
	for command in mpicc mpicxx mpif90 python3 mpirun; do
		# shellcheck disable=SC2016 # these expand when the command runs
		printf '#!/bin/sh\nPATH="%s/bin:$PATH" exec "%s/bin/%s" "$@"\n' \
			"$prefix" "$prefix" "$command" >"$prefix/commands/$command"
		chmod +x "$prefix/commands/$command"
	done
done
mkdir -p "$1/standard/commands"
sed 's,/bin/mpicc",/bin/mpicc_abi",' "$1/mpich/commands/mpicc" >"$1/standard/commands/mpicc"
chmod +x "$1/standard/commands/mpicc"
cp "$1/mpich/commands/mpirun" "$1/standard/commands"
