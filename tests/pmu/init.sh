#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It reads lines of "USER COMMAND" from the console, runs the command,
# and answers "reply STATUS OUTPUT ERRORS". The command and what it printed are in base64.
/bin/busybox mkdir -p /proc /sys /dev /tmp
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/shm /dev/pts
mount -t devpts devpts /dev/pts
chmod 1777 /tmp /dev/shm
hostname guest
ip link set lo up
echo '127.0.0.1 localhost guest' >/etc/hosts
printf '%s\n' root:x:0:0::/:/bin/sh tester:x:1000:1000::/tmp:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: tester:x:1000: >/etc/group
ln -s mpirun.openmpi /usr/bin/mpirun
echo 2 >/proc/sys/kernel/perf_event_paranoid
# Events take turns as on a kernel with a tick of 1 ms, so that short runs see enough rounds.
echo 1 >"$(echo /sys/bus/event_source/devices/armv8*)/perf_event_mux_interval_ms"

export PATH=/opt/bin:/usr/bin:/bin DEBUGINFOD_URLS="" ENTER_KERNEL=1
# Two ranks share the one CPU. Open MPI need not look for ssh, networks or GPUs.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
export HWLOC_PLUGINS_PATH=/none

stty -echo -onlcr
echo ready
while read -r user request; do
	echo "$request" | base64 -d >/command
	su "$user" -c 'cd && sh /command' </dev/null >/output 2>/errors
	echo "reply $? $(base64 -w 0 /output) $(base64 -w 0 /errors)"
done
