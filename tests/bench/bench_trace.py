"""What --trace adds to an MPI call beyond its timing, and how fast a trace is merged."""
from pathlib import Path

from measuring import Figure, costs, profiled, shell, times_ns

COMMAND = "mpirun -np 1 ./calls"


def merges(exchanges, rounds):
    shell(profiled(f"--trace-size 2000 mpirun -np 1 ./exchanges {exchanges}"))
    size = sum(file.stat().st_size for file in Path("profile/trace").iterdir()) / 1e6
    seconds, peaks = zip(*[costs("sample-merge --keep-raw profile")[0] for _ in range(rounds)])
    yield Figure(f"merging {size:.0f} MB of trace", seconds, "s")
    yield Figure("  its peak memory", peaks, "MB", at_most=200)


def measure(rounds):
    shell('mpicc -O2 -g "$BENCH/calls.c" -o calls')
    pairs = [(times_ns(profiled(COMMAND)), times_ns(profiled(f"--trace {COMMAND}")))
             for _ in range(rounds)]
    for name in pairs[0][0]:
        if name != "clock":
            yield Figure(f"{name}: added by --trace",
                         [traced[name] - plain[name] for plain, traced in pairs], "ns")
    shell('mpicc -O2 -g "$BENCH/exchanges.c" -o exchanges')
    for exchanges in 1800000, 18000000:
        yield from merges(exchanges, rounds)
