"""Rank 1 has more work in `forces`, and rank 0 waits for it."""
import time

from mpi4py import MPI


def forces(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(20000))


def exchange(data):
    MPI.COMM_WORLD.Barrier()  # WAITS
    MPI.COMM_WORLD.Bcast(data)  # SENDS
    for _ in range(3):
        MPI.COMM_WORLD.Barrier()  # AGAIN


for _ in range(20):
    forces(0.04 if MPI.COMM_WORLD.rank else 0.01)
    exchange(bytearray(100))
