#!/bin/bash
# Usage: pack.sh BUILD
# Prints the archive that the guest unpacks over its system: init.sh, and the product and the test
# programs from an AArch64 build.
set -euo pipefail
umask 022
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
install -D "$(dirname "$0")/init.sh" "$tree/init"
install -D -t "$tree/opt/bin" "$1"/bin/* "$1"/pmu-programs/*
install -D -t "$tree/opt/lib/sample-run" "$1"/lib/sample-run/*
cd "$tree"
find . -mindepth 1 -print0 | cpio --create --null --format newc --owner 0:0 --quiet
