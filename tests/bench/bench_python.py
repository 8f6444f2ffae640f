"""What sampling costs a script, and what timing adds to its calls on files."""
from measuring import Figure, profiled, times_ns

SCRIPT = '/usr/bin/python3 -B "$BENCH/script.py"'


def measure(rounds):
    pairs = [(times_ns(SCRIPT), times_ns(profiled(SCRIPT))) for _ in range(rounds)]
    yield Figure("a loop under 20 Python frames",
                 [timed["loop"] / alone["loop"] for alone, timed in pairs], "x", at_most=1.02)
    yield Figure("os.pread of 8 bytes: added",
                 [timed["pread"] - alone["pread"] for alone, timed in pairs], "ns")
