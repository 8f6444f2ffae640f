#!/bin/bash
# Usage: slurm.sh COMMAND...
# Runs the command on the login node of a Slurm cluster with the nodes `one` and `two`. All are on
# the loopback of namespaces with no way out, and end with the command. Needs root.
set -eu
if [ "${1-}" != --inside ]; then
	exec unshare --net --uts --mount --pid --fork --mount-proc --kill-child "$0" --inside "$@"
fi
shift
PATH=$PATH:/usr/sbin:/sbin
hostname login
mount -t tmpfs -o mode=755 none /run
mkdir /run/{munge,slurm}
printf '%s\n' '127.0.0.1 localhost login' '127.0.0.11 one' '127.0.0.12 two' >/run/hosts
mount --bind /run/hosts /etc/hosts
ip link set lo up
# Slurm looks names up only on a host with an address beside 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile=/run/munge.key
munged --force --key-file=/run/munge.key --log-file=/run/munge.log --seed-file=/run/munge.seed
export SLURM_CONF=/run/slurm/slurm.conf
cat >$SLURM_CONF <<END
ClusterName=test
SlurmctldHost=login
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
TmpFS=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmctldPidFile=/run/slurm/controller.pid
SlurmdLogFile=$PWD/slurm-%n.log
SlurmctldLogFile=$PWD/slurm-controller.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=pmix
MailProg=/bin/true
NodeName=one Port=7001 CPUs=2
NodeName=two Port=7002 CPUs=2
PartitionName=all Nodes=one,two Default=YES
END
echo CgroupPlugin=cgroup/v1 >/run/slurm/cgroup.conf
slurmctld
for node in one two; do
	unshare --uts sh -c "hostname $node && slurmd -N $node"
done
until [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; do sleep 0.1; done
"$@"
