"""How much slower a whole run is at the default rate. The machine's noise can hide 1%, so it is
also worked out from the run's samples and calls, and what one of each costs."""
import json
import re
import statistics
import time

import workloads
from bench_calls import call_costs
from bench_sample import sample_costs_us
from measuring import Figure, profiled, shell, wall_s

PERF = "perf record -q -F 250 --call-graph dwarf -o perf.data"


def timed_s(command):
    start = time.perf_counter()
    shell(command)
    return time.perf_counter() - start


def derived_pct(sample_us, added_ns):
    report = json.loads(shell("sample-report --json profile"))
    calls_s = 0
    for site in report["mpi"]:
        kind = ("Testany" if re.match("MPI_(Test|Iprobe)", site["call"]) else
                "Irecv-Isend-Waitall")
        calls_s += site["calls"] * statistics.median(added_ns[kind][1]) / 1e9
    # In a real program calls find cold caches, which the profile's own row has seen.
    seen_s = sum(row["self_s"] for row in report["functions"] if row["name"] == "[profiler]")
    seconds = report["run"]["samples"] * sample_us / 1e6 + max(calls_s, seen_s)
    return 100 * seconds / report["run"]["time_s"]


def measure(rounds):
    sample_us = statistics.median(list(sample_costs_us(rounds))[1])
    added_ns = call_costs(rounds)
    for name, prepare in ("LAMMPS", workloads.lammps), ("hpcc", workloads.hpcc):
        command = prepare()
        plain, ours, perf, derived = [], [], [], []
        for _ in range(rounds):
            plain.append(timed_s(command))
            shell(profiled(command))
            ours.append(wall_s("profile/raw/job"))
            derived.append(derived_pct(sample_us, added_ns))
            perf.append(timed_s(f"{PERF} {command}"))
        yield Figure(f"{name}: alone", plain, "s")
        yield Figure(f"{name}: profiled / alone", [o / p for o, p in zip(ours, plain)], "x")
        yield Figure(f"{name}: perf / alone", [o / p for o, p in zip(perf, plain)], "x")
        yield Figure(f"{name}: slower, derived", derived, "%", at_most=1)
