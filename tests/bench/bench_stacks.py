"""The merge and the JSON of a profile in which each of 44,000 samples has a stack of its own."""
from measuring import Figure, costs, shell


def measure(rounds):
    shell('cc -O1 -g "$BENCH/stacks.c" -o stacks')
    shell("sample-run -q --keep-raw -r 10000 -o profile ./stacks 4.6")
    merges, reports = zip(*[(costs("sample-merge --keep-raw profile")[0],
                             costs("sample-report --json profile")[0]) for _ in range(rounds)])
    samples = shell("grep -m 1 '\"samples\"' output | tr -dc 0-9")
    yield Figure("samples with distinct stacks", [int(samples) / 1000], "k")
    yield Figure("  the merge's peak memory", [size for _, size in merges], "MB", at_most=150)
    yield Figure("  --json", [seconds for seconds, _ in reports], "s", at_most=3)
    yield Figure("  its peak memory", [size for _, size in reports], "MB", at_most=200)
