#!/bin/bash
# Usage: fuzz.sh SECONDS FUZZER...
# Runs each libFuzzer target for that long. Its corpus, and any input that fails, stay beside it.
set -eu
export G_SLICE=always-malloc DEBUGINFOD_URLS=

seed() {
	case $1 in
	raw) cp tests/formats/raw-*/raw/*.raw "$2" ;;
	trace) cat tests/formats/trace-1/raw/*.raw tests/formats/trace-1/trace/* >"$2/both" ;;
	database) cp tests/formats/*.db "$2" && echo 'a few changes' >"$2/changes" ;;
	text) cp tests/formats/raw-1/raw/job tests/programs/mpi/lost_lines.* "$2" ;;
	machine) cp tests/formats/*.machine "$2" ;;
	names) printf %s _ZNK2ns4GridIdE5sweepEi >"$2/c++" && printf %s __mesh_MOD_remesh._omp_fn.0 >"$2/fortran" ;;
	esac
}

fuzz_one() {
	local seconds=$1 fuzzer=$2
	mkdir -p "$fuzzer.corpus"
	seed "${fuzzer##*/}" "$fuzzer.corpus"
	if "$fuzzer" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 -artifact_prefix="$fuzzer." \
		"$fuzzer.corpus" >"$fuzzer.log" 2>&1; then
		echo "${fuzzer##*/}: nothing found. $(tail -n 1 "$fuzzer.log")"
	else
		tail -n 60 "$fuzzer.log"
		return 1
	fi
}
export -f seed fuzz_one
printf '%s\0' "${@:2}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'fuzz_one "$@"' - "$1"
