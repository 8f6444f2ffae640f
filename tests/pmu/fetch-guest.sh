#!/bin/bash
# Usage: fetch-guest.sh FOLDER
# Unpacks Debian's arm64 packages into FOLDER/root, to build against, and packs what
# they need at run time into FOLDER/system.cpio, to be booted with FOLDER/kernel. Needs no root.
# LLVM would double that, and goes into FOLDER/llvm.cpio.
set -euo pipefail
with_dependencies=(busybox-static libc6-dev libglib2.0-0 libdw-dev liblzma-dev libsqlite3-dev libjansson-dev
	libunwind-dev libzydis-dev libiberty-dev libpfm4-dev libcmocka-dev libgomp1 openmpi-bin)
# Wanted for their headers. They depend on compilers and interpreters.
without_dependencies=(libglib2.0-dev libpcre2-dev libopenmpi-dev)

mkdir -p "$1"
cd "$1"
rm -rf apt root system.cpio
mkdir -p apt/{lists,archives}/partial root
touch apt/status
# apt reads the host's sources, but believes that it is on an arm64 machine with nothing installed.
cat >apt/config <<END
APT { Architecture "arm64"; Architectures { "arm64"; }; Install-Recommends "false"; };
APT::Sandbox::User "$(id -un)";
Acquire { Languages "none"; Retries "3"; };
Dir { State "$PWD/apt"; State::status "$PWD/apt/status"; Cache "$PWD/apt"; };
END
apt=(-qq -c "$PWD/apt/config" -o APT::Architectures=arm64)

echo "Fetching the AArch64 guest..."
# One unreachable source fails the update, although the others may be enough.
apt-get "${apt[@]}" update || true
image=$(apt-cache "${apt[@]}" depends -o quiet=0 linux-image-cloud-arm64 |
	sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p') || true
if [ -z "$image" ]; then
	echo "apt finds no linux-image-cloud-arm64: the guest needs Debian's package sources." >&2
	exit 1
fi
llvm=$(apt-cache "${apt[@]}" pkgnames libllvm | grep -Ex 'libllvm[0-9]+' | sort -V | tail -1)
apt-get "${apt[@]}" install --download-only -y "${with_dependencies[@]}" "$llvm"
(cd apt/archives && apt-get "${apt[@]}" download "${without_dependencies[@]}")
(cd apt && apt-get "${apt[@]}" download "$image")

dpkg-deb --fsys-tarfile apt/linux-image-*.deb | tar -xO --wildcards '*/vmlinuz-*' >kernel
printf '%s\0' apt/archives/*.deb | xargs -0 -I {} dpkg-deb -x {} root
rm -r apt
# The linker would follow an absolute link out of the tree.
while IFS= read -r -d '' link; do
	ln -sfTr "root$(readlink "$link")" "$link"
done < <(find root -lname '/*' -print0)

pack() {
	(cd root && find . -regextype posix-extended "$@" -print0 |
		cpio --create --null --format newc --owner 0:0 --quiet)
}

# The guest unpacks these at every boot, so it gets no more than it can use.
of_llvm='.*/lib(LLVM|z3\.)[^/]*'
pack -regex "$of_llvm" >llvm.cpio
pack -regex ".*/(include|gconv|perl[^/]*|share/(doc|info|locale|man))|.*\.a|$of_llvm" -prune -o >system.part
mv system.part system.cpio
