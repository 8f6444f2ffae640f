"""What the benchmarks share: commands, their times, and figures with a spread and a target."""
import statistics
import subprocess
import sys
from pathlib import Path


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


def costs(command, launcher=""):
    """Each process's CPU seconds and peak MB, the costliest first."""
    shell(f"rm -f costs; {launcher} /usr/bin/time -a -o costs -f '%U %S %M' {command} > output")
    return sorted(((float(user) + float(system), int(kib) * 1.024e-3) for user, system, kib in
                   map(str.split, shell("cat costs").splitlines())), reverse=True)


def wall_s(job_file):
    """From the command's start to its end, and so without the merge."""
    lines = Path(job_file).read_text().splitlines()
    return next(float(line.split("=")[1]) for line in lines if line.startswith("wall_s="))


def profiled(command):
    return f"rm -rf profile; sample-run -q --keep-raw -o profile {command}"


def times_ns(command):
    """What a program that uses batches.h has measured, by name."""
    return {name: float(ns) for name, ns in map(str.split, shell(command).splitlines())}


def added_ns(command, rounds):
    """For each thing that the program measures: its time alone, and what profiling adds."""
    pairs = [(times_ns(command), times_ns(profiled(command))) for _ in range(rounds)]
    return {name: ([alone[name] for alone, _ in pairs],
                   [timed[name] - alone[name] for alone, timed in pairs]) for name in pairs[0][0]}
