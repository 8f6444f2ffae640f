"""The size of a minute's profile of LAMMPS, beside perf's at the same rate and that of a run ten
times as long. Sizes hardly vary, so there is one round. It takes twelve minutes."""
from pathlib import Path

import workloads
from bench_overhead import PERF
from measuring import Figure, profiled, shell, wall_s


def sizes_mb(steps):
    """Of the raw files, and of all that stays once they are merged."""
    shell(profiled(workloads.lammps(steps)))
    return [sum(path.stat().st_size for path in Path(folder).iterdir() if path.is_file()) / 1e6
            for folder in ("profile/raw", "profile")]


def measure(_):
    sizes_mb(4000)
    steps = round(4000 * 60 / wall_s("profile/raw/job"))
    minute = sizes_mb(steps)
    yield Figure("the short run", [wall_s("profile/raw/job")], "s")
    shell(f"{PERF} {workloads.lammps(steps)}")
    perf = Path("perf.data").stat().st_size / 1e6
    yield Figure("perf.data", [perf], "MB")
    for name, short, long in zip(("raw files", "merged profile"), minute, sizes_mb(10 * steps)):
        yield Figure(name, [short], "MB")
        yield Figure(f"perf.data / {name}", [perf / short], "x", at_least=100)
        yield Figure(f"{name}: ten times as long / short", [long / short], "x", at_most=2)
