"""How far --predict is out when MPI goes over loopback TCP in place of shared memory.

Whatever disturbs a run makes it longer, so each side is its shortest run. Times are of all ranks,
without MPI_Init and MPI_Finalize, which are not modelled and would hide an error in a short run.
An error means little if the ranks were without a CPU, so that has a target too.
"""
import json

from measuring import Figure, shell
from workloads import lammps

SHARED_MEMORY = "OMPI_MCA_btl=self,vader"
TCP = "OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo"
RUNS_A_ROUND = 3


def hpcc():
    shell("sed 's/^2 *Ps/1 Ps/; s/^1000 *Ns/400 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt"
          " > hpccinf.txt")
    return "mpirun -np 2 hpcc"


PROGRAMS = [("LAMMPS 256", lambda: lammps(2000, 4)), ("LAMMPS 4000", lambda: lammps(200)),
            ("hpcc", hpcc), ("example", lambda: 'mpirun -np 2 "$BUILD/examples/reactor" 60')]


def seconds(rows, key, only_mpi=False):
    return sum(row[key] for row in rows if row["name"] not in ("MPI_Init", "MPI_Finalize") and
               (row["kind"] == "mpi" or not only_mpi))


def functions(profile):
    return json.loads(shell(f"sample-report --json {profile}"))["functions"]


def shortest_runs(command, runs):
    """Leaves them in the profiles `shared` and `tcp`."""
    least = {}
    for _ in range(runs):
        for name, network in (("shared", SHARED_MEMORY), ("tcp", TCP)):
            shell(f"rm -rf next; {network} sample-run -q -o next {command}")
            time = seconds(functions("next"), "self_s")
            if time < least.get(name, float("inf")):
                least[name] = time
                shell(f"rm -rf {name}; mv next {name}")


def compare(name, command, runs):
    shortest_runs(command, runs)
    shell(f"{SHARED_MEMORY} sample-run -q --count-into shared {command}")
    rows = json.loads(shell("sample-report --json shared --machine shared.machine "
                            "--predict tcp.machine"))["prediction"]
    lost = [100 * seconds([row for row in run if row["name"] == "[waiting for a CPU]"], "self_s") /
            seconds(run, "self_s") for run in (functions("shared"), functions("tcp"))]
    yield Figure(f"{name}: without a CPU", lost, "%", at_most=2)
    for part, only_mpi, target in (("all", False, 20), ("MPI", True, None)):
        real = seconds(functions("tcp"), "self_s", only_mpi)
        there, low, high = (seconds(rows, key, only_mpi) for key in ("there_s", "low_s", "high_s"))
        yield Figure(f"{name}, {part}: shared memory", [seconds(rows, "here_s", only_mpi)], "s")
        yield Figure(f"{name}, {part}: TCP, predicted", [low, there, high], "s")
        yield Figure(f"{name}, {part}: TCP, measured", [real], "s")
        yield Figure(f"{name}, {part}: error", [100 * (there / real - 1)], "%",
                     at_most=target, at_least=target and -target)


def measure(rounds):
    shell(f"{SHARED_MEMORY} mpirun -np 2 sample-machine -o shared.machine")
    shell(f"{TCP} mpirun -np 2 sample-machine -o tcp.machine")
    for name, prepare in PROGRAMS:
        yield from compare(name, prepare(), RUNS_A_ROUND * rounds)
