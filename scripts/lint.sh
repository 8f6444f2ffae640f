#!/bin/bash
# The linters of every language in the tree. `make lint` runs this with FOLDERS and HOST_FLAGS set.
set -euo pipefail
read -ra folders <<<"${FOLDERS:?} examples include packaging scripts tests"
eval "flags=($HOST_FLAGS)"
mpi_headers=$(sh mpi-shim/find-mpi.sh mpicc | sed 's/^[a-z]*=//')

files() {
	find "${folders[@]}" -name node_modules -prune -o -type f \( "$@" \) -print0
}

# clang-tidy counts the warnings that it hides in system headers.
tidy() {
	xargs -0 -r -P "$(nproc)" -I {} clang-tidy --quiet {} -- "$@" 2> >(grep -v 'warnings\? generated' >&2)
}

# shellcheck disable=SC2086 # one word a folder
scripts/check-layers.sh $FOLDERS
files -name '*.[ch]' -o -name '*.cpp' | xargs -0 clang-format --dry-run --Werror
files -name '*.sh' -o -name '*.bash' | xargs -0 shellcheck .ci/run
files -name '*.py' | xargs -0 -r flake8 --max-line-length 100
for page in docs/man/*.1; do
	if groff -man -ww -z "$page" 2>&1 | grep .; then exit 1; fi
done
# The shims are checked once for each MPI, by `make lint-shims`.
# shellcheck disable=SC2154 # flags is set by the eval
files -name '*.c' ! -regex 'mpi-shim/[^/]*' | tidy "${flags[@]}" -Iinclude -fopenmp -isystem "$mpi_headers"
files -name '*.cpp' | tidy -std=gnu++17 -fopenmp -I. -isystem "$mpi_headers"
echo "The linters found nothing."
