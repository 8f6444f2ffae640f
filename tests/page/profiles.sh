#!/bin/bash
# Makes the pages for page.test.js in the current directory, with the commands in $BUILD.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
export PATH=$BUILD/bin:$PATH DEBUGINFOD_URLS='' LC_ALL=C
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm

# It goes into a file's name, a line of it, a function, a region and the command. No compiler takes
# such a function, so that is renamed in the symbol table.
hostile=$'</script><!--<img src=x onerror=alert(1)>\'"\xff'
mkdir '<'
sed "s|work HOSTILE|work $hostile|" "$source/tests/programs/page/sporadic.c" >"$hostile.c"
mpicc -O2 -g -I"$source" -I"$source/include" "$hostile.c" -o sporadic
objcopy --redefine-sym "extra_HOSTILE=extra_$hostile" sporadic

sample-run -q --count -o counted mpirun -np 2 ./sporadic 1 "$hostile"
sample-run -q -o slower mpirun -np 2 ./sporadic 3 "$hostile"
sample-run -q -o alone mpirun -np 1 ./sporadic 1 "$hostile"
sample-diff --html diff.html counted slower
sample-diff --html scaling.html --scaling strong alone counted
sample-diff --html series.html alone counted slower
sample-report counted --json >counted.json
sample-report counted --html region.html --region "$hostile"
printf '%s\n' 'sample-machine 1' 'cpu invented' 'cores 2' 'clock_ghz 3' 'flops scalar double plain 50 50' \
	'flops scalar single plain 50 50' 'bandwidth L1 400 400' 'bandwidth L2 330 330' 'bandwidth memory 20 20' end >machine
sample-report counted --html roofline.html --machine machine

mpif90 -O2 -g "$source"/tests/programs/page/advection_*.f90 -o hydrodynamics
sample-run -q --count -o long mpirun -np 2 ./hydrodynamics
mpicc -O2 "$source/tests/programs/page/exchanges.c" -o exchanges
sample-run -q -o methods mpirun -np 2 ./exchanges
mpicc -O2 -g -I"$source" "$source/tests/programs/page/stopped.c" -o stops
sample-run -q -o stopped mpirun -np 3 ./stops || test $? = 3

gcc -O2 -g -fopenmp -I"$source" "$source/tests/programs/openmp/planted.c" -o planted
sample-run -q -o openmp ./planted critical
gcc -O2 -g -fopenmp -D_GNU_SOURCE "$source/tests/programs/loops/ailments.c" -o ailments
sample-run -q -o loops ./ailments stride
sample-run -q -o empty true

"$BUILD/tests/bench/synthesize" large 300 100
sample-merge large
sample-report large --html chosen.html --rank 7,9
sample-report "$source/tests/formats/profile-2.db" --html released.html
