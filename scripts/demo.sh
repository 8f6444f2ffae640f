#!/bin/sh
# Usage: demo.sh SAMPLE-RUN PROGRAM [OTHER-BUILD]
# Profiles the program on two ranks of this machine, also as root or on one core; or compares two
# builds of it, whose profiles go beside them.
set -eu
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
if [ "$(nproc)" -lt 2 ]; then
	export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
fi
# Without hardware counters, IPC and the flop rate take a second run.
count=
check=$("$1" --check)
if echo "$check" | grep -q '^hardware  *unavailable' && echo "$check" | grep -q '^--count  *works'; then
	count=--count
fi
show() {
	echo "\$ $*"
	"$@"
}
if [ $# = 2 ]; then
	show "$1" ${count:+"$count"} mpirun -np 2 "$2"
else
	for program in "$2" "$3"; do
		rm -rf "$program.profile"
		show "$1" -q ${count:+"$count"} -o "$program.profile" mpirun -np 2 "$program"
	done
	show "$(dirname "$1")/sample-diff" "$2.profile" "$3.profile"
fi
echo "The commands are in $(dirname "$1"); \`make install PREFIX=DIR\` installs them."
