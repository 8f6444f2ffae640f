#!/bin/bash
# Usage: bundle.sh TREE LINKED PARTS
# Turns the installed TREE into one that needs only glibc 2.28. LINKED has the commands as they were
# linked for that, and PARTS is the conda environment of packaging.mk.
set -euo pipefail
tree=$1 linked=$2 parts=$3
lib=$tree/lib/sample-run notices=$tree/share/doc/sample-run/notices

library_path() {
	realpath "$("${CC:-cc}" -print-file-name="$1")"
}

# Under a name of ours, a library can never stand in for one that the program loads.
take_library() {
	install "$1" "$lib/$2"
	patchelf --set-soname "$2" "$lib/$2"
}

strip --strip-debug "$lib"/*.so
install "$linked"/bin/* "$tree/bin"
zydis=$(library_path libZydis.so) pfm=$(library_path libpfm.so)
take_library "$zydis" libsample-zydis.so
take_library "$parts/lib/libunwind.so.8" libsample-libunwind.so
take_library "$parts/lib/libunwind-x86_64.so.8" libsample-libunwind-x86_64.so
patchelf --replace-needed libunwind.so.8 libsample-libunwind.so "$lib/libsample-libunwind-x86_64.so"
install "$pfm" "$lib/libpfm.so.4" # only the commands load it
for command in "$tree"/bin/* sample-agent; do
	install "$linked/lib/${command##*/}" "$lib"
done
for file in "$lib"/sample-* "$lib/libsample-count.so"; do
	# shellcheck disable=SC2016 # for the dynamic linker
	patchelf --force-rpath --set-rpath '$ORIGIN' "$file"
	patchelf --replace-needed "$(patchelf --print-soname "$zydis")" libsample-zydis.so "$file"
done
# Only Debian gives MPICH's library another name.
patchelf --replace-needed libmpich.so.12 libmpi.so.12 "$lib/libsample-machine-mpich.so"
patchelf --remove-rpath "$lib"/libsample-machine-*.so
install -D -m 644 packaging/modulefile "$tree/share/modulefiles/sample-run"

mkdir "$notices"
packages=$({
	sed -n 's/^\(\/usr\/[^(]*\.a\)(.*/\1/p' "$linked"/lib/*.map
	printf '%s\n' "$zydis" "$pfm"
} | xargs realpath | sort -u | xargs dpkg-query -S | cut -d: -f1 | sort -u)
for package in $packages; do
	install -m 644 "/usr/share/doc/$package/copyright" "$notices/$package"
done
install -m 644 /usr/share/common-licenses/{GPL-2,GPL-3,LGPL-2,LGPL-2.1,LGPL-3} "$notices"
unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$parts"/conda-meta/libunwind-*.json)
cat "$unpacked"/info/licenses/* >"$notices/libunwind"
{
	echo "The bundle holds code of these libraries. Their notices and licences are in this folder."
	# shellcheck disable=SC2016 # the backquotes are text
	echo 'To link it with other versions of them, run `make bundle` in the source of sample-run.'
	echo
	echo "${unpacked##*/}, from conda-forge"
	# shellcheck disable=SC2016,SC2086 # dpkg's own variables; one word a package
	dpkg-query -W -f '${Package}, from the Debian source package ${source:Package} ${source:Version}\n' $packages
} >"$notices/README"

packaging/check-glibc.sh "$tree"/bin/* "$lib"/*
