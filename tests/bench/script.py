"""Prints the median time of a batch of work, in ns."""
import os
import statistics
import time


def loop(depth):
    if depth:
        return loop(depth - 1)
    total = 0
    for i in range(500000):
        total += i * i % 7
    return 1


def pread(descriptor):
    for _ in range(5000):
        os.pread(descriptor, 8, 0)
    return 5000


for work, argument in (loop, 20), (pread, os.open(__file__, os.O_RDONLY)):
    times = []
    for _ in range(40):
        start = time.perf_counter_ns()
        count = work(argument)
        times.append((time.perf_counter_ns() - start) / count)
    print(work.__name__, statistics.median(times))
