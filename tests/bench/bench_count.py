"""How much longer the counted run takes than the plain one, and how much of it is covered."""
import json

import workloads
from measuring import Figure, shell, wall_s

TARGETS = [("LAMMPS", workloads.lammps, 1.3), ("hpcc", workloads.hpcc, 1.3),
           ("example", workloads.example, 1.3), ("Fibonacci", workloads.fibonacci, 2),
           ("only calls", workloads.fibonacci_never_inlined, 2), ("libm", workloads.libm, 1.5),
           ("ESPRESSO", workloads.espresso, 1.5)]


def measure(rounds):
    for name, prepare, target in TARGETS:
        command = prepare()
        plain, counted, coverage = [], [], []
        for _ in range(rounds):
            shell(f"rm -rf profile; sample-run -q --count --keep-raw -o profile {command}")
            plain.append(wall_s("profile/raw/job"))
            counted.append(wall_s("profile/counted/job"))
            run = json.loads(shell("sample-report --json profile"))["run"]
            coverage.append(run["covered_pct"] or 0)
        yield Figure(f"{name}: plain run", plain, "s")
        yield Figure(f"{name}: counted / plain", [c / p for c, p in zip(counted, plain)], "x")
        # Other work on the machine only ever adds time, so the target is for the fastest runs.
        yield Figure(f"{name}: fastest of each", [min(counted) / min(plain)], "x", at_most=target)
        yield Figure(f"{name}: covered", coverage, "%", at_least=99)
