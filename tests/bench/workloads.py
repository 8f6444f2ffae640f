"""The programs that are measured. Each function prepares one here and returns its command."""
from measuring import shell


def lammps(steps=4000, cells=10):
    shell(f"sed 's/0 10/0 {cells}/g; s/^run.*/run {steps}/' "
          "/usr/share/lammps/examples/melt/in.melt > in.melt")
    return "mpirun -np 2 lmp -in in.melt"


def hpcc():
    shell("sed 's/^2 *Ps/1 Ps/; s/^1000 *Ns/1500 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt"
          " > hpccinf.txt")
    # The reference BLAS, whichever others are installed.
    return 'mpirun -np 2 -x LD_LIBRARY_PATH="$(echo /usr/lib/*/blas)" hpcc'


def espresso():
    shell('sh "$BENCH/../casebook/packaged/espresso.sh"')
    return "env OPENBLAS_NUM_THREADS=1 mpirun -np 2 pw.x -in aluminium.in"


def example():
    return 'mpirun -np 2 "$BUILD/examples/reactor"'


def libm():
    shell('cc -O2 -g "$BENCH/rates.c" -o rates -lm')
    return "./rates"


def fibonacci():
    shell('cc -O2 -g "$BENCH/fibonacci.c" -o fibonacci')
    return "./fibonacci 43"


def fibonacci_never_inlined():
    shell('cc -O2 -g -fno-inline -fno-optimize-sibling-calls "$BENCH/fibonacci.c" -o fibonacci')
    return "./fibonacci 41"
