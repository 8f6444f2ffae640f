"""32,768 synthetic ranks, merged by one process and shown. It needs 3 GB of disk."""
from measuring import Figure, costs, shell

RANKS, CONTEXTS = 32768, 2000


def merge_and_show():
    shell("rm -f job/profile.db")
    merge, summary = costs("sample-merge --keep-raw job")[0], costs("sample-report job")[0]
    return merge[0] + summary[0], max(merge[1], summary[1])


def measure(rounds):
    shell(f'"$BUILD/tests/bench/synthesize" job {RANKS} {CONTEXTS}')
    seconds, sizes = zip(*[merge_and_show() for _ in range(rounds)])
    yield Figure(f"{RANKS} ranks, merged and shown", seconds, "s", at_most=60)
    yield Figure("  peak memory", sizes, "MB", at_most=2000)
