#!/bin/bash
# Usage: run-tests.sh PROGRAM... [--alone PROGRAM...]
# Runs CMocka programs, a few at a time, and adds up their results. Those that measure how ranks or
# threads wait for each other run alone.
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

count() {
	cat "$logs"/* | sed -n "s/^\[ *$1 *\] \([0-9]*\) test(s).*/\1/p" | awk '{ n += $1 } END { print n + 0 }'
}
broken=$(find "$logs" -name '*.failed' | wc -l)
failed=$(count FAILED)
find "$logs" -name '*.failed' -exec cat {} +
echo "$(count PASSED) passed, $((failed > broken ? failed : broken)) failed, $(count SKIPPED) skipped"
[ "$broken" = 0 ]
