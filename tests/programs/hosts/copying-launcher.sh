#!/bin/bash
# Usage: copying-launcher.sh PROGRAM [ARGUMENT...]
# Like Cray's PALS, runs a copy of the program as a rank, and then removes the copy.
set -eu
spool=$(mktemp -d)
trap 'rm -r "$spool"' EXIT
cp "$(command -v "$1")" "$spool"
PALS_APID=$$ PALS_RANKID=0 PMI_RANK=0 PMI_SIZE=1 "$spool/$(basename "$1")" "${@:2}"
