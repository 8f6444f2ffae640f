"""What --trace adds to an MPI call beyond its timing, and how fast a trace is merged."""
import time
from pathlib import Path

from measuring import Figure, profiled, shell, times_ns

COMMAND = "mpirun -np 1 ./calls"


def merge_s_per_100_mb():
    size = sum(file.stat().st_size for file in Path("profile/trace").iterdir())
    start = time.monotonic()
    shell("sample-merge --keep-raw profile")
    return (time.monotonic() - start) / size * 1e8


def measure(rounds):
    shell('mpicc -O2 -g "$BENCH/calls.c" -o calls')
    pairs, merges = [], []
    for _ in range(rounds):
        pairs.append((times_ns(profiled(COMMAND)), times_ns(profiled(f"--trace {COMMAND}"))))
        merges.append(merge_s_per_100_mb())
    for name in pairs[0][0]:
        if name != "clock":
            yield Figure(f"{name}: added by --trace",
                         [traced[name] - plain[name] for plain, traced in pairs], "ns")
    yield Figure("merging 100 MB of trace", merges, "s")
