#!/bin/sh
# Prepares the input of Debian's hpcc, for two ranks.
# property: none
# build: sh $SOURCE
# run: mpirun -np 2 hpcc
sed 's/^2 *Ps/1 Ps/; s/^1000 *Ns/1500 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
