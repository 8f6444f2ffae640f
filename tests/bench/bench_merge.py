"""The merge of thousands of synthetic ranks, alone and in a team, and each view of the result.

Times are CPU times, user and system, so that they mean something on a machine with few cores.
"""
import re

from measuring import Figure, costs, shell

FEW, MANY, CONTEXTS, TEAM = 400, 4096, 2000, 8
NEED_MORE = {"work", "roofline", "prediction"}  # a counted run, or a machine


def merge(ranks):
    shell(f"rm -f {ranks}/profile.db")
    return costs(f"sample-merge --keep-raw {ranks}")[0]


def merge_in_team(ranks):
    """The seconds of the first process, and of the busiest other. Follows a merge by one."""
    shell(f"mv {ranks}/profile.db alone.db; rm -f others")
    command = f"sample-merge --keep-raw {ranks}"
    first = costs(f"{command} : -np {TEAM - 1} /usr/bin/time -a -o others -f '%U %S' {command}",
                  "mpirun -np 1")[0][0]
    shell(f"cmp alone.db {ranks}/profile.db")
    return first, max(sum(map(float, line.split())) for line in shell("cat others").splitlines())


def megabytes(path):
    return int(shell(f"du -sb {path}").split()[0]) / 1e6


def view_names():
    listed = shell("sample-report --view '?' 2>&1 || true")
    return [name for name in re.search(r"there are ([a-z, ]+[a-z])", " ".join(listed.split()))
            .group(1).split(", ") if name not in NEED_MORE]


def report(options, rounds):
    seconds = [costs(f"sample-report {MANY} {options}")[0][0] for _ in range(rounds)]
    return Figure(f"sample-report {options}", seconds, "s", at_most=0.5)


def measure(rounds):
    for ranks in FEW, MANY:
        shell(f'"$BUILD/tests/bench/synthesize" {ranks} {ranks} {CONTEXTS}')
    few, many, shared = zip(*[(merge(FEW), merge(MANY), merge_in_team(MANY))
                              for _ in range(rounds)])
    yield Figure(f"merge of {FEW} ranks", [seconds for seconds, _ in few], "s")
    yield Figure(f"merge of {MANY} ranks", [seconds for seconds, _ in many], "s", at_most=10)
    yield Figure("  its peak memory", [size for _, size in many], "MB", at_most=1000)
    yield Figure(f"  its time a rank, to that of {FEW}",
                 [(a[0] / MANY) / (b[0] / FEW) for a, b in zip(many, few)], "x", at_most=1)
    yield Figure(f"  the first of {TEAM} processes, to one alone",
                 [a[0] / b[0] for a, b in zip(shared, many)], "x", at_most=0.25)
    yield Figure("  the busiest of the others", [a[1] / b[0] for a, b in zip(shared, many)], "x")
    yield Figure("  raw files", [megabytes(f"{MANY}/raw")], "MB")
    yield Figure("  profile.db", [megabytes(f"{MANY}/profile.db")], "MB")
    shell(f"rm -r {MANY}/raw")
    views = sorted((report(f"--view {name}", rounds) for name in view_names()),
                   key=lambda figure: figure.median)
    yield from (view for view in views[:-1] if "summary" in view.name or not view.meets_target())
    yield views[-1]
    yield from (report(options, rounds) for options in ("--rank 7", "--thread 0", "--json"))
