# Earthquakes on a model fault, with the whole catalogue sorted again after every season.
# property: growing_cost
# routine: update_largest
# run: /usr/bin/python3 $SOURCE
# cured-run: /usr/bin/python3 $SOURCE --cured
import sys

import numpy as np

CURED = "--cured" in sys.argv
PATCHES, SEASONS, DAYS, RANKED = 4000, 750, 30, 50


def load_fault(stress, loading, strength):
    """Returns the stress drops of the patches that slip at the end of the season."""
    for _ in range(DAYS):
        stress += loading
        stress[1:-1] += 0.001 * (stress[2:] + stress[:-2] - 2 * stress[1:-1])
    slipping = stress > strength
    drops = stress[slipping]
    stress[slipping] = 0
    return drops


def update_largest(largest, catalog, count, new):
    if CURED:
        candidates = np.concatenate([largest, catalog[count - new:count]])
    else:
        candidates = catalog[:count]
    return np.sort(candidates)[-RANKED:]


def main():
    rng = np.random.default_rng(11)
    strength = 1 + rng.random(PATCHES)
    stress = strength * rng.random(PATCHES)
    loading = 0.0005 + 0.0005 * rng.random(PATCHES)
    catalog = np.empty(PATCHES * SEASONS)
    largest = np.empty(0)
    count, hazard = 0, []
    for _ in range(SEASONS):
        drops = load_fault(stress, loading, strength)
        catalog[count:count + drops.size] = drops
        count += drops.size
        largest = update_largest(largest, catalog, count, drops.size)
        hazard.append(largest.mean())
    print(count, "events; mean of the largest drops", hazard[SEASONS // 2], hazard[-1])


main()
