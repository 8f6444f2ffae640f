#!/bin/sh
# Usage: install-pythons.sh DIRECTORY
# Installs each CPython whose frames the sampler reads, from conda-forge, and prints their commands.
set -eu
if ! command -v micromamba >/dev/null; then
	echo "This needs micromamba: see https://mamba.readthedocs.io" >&2
	exit 1
fi
mkdir -p "$1"
for version in 3.10 3.11 3.12 3.13 3.14; do
	prefix=$(cd "$1" && pwd)/$version
	[ -x "$prefix/bin/python3" ] ||
		micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
			"python=$version" "python_abi=$version=*_cp${version%.*}${version#*.}" >/dev/null
	echo "$prefix/bin/python3"
done
