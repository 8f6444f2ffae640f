#!/bin/sh
# Prepares the input of Debian's Quantum ESPRESSO: the ground state of a cubic cell of aluminium.
# property: none
# build: sh $SOURCE
# run: mpirun -np 2 pw.x -in aluminium.in
cat >aluminium.in <<'END'
&control pseudo_dir='/usr/share/espresso/pseudo' /
&system ibrav=1, celldm(1)=7.6, nat=4, ntyp=1, ecutwfc=60, occupations='smearing', degauss=0.03 /
&electrons conv_thr=1e-9 /
ATOMIC_SPECIES
Al 26.98 Al.pz-vbc.UPF
ATOMIC_POSITIONS crystal
Al 0 0 0
Al .5 .5 0
Al .5 0 .5
Al 0 .5 .5
K_POINTS automatic
6 6 6 1 1 1
END
