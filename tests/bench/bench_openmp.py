"""What timing adds to the wall time of an empty OpenMP construct, with two threads."""
import shutil

from measuring import Figure, added_ns, shell


def measure(rounds):
    for runtime, compiler in (("libgomp", "gcc"), ("libomp", "clang")):
        if not shutil.which(compiler):
            continue
        shell(f'{compiler} -O2 -g -fopenmp "$BENCH/constructs.c" -o constructs')
        for name, (alone, added) in added_ns("./constructs", rounds).items():
            yield Figure(f"{runtime} {name}: alone", alone, "ns")
            yield Figure(f"{runtime} {name}: added", added, "ns", at_most=200)
