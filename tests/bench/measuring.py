"""What the benchmarks share: commands, their times, and figures with a spread and a target."""
import statistics
import subprocess
import sys


def shell(command):
    """The standard output of a command that must succeed. $BUILD and $BENCH name directories."""
    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, universal_newlines=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}status {done.returncode} from: {command}")
    return done.stdout


class Figure:
    def __init__(self, name, values, unit, at_most=None, at_least=None):
        self.name, self.values, self.unit = name, values, unit
        self.at_most, self.at_least = at_most, at_least
        self.median = statistics.median(values)

    def meets_target(self):
        return ((self.at_most is None or self.median <= self.at_most) and
                (self.at_least is None or self.median >= self.at_least))

    def __str__(self):
        spread = f"({min(self.values):.2f} to {max(self.values):.2f})"
        targets = [f"{words} {limit}" for words, limit in
                   (("at most", self.at_most), ("at least", self.at_least)) if limit is not None]
        return (f"{self.name:40} {self.median:7.2f} {self.unit:2} {spread:20} "
                f"{', '.join(targets)}{'' if self.meets_target() else ': MISSED'}").rstrip()
