"""What profiling adds to the start and end of a rank, with the agent that Open MPI puts before it.
The rank is MPICH's, which starts without a launcher and so with less noise."""
import os
import subprocess
import time

from measuring import Figure, profiled, shell

PAIRS = 30


def wall_ms(command, environment):
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True)
    return 1e3 * (time.perf_counter() - start)


def first_decile(values):
    return sorted(values)[len(values) // 10]


def measure(rounds):
    shell('mpicc.mpich -O2 -g -pthread "$BENCH/start.c" -o start')
    variables = shell(profiled("env -0")).split("\0")[:-1]
    forwarded = dict(item.split("=", 1) for item in variables if item.startswith("OMPI_"))
    agent = forwarded["OMPI_MCA_orte_fork_agent"]
    alone, added = [], []
    for _ in range(rounds):
        plain, timed = zip(*((wall_ms(["./start"], os.environ),
                              wall_ms([agent, "./start"], {**os.environ, **forwarded}))
                             for _ in range(PAIRS)))
        alone.append(first_decile(plain))
        added.append(first_decile(timed) - first_decile(plain))
    assert len(os.listdir("profile/raw")) > rounds * PAIRS
    yield Figure("start and end of a rank: alone", alone, "ms")
    yield Figure("start and end of a rank: added", added, "ms", at_most=10)
