# Subspace iteration on two ranks, each of which starts a BLAS thread for every core.
# property: oversubscribed
# run: env OPENBLAS_NUM_THREADS=2 mpirun -np 2 --bind-to none /usr/bin/python3 $SOURCE
# cured-run: env OPENBLAS_NUM_THREADS=1 mpirun -np 2 --bind-to none /usr/bin/python3 $SOURCE
import numpy as np
from mpi4py import MPI

SIZE, BANDS, SWEEPS = 400, 64, 160


def hamiltonian(k):
    site = np.arange(SIZE)
    hopping = np.eye(SIZE, k=1) + np.eye(SIZE, k=-1)
    return np.diag(4 + np.cos(k + 0.7 * site)) - hopping


def iterate(h, basis):
    for _ in range(2):
        basis = h @ basis
    return np.linalg.qr(basis)[0]


def main():
    comm = MPI.COMM_WORLD
    h = hamiltonian(0.5 * comm.rank)
    basis = np.random.default_rng(comm.rank).normal(size=(SIZE, BANDS))
    for _ in range(SWEEPS):
        basis = iterate(h, basis)
        energy = comm.allreduce(np.vdot(basis, h @ basis))
    if comm.rank == 0:
        print("band energy", energy / comm.size)


main()
