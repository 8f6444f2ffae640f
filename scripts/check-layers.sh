#!/bin/bash
# Usage: check-layers.sh FOLDER...
# The folders come lowest first, and none may include from a later one. Code inside the target may
# not use base/ either, which needs GLib, and no other code may include from it.
set -euo pipefail
grep -rEo --include '*.[chS]' --include '*.def' '^#include "[^/"]+/[^"]*"' "$@" |
	awk -F '[:"]' -v folders="$*" '
		function folder(path) { sub("/.*", "", path); return path }
		function in_target(name) { return name == "sampler" || name == "mpi-shim" }
		BEGIN { for (count = split(folders, names, " "); count; count--) layer[names[count]] = count }
		{ from = folder($1); to = folder($3) }
		to == from || to == "include" || to == "format" && from != "base" || in_target(from) && in_target(to) && from != "sampler" { next }
		in_target(from) || in_target(to) || from == "format" || layer[to] > layer[from] {
			print $1 " must not include " $3
			failed = 1
		}
		END { exit failed }'
