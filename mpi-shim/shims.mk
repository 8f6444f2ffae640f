# One shim for each MPI that is installed.
