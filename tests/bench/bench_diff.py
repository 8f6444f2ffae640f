"""How often sample-diff claims a change between five runs and five more, with and without one."""
import json

from measuring import Figure, shell

TRIALS = 10
SOURCE = '"$BENCH/../programs/diff/kernels.c"'


def compare(side):
    return json.loads(shell(f"sample-diff --json a-? --vs {side}-?"))


def measure(_rounds):
    shell(f"cc -O2 -g {SOURCE} -o a && cp a again && cc -O2 -g -DASSEMBLE_PCT=130 {SOURCE} -o more")
    claimed = found = 0
    for _ in range(TRIALS):
        shell("rm -rf ./*-?; for run in 1 2 3 4 5; do for side in a again more; do"
              " sample-run -q -o $side-$run ./$side 12000000 || exit; done; done")
        claimed += compare("again")["significant"]
        found += any(row["name"] == "assemble" and row["significant"]
                     for row in compare("more")["functions"])
    yield Figure(f"same build: changes in {TRIALS} trials", [claimed], "", at_most=1)
    yield Figure(f"30% in one routine: found in {TRIALS}", [found], "", at_least=9)
