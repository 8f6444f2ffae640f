"""For how long a sample stops a thread that is 40 frames deep, beside an interrupt that does
nothing and one of gperftools'."""
from measuring import Figure, profiled, shell

GPERFTOOLS = "LD_PRELOAD=libprofiler.so.0 CPUPROFILE=gperf.out CPUPROFILE_FREQUENCY=250"


def sample_costs_us(rounds):
    shell('cc -O2 -g "$BENCH/deep.c" -o deep')
    commands = ["./deep 250", profiled("./deep"), f"{GPERFTOOLS} ./deep"]
    return zip(*([float(shell(command)) / 1e3 for command in commands] for _ in range(rounds)))


def measure(rounds):
    empty, ours, gperftools = sample_costs_us(3 * rounds)
    yield Figure("empty interrupt", empty, "us")
    yield Figure("sample / empty interrupt", [o / e for o, e in zip(ours, empty)], "x",
                 at_most=1.25)
    yield Figure("gperftools / empty interrupt", [g / e for g, e in zip(gperftools, empty)], "x")
