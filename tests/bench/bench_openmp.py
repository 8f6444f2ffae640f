"""What timing adds to the wall time of an empty OpenMP construct, with two threads."""
import shutil

from measuring import Figure, shell


def times_ns(command):
    return {name: float(ns) for name, ns in map(str.split, shell(command).splitlines())}


def measure(rounds):
    for runtime, compiler in (("libgomp", "gcc"), ("libomp", "clang")):
        if not shutil.which(compiler):
            continue
        shell(f'{compiler} -O2 -g -fopenmp "$BENCH/constructs.c" -o constructs')
        pairs = [(times_ns("./constructs"),
                  times_ns("rm -rf profile; sample-run -q -o profile ./constructs"))
                 for _ in range(rounds)]
        for name in pairs[0][0]:
            yield Figure(f"{runtime} {name}: added",
                         [profiled[name] - alone[name] for alone, profiled in pairs], "ns")
            yield Figure(f"{runtime} {name}: profiled / alone",
                         [profiled[name] / alone[name] for alone, profiled in pairs], "x")
