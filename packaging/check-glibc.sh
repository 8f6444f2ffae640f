#!/bin/bash
# Usage: check-glibc.sh FILE...
# Fails, naming them, if any of the programs or libraries needs a glibc newer than 2.28.
set -euo pipefail
status=0
for file; do
	newer=$(readelf --wide --version-info "$file" | awk '
		$2 == "Name:" && sub(/^GLIBC_/, "", $3) && !($3 ~ /^2\.([0-9]|1[0-9]|2[0-8])(\.|$)/) { print $3 }' | xargs)
	if [ -n "$newer" ]; then
		echo "$file needs glibc $newer" >&2
		status=1
	fi
done
exit $status
