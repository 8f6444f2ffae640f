"""The calls that a large job's raw files make of a metadata server.

A few processes are told that they are ranks of a larger job. strace sees their calls on the
profile's directory, other than those that move data, and the count is scaled to all ranks.
"""
import re
from pathlib import Path

from measuring import Figure, shell

RUN, SECONDS = 10, 6
NO_METADATA = "pread64|pwrite64|writev|lseek|fcntl|sendfile|execve|<"  # "<" resumes a call


def calls_per_s(size):
    ranks = " ".join(str(size * i // RUN) for i in range(RUN))
    Path("job.sh").write_text(f"for rank in {ranks}; do PMI_RANK=$rank PMI_SIZE={size} "
                              f"sleep {SECONDS} & echo $! >> ranks; done; wait")
    shell("rm -rf profile ranks; sample-run -q --keep-raw -o profile "
          "strace -f -y -o calls -e trace=%file,%desc,clone sh job.sh")
    calls = [line.split(None, 1) for line in Path("calls").read_text().splitlines()]
    pids = set(Path("ranks").read_text().split())
    helpers = {call.split()[-1] for pid, call in calls if pid in pids and "clone" in call}
    count = sum(pid in helpers and "/profile/raw" in call and not re.match(NO_METADATA, call)
                for pid, call in calls)
    return count / RUN / SECONDS * size


def measure(rounds):
    for size in 99, 1000, 3000:
        yield Figure(f"metadata calls a second, {size} ranks",
                     [calls_per_s(size) for _ in range(rounds)], "", at_most=5000)
    yield Figure("  their files on one host",
                 [len(list(Path("profile/raw").glob("*.host.raw")))], "", at_most=1)
