#!/bin/bash
# Usage: fuzz.sh SECONDS FUZZER...
# Runs each libFuzzer target for that long, starting from the stored profiles. Its corpus, and any
# input that fails, stay beside it.
set -eu
export G_SLICE=always-malloc DEBUGINFOD_URLS=

fuzz_one() {
	local seconds=$1 fuzzer=$2
	mkdir -p "$fuzzer.corpus"
	if "$fuzzer" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 -artifact_prefix="$fuzzer." \
		"$fuzzer.corpus" tests/formats >"$fuzzer.log" 2>&1; then
		echo "${fuzzer##*/}: nothing found. $(tail -n 1 "$fuzzer.log")"
	else
		tail -n 60 "$fuzzer.log"
		return 1
	fi
}
export -f fuzz_one
printf '%s\0' "${@:2}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'fuzz_one "$@"' - "$1"
