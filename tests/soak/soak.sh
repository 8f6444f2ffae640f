#!/bin/bash
# Usage: soak.sh BUILD_DIRECTORY [RUNS]
# Runs the cases that make profilers hang or crash, in turn, at 5,000 Hz with each software source,
# every other time with --memory, and then counted, where that works.
# Fails if any run hangs, differs from the program alone in output or status, or leaves no profile.
set -u
if [ $# -lt 1 ] || [[ ! ${2:-500} =~ ^[1-9][0-9]*$ ]]; then
	echo "usage: $0 BUILD_DIRECTORY [RUNS]" >&2
	exit 2
fi
runs=${2:-500}
programs=$(realpath "$(dirname "$0")/../programs/harm")
PATH=$(realpath "$1")/bin:$PATH
export DEBUGINFOD_URLS=
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch" && sh "$programs/build.sh" || exit 1
ulimit -c 0

# shellcheck disable=SC2016 # expanded by the shell that runs the case
cases=(
	'./cases loading_storm' './cases forking_storm' './cases short_threads'
	'./cases exit_amid_workers' './cases costly_stack' './cases stubs_and_vdso'
	'./cases generated_code unloading' './cases bad_tables' './cases small_stacks'
	'./cases destructors' './cases waits' './cases handlers_that_leave'
	'env LD_PRELOAD="${LD_PRELOAD:-}:./liballocator.so" ./cases work'
	'./cases file_storm' './cases files_from_handlers' './cases cancelled_in_read'
	'./cases files_in_vfork' './cases sleeping_storm' './cases allocation_storm'
	'env LD_PRELOAD="${LD_PRELOAD:-}:./libio_tool.so" ./cases file_results'
)
sources=(timer)
if ./probe clock; then
	sources+=(clock)
else
	echo "skipped: the clock source"
fi

counts=true
if [ "$(uname -m)" != x86_64 ]; then
	counts=false
	echo "skipped: counted runs"
fi

# Prints the output and then the status, which is 137 after a hang.
outcome() {
	timeout -s KILL 60 "$@" 2>>errors </dev/null
	echo "status $?"
}

alone=()
for i in "${!cases[@]}"; do
	alone[i]=$(outcome sh -c "exec ${cases[i]}")
	if [[ ${alone[i]} != *"status "[07] ]]; then
		echo "${cases[i]} fails without the profiler: ${alone[i]}"
		exit 1
	fi
done

failures=0
for ((run = 0; run < runs; run++)); do
	source=${sources[run % ${#sources[@]}]}
	i=$((run / ${#sources[@]} % ${#cases[@]}))
	: >errors
	memory=()
	((run / ${#sources[@]} / ${#cases[@]} % 2)) || memory=(--memory)
	profiled=$(outcome sample-run -q "${memory[@]}" -o profile -r 5000 --source "$source" sh -c "exec ${cases[i]}")
	counted=${alone[i]}
	if $counts; then
		counted=$(outcome sample-run -q --count-into profile -r 5000 --source "$source" sh -c "exec ${cases[i]}")
	fi
	report=$(sample-report --json profile 2>>errors)
	if [ "$profiled" != "${alone[i]}" ] || [ "$counted" != "${alone[i]}" ] ||
		[[ $report != *'"complete": true'* ]] || { $counts && [[ $report != *'"counts": "counted"'* ]]; }; then
		failures=$((failures + 1))
		printf 'run %d failed: %s, with the %s source\nalone:\n%s\nprofiled:\n%s\ncounted:\n%s\n' \
			"$run" "${cases[i]}" "$source" "${alone[i]}" "$profiled" "$counted"
		cat errors
	fi
	rm -rf profile
	(((run + 1) % 50)) || echo "$((run + 1)) runs..."
done
echo "$runs runs, $failures failed"
[ "$failures" = 0 ]
