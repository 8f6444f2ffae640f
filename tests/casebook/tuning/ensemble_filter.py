# An ensemble forecast in which rank 0 alone rebuilds a fixed gain matrix for each broadcast.
# property: wait_at_collective
# routine: build_gain
# run: mpirun -np 2 /usr/bin/python3 $SOURCE
# cured-run: mpirun -np 2 /usr/bin/python3 $SOURCE cured
import sys

import numpy as np
from mpi4py import MPI

CURED = "cured" in sys.argv
SIZE, MEMBERS, CYCLES = 300, 300, 110


def build_gain(covariance):
    return np.linalg.solve(covariance + 50 * np.eye(SIZE), covariance)


def forecast(model, ensemble):
    for _ in range(3):
        ensemble = model @ ensemble
    return ensemble


def main():
    comm = MPI.COMM_WORLD
    shared = np.random.default_rng(1)
    model, _ = np.linalg.qr(shared.normal(size=(SIZE, SIZE)))
    climate = shared.normal(size=(SIZE, SIZE))
    covariance = climate @ climate.T / SIZE
    ensemble = np.random.default_rng(2 + comm.rank).normal(size=(SIZE, MEMBERS))
    gain = np.empty((SIZE, SIZE))
    for cycle in range(CYCLES):
        ensemble = forecast(model, ensemble)
        if cycle == 0 or not CURED:
            if comm.rank == 0:
                gain[:] = build_gain(covariance)
            comm.Bcast(gain)
        observed = shared.normal(size=(SIZE, 1))
        ensemble += gain @ (observed - ensemble)
    spread = comm.reduce(ensemble.var(axis=1).mean())
    if comm.rank == 0:
        print("spread", spread / comm.size)


main()
