#!/bin/bash
# Usage: remote-shell.sh [OPTION...] HOST COMMAND...
# Stands in for ssh within cluster.sh. The command gets the host's own name, process IDs and
# clocks, and next to no environment. If there is a directory HOST.disk, it takes the place of the
# directory `shared`.
set -eu
while [[ $1 == -* ]]; do shift; done
host=$1
shift
ahead=$([ "$host" = two ] && echo 7 || echo 0)
# shellcheck disable=SC2016 # for the inner shell
exec env -i PATH=/usr/bin:/bin HOME="$PWD" nsenter --net="/run/netns/$host" \
	unshare --uts --mount --pid --fork --mount-proc --kill-child --time --monotonic "$ahead" \
	sh -c '
		hostname "$1"
		mount -t sysfs none /sys
		[ ! -d "$1.disk" ] || mount --bind "$1.disk" shared
		eval "$2"' - "$host" "$*"
