"""What profiling adds to the peak resident memory of a process and of a thread."""
from pathlib import Path

import workloads
from measuring import Figure, profiled, shell

THREADS = 64


def added_mb(command):
    """To each rank of a command that starts with `mpirun -np N`."""
    words = command.split(" ", 3)
    timed = f"{' '.join(words[:3])} /usr/bin/time -f %M -a -o peaks {words[3]}"
    means = []
    for run in timed, profiled(timed):
        shell(f"rm -f peaks; {run}")
        peaks = [int(line) for line in Path("peaks").read_text().split()]
        means.append(sum(peaks) / len(peaks) * 1024 / 1e6)
    return means[1] - means[0]


def measure(rounds):
    lammps = workloads.lammps()
    yield Figure("LAMMPS: added to a rank, threads and all",
                 [added_mb(lammps) for _ in range(rounds)], "MB", at_most=4 + 1)
    shell('mpicc -O2 -g -pthread "$BENCH/start.c" -o start')
    yield Figure("added to each further thread",
                 [(added_mb(f"mpirun -np 1 ./start {THREADS}") - added_mb("mpirun -np 1 ./start"))
                  / THREADS for _ in range(rounds)], "MB", at_most=1)
