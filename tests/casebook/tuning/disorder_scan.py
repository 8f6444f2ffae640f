# A scan over disorder that polls for each result with a sleep longer than the work takes.
# property: blocked
# routine: wait_for
# run: /usr/bin/python3 $SOURCE
# cured-run: /usr/bin/python3 $SOURCE cured
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

CURED = "cured" in sys.argv
SITES = 500


def band_width(disorder, rng):
    h = np.diag(disorder * rng.uniform(-1, 1, SITES))
    h += np.eye(SITES, k=1) + np.eye(SITES, k=-1)
    h[0, -1] = h[-1, 0] = 1
    levels = np.linalg.eigvalsh(h)
    return levels[-1] - levels[0]


def wait_for(job):
    if not CURED:
        while not job.done():
            time.sleep(0.05)
    return job.result()


def main():
    rng = np.random.default_rng(3)
    disorder = 1.0
    with ThreadPoolExecutor(1) as pool:
        for _ in range(28):
            width = wait_for(pool.submit(band_width, disorder, rng))
            disorder += 0.2 * (7 - width)
    print("disorder for a width of 7:", disorder)


main()
