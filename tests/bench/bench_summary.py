"""How long the user waits from the end of LAMMPS for the first line of its summary."""
import subprocess
import time

from measuring import Figure
from workloads import lammps


def seconds_to_summary(command):
    """The shell's own line marks the job's end."""
    job = subprocess.Popen(
        f"rm -rf profile; sample-run -o profile sh -c '{command} >/dev/null 2>&1; echo ended >&2'",
        shell=True, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, universal_newlines=True)
    moments = [time.monotonic() for line in job.stderr if line == "ended\n" or " ranks x " in line]
    if job.wait() or len(moments) != 2:
        raise SystemExit(f"no summary from: {command}")
    return moments[1] - moments[0]


def measure(rounds):
    command = lammps()
    yield Figure("from the end of LAMMPS to its summary",
                 [1000 * seconds_to_summary(command) for _ in range(rounds)], "ms", at_most=50)
