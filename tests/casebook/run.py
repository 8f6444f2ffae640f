"""Usage: run.py BUILD RUNS [PATTERN...]

Profiles each program of the casebook as it is and cured, and scores the findings
(docs/findings.md). A pattern picks programs by FOLDER/FILE, as in 'tuning/*'.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HEADER = re.compile(r"^(?://|!|#) (property|routine|(?:cured-)?(?:build|run)): (.*)$", re.M)


def blas(folder):
    path = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/{folder}"
    return f"{path}/libblas.so.3 -Wl,-rpath,{path}"


@dataclass
class Score:
    runs: int = 0
    first: int = 0
    cures: int = 0
    paid: int = 0
    sound_runs: int = 0
    with_finding: int = 0


class Variant:
    """A program as it is, or cured."""

    def __init__(self, source, header, prefix, build):
        self.folder = build / "casebook" / source.stem / (prefix + "app")
        self.command = header.get(prefix + "run", header["run"])
        self.options = "--count" if "low_ipc" in header["property"] else ""
        self.reports = []
        self.environment = os.environ | {
            "PATH": f"{build}/bin:{os.environ['PATH']}",
            "SOURCE": str(source),
            "OPENBLAS": blas("openblas-pthread"),
            "REFERENCE_BLAS": blas("blas"),
            "OPENBLAS_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_btl": "self,vader",
            "DEBUGINFOD_URLS": "",
        }
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.shell(header.get(prefix + "build", header.get("build", "true")))

    def shell(self, command):
        done = subprocess.run(command, shell=True, cwd=self.folder, env=self.environment,
                              capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"`{command}` failed in {self.folder}:\n{done.stderr}")
        return done.stdout

    def profile(self):
        name = f"profile{len(self.reports)}"
        self.shell(f"sample-run {self.options} -o {name} {self.command}")
        self.reports.append(json.loads(self.shell(f"sample-report --json {name}")))

    def wall_s(self):
        return median(report["run"]["wall_s"] for report in self.reports)


def findings_of(report):
    """A lost CPU is the machine's doing, and says nothing about the program."""
    callers = {(site["user_file"], site["user_line"]): site["user_function"]
               for site in report["mpi"]}
    return [finding | {"caller": callers.get((finding["file"], finding["line"]))}
            for finding in report["findings"] if finding["property"] != "lost_cpu"]


def is_the_problem(finding, header):
    """A routine counts if the finding names it, or holds the call that the finding is about."""
    names = [finding["function"], finding["cause_function"], finding["caller"],
             *re.findall(r"(?:was in|under) ([\w:]+)", finding["message"])]
    return finding["property"] in re.findall(r"\w+", header["property"]) and (
        "routine" not in header
        or any(re.search(rf"\b{header['routine']}\b", name or "") for name in names))


def score_problem(score, header, original, cured):
    runs = [findings_of(report) for report in original.reports]
    first = sum(bool(findings) and is_the_problem(findings[0], header) for findings in runs)
    promises = [sum(finding["severity_pct"] for finding in findings
                    if is_the_problem(finding, header)) for findings in runs]
    won = 100 * (1 - cured.wall_s() / original.wall_s())
    score.runs += len(runs)
    score.first += first
    promised = median([promise for promise in promises if promise] or [0])
    score.cures += promised > 0
    score.paid += promised > 0 and won >= promised / 2
    instead = {f"{findings[0]['property']} in {findings[0]['function']}" if findings else "nothing"
               for findings in runs if not (findings and is_the_problem(findings[0], header))}
    return (f"first in {first} of {len(runs)}, promised {promised:2.0f}%, won {won:2.0f}%"
            + (f"; instead: {', '.join(sorted(instead))}" if instead else ""))


def score_sound(score, variant):
    runs = [findings_of(report) for report in variant.reports]
    score.sound_runs += len(runs)
    score.with_finding += sum(map(bool, runs))
    return {(finding["property"], finding["function"]): finding
            for findings in runs for finding in findings}.values()


def run_case(score, source, build, runs):
    header = dict(HEADER.findall(source.read_text()))
    is_healthy = header["property"] == "none"
    variants = [Variant(source, header, prefix, build)
                for prefix in ([""] if is_healthy else ["", "cured-"])]
    for _ in range(runs):
        for variant in variants:
            variant.profile()
    result = "healthy" if is_healthy else score_problem(score, header, *variants)
    print(f"{source.name:24}{header['property']:20} {result}")
    for finding in score_sound(score, variants[-1]):
        print(f"    {'but' if is_healthy else 'cured, but'} {finding['severity_pct']:.0f}% "
              f"{finding['property']}: {finding['message']}")
    sys.stdout.flush()


def main(build, runs, *patterns):
    scores = {}
    for source in sorted(Path(__file__).resolve().parent.glob("*/*.*")):
        if not patterns or any(map(source.match, patterns)):
            score = scores.setdefault(source.parent.name, Score())
            run_case(score, source, Path(build).resolve(), int(runs))
    for folder, score in scores.items():
        print(f"{folder}: the problem came first in {score.first} of {score.runs} runs; "
              f"{score.paid} of {score.cures} cures won half of the promise; {score.with_finding} "
              f"of {score.sound_runs} runs of cured and healthy programs had a finding.")


if __name__ == "__main__":
    main(*sys.argv[1:])
