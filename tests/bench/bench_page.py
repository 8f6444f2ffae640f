"""The page of 4,096 synthetic ranks: its size, how soon it is painted, and the cost of writing."""
import json
import os
import time

from measuring import Figure, shell


def seconds_of(command):
    start = time.monotonic()
    shell(command)
    return time.monotonic() - start


def measure(rounds):
    shell('"$BUILD/tests/bench/synthesize" large 4096 2000')
    merge_s = seconds_of("sample-merge large")
    writes = [seconds_of("sample-report large --html page.html") for _ in range(rounds)]
    size_mb = os.path.getsize("page.html") / 1e6
    yield Figure("page of 4,096 ranks: size", [size_mb], "MB", at_most=10)
    yield Figure("reading and writing it, of the merge", [100 * s / merge_s for s in writes], "%")
    views = json.loads(shell(f'node "$BENCH/../page/time_views.js" page.html {rounds}'))
    for view, seconds in views.items():
        yield Figure(f"opened at its {view} view", seconds, "s", at_most=2)
