#!/bin/sh
# Prepares the input of Debian's LAMMPS: its melting example, for longer.
# property: none
# build: sh $SOURCE
# run: mpirun -np 2 lmp -in in.melt
sed 's/^run.*/run 2000/' /usr/share/lammps/examples/melt/in.melt >in.melt
