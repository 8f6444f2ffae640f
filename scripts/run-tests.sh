#!/bin/bash
# Usage: run-tests.sh PROGRAM... [--alone PROGRAM...]
# Runs CMocka programs, a few at a time, and adds up their results. Those that measure how ranks or
# threads wait for each other run alone. If ALLOWED_SKIPS names a file of reasons, a test that is
# skipped for any other fails.
set -u
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

run_one() {
	local log=$1/${2//\//_} temp
	# Open MPI 4 jobs share one directory in TEMP, which a job that ends can remove under one that starts.
	temp=$(mktemp -d) && chmod 1777 "$temp"
	TEMP=$temp "$2" >"$log" 2>&1 </dev/null || echo "$2 failed with status $?" | tee "$log.failed" >>"$log"
	rm -rf "$temp"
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

# From each test's own line, as a program that crashes prints no totals. The closing lists repeat them.
tests_that() {
	sed -sn "/^\[ *$1 *\] .*[0-9] test(s), listed below/,/^ *[0-9]* $1 TEST/d; /^\[ *$1 *\] [A-Za-z_]/p" "$logs"/* | wc -l
}
find "$logs" -name '*.failed' -exec cat {} +
broken=$(find "$logs" -name '*.failed' | wc -l)
failed=$(tests_that FAILED)
failed=$((failed > broken ? failed : broken))
# CI has every package, so a skip that is not listed there hides a fault.
if [ -n "${ALLOWED_SKIPS:-}" ]; then
	while read -r reason; do
		echo "A test was skipped for a reason that $ALLOWED_SKIPS lacks: $reason"
		failed=$((failed + 1))
	done < <(sed -n 's/^skipped: //p' "$logs"/* | grep -vxF -f "$ALLOWED_SKIPS")
fi
echo "$(tests_that OK) passed, $failed failed, $(tests_that SKIPPED) skipped"
[ "$failed" = 0 ]
