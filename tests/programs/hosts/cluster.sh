#!/bin/bash
# Usage: cluster.sh COMMAND...
# Runs the command on the host `login` of a cluster made of namespaces, with no way out of it.
# remote-shell.sh reaches the hosts `one` and `two`.
set -eu
if [ "${1-}" != --inside ]; then
	exec unshare --map-root-user --net --uts --mount --pid --fork --mount-proc --kill-child \
		"$0" --inside "$@"
fi
shift
hostname login
mount -t tmpfs none /run
printf '%s\n' '127.0.0.1 localhost' '192.0.2.10 login' '192.0.2.1 one' '192.0.2.2 two' >/run/hosts
mount --bind /run/hosts /etc/hosts
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
ip link add switch type bridge
ip address add 192.0.2.10/24 dev switch
ip link set switch up
number=1
for host in one two; do
	ip netns add $host
	ip link add name "to-$host" type veth peer name wire netns $host
	ip link set "to-$host" master switch up
	ip -n $host address add 192.0.2.$((number++))/24 dev wire
	ip -n $host link set wire up
	ip -n $host link set lo up
done
"$@"
