# Python loads MPI late, and privately.
from array import array

from mpi4py import MPI

values = array("d", [1.0] * 10)
for _ in range(4):
    MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, values)
if MPI.COMM_WORLD.rank == 0:
    print("total", sum(values))
