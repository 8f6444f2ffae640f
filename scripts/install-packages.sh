#!/bin/sh
# Usage: install-packages.sh GROUP...
# Installs what the groups need and this machine lacks, with apt. Things are looked for by
# themselves and not by their packages, so a cluster's own MPI or compiler counts.
set -eu

# Group, Debian package, and how to tell that it is there.
needs() {
	cat <<-'END'
		build gcc command cc
		build libc6-dev header stdio.h
		build pkg-config command pkg-config
		build libglib2.0-dev module glib-2.0
		build libdw-dev module libdw
		build liblzma-dev module liblzma
		build libsqlite3-dev module sqlite3
		build libjansson-dev module jansson
		build libunwind-dev module libunwind-generic
		build libzydis-dev header Zydis/Zydis.h
		build libpfm4-dev header perfmon/pfmlib.h
		build libiberty-dev header libiberty/demangle.h
		mpi gfortran command gfortran
		mpi libopenmpi-dev command mpif90
		mpi openmpi-bin command mpirun
		test g++ command g++
		test libcmocka-dev module cmocka
		test sqlite3 command sqlite3
		test strace command strace
		test mpich command mpirun.mpich
		test libmpich-dev command mpicc.mpich
		optional clang command clang
		optional libclang-rt-dev package
		optional lld command ld.lld
		optional libomp-dev package
		optional gcc-aarch64-linux-gnu command aarch64-linux-gnu-gcc
		optional gfortran-aarch64-linux-gnu command aarch64-linux-gnu-gfortran
		optional libc6-dev-arm64-cross package
		optional qemu-user command qemu-aarch64
		optional dwz command dwz
		optional python3-mpi4py package
		optional libotf2-trace-dev module otf2
		optional otf2-tools command otf2-print
		optional valgrind command callgrind_annotate
		optional vim command vim
		optional libdevel-nytprof-perl package
		slow bash-completion package
		slow bubblewrap command bwrap
		slow zsh command zsh
		slow gdb command gdb
		slow golang-go command go
		slow git command git
		slow heaptrack command heaptrack
		slow libhdf5-openmpi-dev command h5pcc
		slow libblas3 package
		slow libopenblas0-pthread package
		slow libtbb-dev package
		slow python3-mpi4py package
		slow rustc package
		slow libjemalloc2 package
		slow libtcmalloc-minimal4 package
		slow hpcc command hpcc
		slow iproute2 package
		slow lammps command lmp
		slow lammps-examples package
		slow patch command patch
		slow python3 command python3
		slow valgrind command valgrind
		slow xz-utils command xz
		bundle libmpich-dev command mpicc.mpich
		bundle libotf2-trace-dev module otf2
		bundle libbz2-dev header bzlib.h
		bundle libzstd-dev header zstd.h
		bundle patchelf command patchelf
		bundle xz-utils command xz
		deb libmpich-dev command mpicc.mpich
		deb libotf2-trace-dev module otf2
		deb dpkg-dev command dpkg-shlibdeps
		systems debootstrap package
		slurm munge package
		slurm slurm-client command srun
		slurm slurmctld package
		slurm slurmd package
		slurm iproute2 package
		pmu qemu-system-arm command qemu-system-aarch64
		pmu qemu-user command qemu-aarch64
		pmu gcc-aarch64-linux-gnu command aarch64-linux-gnu-gcc
		pmu cpio command cpio
		bench libgoogle-perftools4 package
		bench linux-perf command perf
		bench time command /usr/bin/time
		casebook python3-numpy package
		casebook quantum-espresso command pw.x
		casebook quantum-espresso-data package
		fuzz clang command clang
		fuzz libclang-rt-dev package
		node nodejs command node
		node npm command npm
		browser chromium command chromium
		firefox firefox-esr command firefox-esr
		lint clang-format command clang-format
		lint clang-tidy command clang-tidy
		lint libomp-dev package
		lint libotf2-trace-dev module otf2
		lint shellcheck command shellcheck
		lint flake8 command flake8
		lint groff-base command groff
	END
}

is_there() {
	case $2 in
	command) command -v "$3" ;;
	header) echo "#include <$3>" | "${CC:-cc}" -E -x c - ;;
	module) pkg-config --exists "$3" ;;
	package) dpkg-query -W -f '${Status}' "$1" | grep 'ok installed' ;;
	esac >/dev/null 2>&1
}

missing=$(needs | while read -r group package how what; do
	case " $* " in
	*" $group "*) is_there "$package" "$how" "$what" || echo "$package" ;;
	esac
done | sort -u | xargs)
[ -n "$missing" ] || exit 0

give_up() {
	echo "$1 Please install these (the names are Debian's and Ubuntu's), and try again:" >&2
	echo "  sudo apt-get install $missing" >&2
	exit 1
}

command -v apt-get >/dev/null || give_up "Packages are missing, and this machine has no apt."
as_root=
if [ "$(id -u)" != 0 ]; then
	command -v sudo >/dev/null || give_up "Packages are missing, and this machine has no sudo."
	as_root=sudo
fi
echo "Installing missing packages with ${as_root:+sudo }apt-get: $missing"
# One unreachable source fails the update, although the others may be enough.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # one word a package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
	$missing >/dev/null || give_up "That failed."
