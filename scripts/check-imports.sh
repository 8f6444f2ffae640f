#!/bin/bash
# Usage: check-imports.sh OBJECT-DIRECTORY
# Signal-safe code may call nothing in the C library, not even strchr: a sanitizer or another tool
# may stand in front of it, and the helper thread has none of the storage that those expect.
set -euo pipefail
allowed=(_GLOBAL_OFFSET_TABLE_ __clone __divti3 __udivti3 __errno_location __stack_chk_fail _r_debug)
ours=$(find "$1" -name '*.o' -exec nm --defined-only -j {} +)
if nm -A -u "$1"/sampler/safe/*/*.o | awk '{ print $1, $NF }' |
	awk 'NR == FNR { known[$0]; next } !($2 in known)' <(printf '%s\n' "${allowed[@]}" "$ours") - | grep .; then
	echo "Signal-safe code must not call these." >&2
	exit 1
fi
