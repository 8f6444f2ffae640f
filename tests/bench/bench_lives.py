"""How much longer many short threads or processes take. A preloaded library that does nothing
shows what the dynamic linker alone adds."""
from measuring import Figure, profiled, shell


def measure(rounds):
    shell('cc -O2 -g -D_GNU_SOURCE -pthread "$BENCH/short_lives.c" -o short_lives')
    shell("cc -shared -x c /dev/null -o empty.so")
    for kind, count in ("threads", 20000), ("processes", 500):
        command = f"./short_lives {kind} {count}"
        ways = command, profiled(command), f"LD_PRELOAD=./empty.so {command}"
        alone, ours, empty = zip(*([float(shell(way)) for way in ways] for _ in range(rounds)))
        yield Figure(f"{count} {kind}: alone", alone, "s")
        yield Figure(f"{count} {kind}: profiled / alone",
                     [o / a for o, a in zip(ours, alone)], "x", at_most=1.5)
        yield Figure(f"{count} {kind}: empty library / alone",
                     [e / a for e, a in zip(empty, alone)], "x")
