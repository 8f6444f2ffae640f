#!/bin/bash
# Usage: deb.sh FOLDER VERSION OUTPUT-FOLDER
# Makes a Debian package of the tree in FOLDER/debian/sample-run.
set -euo pipefail
umask 022
tree=$1/debian/sample-run
lib=$tree/usr/lib/sample-run
strip "$tree"/usr/bin/* "$lib/sample-agent"
strip --strip-debug "$lib"/*.so
chmod 644 "$lib"/*.so
gzip -9n "$tree"/usr/share/man/man1/*

# The links to the MPIs are left out: whoever uses one has that MPI.
touch "$1/debian/control"
linked=$(cd "$1" && dpkg-shlibdeps -O --warnings=0 debian/sample-run/usr/bin/* \
	debian/sample-run/usr/lib/sample-run/{sample-agent,libsample-[rc]*.so})
mkdir "$tree/DEBIAN"
cat >"$tree/DEBIAN/control" <<END
Package: sample-run
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The authors of sample-run} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${linked#*=}, libunwind8, libpfm4
Section: devel
Priority: optional
Description: sampling profiler for MPI and OpenMP programs
 Put sample-run in front of the usual command, with no rebuild and no root. It
 says which routines and loops are hot and inefficient, who waits for whom and
 why, and where I/O time and memory go.
END
dpkg-deb --root-owner-group --build "$tree" "$3"
