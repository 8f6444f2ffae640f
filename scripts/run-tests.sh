#!/bin/bash
# Usage: run-tests.sh PROGRAM... [--alone PROGRAM...]
# Runs CMocka programs, a few at a time, and adds up their results. Those that measure how ranks or
# threads wait for each other run alone. If ALLOWED_SKIPS names a file of patterns, a skipped test
# that matches none of them fails.
set -u
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

run_one() {
	local log=$1/${2//\//_}
	"$2" >"$log" 2>&1 </dev/null || echo "$2 failed with status $?" | tee "$log.failed" >>"$log"
	flock "$1" cat "$log"
}
export -f run_one
cores=$(nproc)
while [ $# != 0 ] && [ "$1" != --alone ]; do
	printf '%s\0' "$1"
	shift
done >"$logs/.together"
xargs -0 -r -n 1 -P $((cores < 4 ? cores : 4)) bash -c 'run_one "$@"' - "$logs" <"$logs/.together"
for program in "${@:2}"; do run_one "$logs" "$program"; done

# From each test's own line, as a program that crashes prints no totals.
tests_that() {
	local log
	for log in "$logs"/*; do
		sed -n "s/^\[ *$1 *\] \([A-Za-z_][^ ]*\)$/\1/p" "$log" | sort -u
	done
}
find "$logs" -name '*.failed' -exec cat {} +
broken=$(find "$logs" -name '*.failed' | wc -l)
failed=$(tests_that FAILED | wc -l)
failed=$((failed > broken ? failed : broken))
# CI has every package, so a skip that is not listed there hides a fault.
if [ -n "${ALLOWED_SKIPS:-}" ]; then
	while read -r test; do
		echo "$test was skipped, which $ALLOWED_SKIPS does not allow"
		failed=$((failed + 1))
	done < <(tests_that SKIPPED | grep -vxE -f <(grep -v '^#' "$ALLOWED_SKIPS"))
fi
echo "$(tests_that OK | wc -l) passed, $failed failed, $(tests_that SKIPPED | wc -l) skipped"
[ "$failed" = 0 ]
