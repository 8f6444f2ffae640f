"""What timing adds to an MPI call."""
from measuring import Figure, added_ns, shell


def measure(rounds):
    shell('mpicc -O2 -g "$BENCH/calls.c" -o calls')
    costs = added_ns("mpirun -np 1 ./calls", rounds)
    yield Figure("reading the clock twice", costs.pop("clock")[0], "ns")
    for name, (alone, added) in costs.items():
        yield Figure(f"{name}: alone", alone, "ns")
        yield Figure(f"{name}: added", added, "ns", at_most=5 if name.startswith("Testany") else 40)
