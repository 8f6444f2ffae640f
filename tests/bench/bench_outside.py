"""What timing adds to a call on a file, and --memory to a loop of allocations."""
from measuring import Figure, added_ns, profiled, shell, times_ns


def measure(rounds):
    shell('cc -O2 -g "$BENCH/outside.c" -o outside')
    costs = added_ns("./outside", rounds)
    for name in "pread", "pwrite":
        yield Figure(f"{name} of 8 bytes: alone", costs[f"bare-{name}"][0], "ns")
        yield Figure(f"{name} of 8 bytes: added", costs[name][1], "ns", at_most=60)
    pairs = [(times_ns("./outside"), times_ns(profiled("--memory ./outside")))
             for _ in range(rounds)]
    yield Figure("malloc, fill and free of four arrays: alone",
                 [alone["bare-malloc"] for alone, _ in pairs], "ns")
    yield Figure("the same with --memory",
                 [1 + sampled["malloc"] / sampled["bare-malloc"]
                  - alone["malloc"] / alone["bare-malloc"] for alone, sampled in pairs],
                 "x", at_most=1.05)
