# A heat bath run that averages its whole history again after every step.
# property: growing_cost
# routine: mean_profile
# run: /usr/bin/python3 $SOURCE
# cured-run: /usr/bin/python3 $SOURCE cured
import sys

import numpy as np

CURED = "cured" in sys.argv
SITES, STEPS = 8000, 640


def heat_bath(field, rng):
    for _ in range(4):
        field = 0.9 * field + 0.3 * rng.standard_normal(SITES)
    return field


def mean_profile(history):
    total = np.zeros(SITES)
    for energy in history:
        total += energy
    return total / len(history)


def main():
    rng = np.random.default_rng(4)
    field, mean = np.zeros(SITES), np.zeros(SITES)
    history = []
    for step in range(1, STEPS + 1):
        field = heat_bath(field, rng)
        if CURED:
            mean += (field * field - mean) / step
        else:
            history.append(field * field)
            mean = mean_profile(history)
        scatter = mean.std()
    print("energy", mean.mean(), "scatter", scatter)


main()
