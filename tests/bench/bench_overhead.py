"""How much slower a run is by the program's own timer, at the default rate, beside perf and
gperftools. What the start and end add is apart."""
import re
import time

import workloads
from measuring import Figure, profiled, shell

PERF = "perf record -q -F 250 --call-graph dwarf -o perf.data"
GPERFTOOLS = "CPUPROFILE=gperf.out", "CPUPROFILE_FREQUENCY=250"


def lammps_s(output):
    return float(re.search(r"Loop time of (\S+)", output)[1])


def hpcc_s(output):
    return int(re.search(r"took (\d+) ns", output)[1]) / 1e9


def in_ranks(command, *variables):
    return command.replace("mpirun", " -x ".join(("mpirun",) + variables))


def own_and_rest_s(command, own_timer):
    start = time.perf_counter()
    own = own_timer(shell(command))
    return own, time.perf_counter() - start - own


def measure(rounds):
    # hpcc has no timer of the whole, so it gets one from its MPI_Init to its MPI_Finalize.
    shell('mpicc -O2 -shared -fPIC "$BENCH/whole_timer.c" -o whole_timer.so')
    preload = "LD_PRELOAD=./whole_timer.so"
    for name, job, own_timer in (("LAMMPS", workloads.lammps(), lammps_s),
                                 ("hpcc", workloads.hpcc(), hpcc_s)):
        command = in_ranks(job, preload)
        ways = {"alone": command, "alone again": command, "sample-run": profiled(command),
                "perf record": f"{PERF} {command}",
                "gperftools": in_ranks(job, f"{preload}:libprofiler.so.0", *GPERFTOOLS)}
        times = {way: [] for way in ways}
        for turn in range(2 * rounds):
            order = list(ways)
            for way in order[turn % len(ways):] + order[:turn % len(ways)]:
                times[way].append(own_and_rest_s(ways[way], own_timer))
        assert "MPI_Allreduce" in shell("sample-report --view mpi --top 0 profile")
        alone = times.pop("alone")
        yield Figure(f"{name}: alone", [own for own, _ in alone], "s")
        for way, runs in times.items():
            target = {"LAMMPS": 1.01, "hpcc": 1.03}[name] if way == "sample-run" else None
            yield Figure(f"{name}: {way} / alone",
                         [run[0] / plain[0] for run, plain in zip(runs, alone)], "x", target)
            yield Figure(f"{name}: {way}, start and end",
                         [run[1] - plain[1] for run, plain in zip(runs, alone)], "s")
