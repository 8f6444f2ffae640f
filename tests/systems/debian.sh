#!/bin/bash
# Usage: debian.sh RELEASE ROOT COMMAND...
# Runs the command as root in a bare Debian of that release, such as trixie, which debootstrap first
# makes in the folder ROOT if it is not there. Its processes and mounts end with the command.
set -euo pipefail
release=$1 root=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin
if [ "$(id -u)" != 0 ]; then
	echo "debootstrap and chroot need root." >&2
	exit 1
fi

debian_mirror() {
	# shellcheck disable=SC2016 # apt's own variable
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

if [ ! -x "$root/usr/sbin/policy-rc.d" ]; then
	# One unreachable source fails the update, although the others may be enough.
	[ -n "$(debian_mirror)" ] || apt-get update -qq || true
	mirror=$(debian_mirror)
	echo "Making Debian $release in $root..."
	rm -rf --one-file-system "$root"
	mkdir -p "$root"
	unshare --mount debootstrap --variant=minbase "$release" "$root" \
		"${mirror:?apt has no source of Debian packages}" >"$root.log"
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
	# Packages must start no service.
	printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
	chmod +x "$root/usr/sbin/policy-rc.d"
fi
cp /etc/hosts /etc/resolv.conf "$root/etc"
apt-config dump Acquire::http Acquire::https >"$root/etc/apt/apt.conf.d/from-host"
# A root that is a mount point, and not a mere chroot, lets the tests make namespaces of their own.
# shellcheck disable=SC2016 # for the inner shell
exec unshare --mount --pid --fork --kill-child bash -ec '
	mount --bind "$0" "$0"
	cd "$0"
	mount -t proc proc proc
	mount --rbind /dev dev
	mount --rbind /sys sys
	pivot_root . mnt
	umount --lazy mnt
	env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 DEBUGINFOD_URLS= \
		DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} "$@"
	exit' "$(realpath "$root")" "$@"
