"""Usage: run.py BUILD_DIRECTORY ROUNDS [NAME]...

Runs each bench_NAME.py beside this file, or those named, in an empty directory. A benchmark's
measure(rounds) yields its figures. Exits with 1 if one misses its target.
"""
import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(build, rounds, *names):
    known = sorted(path.stem[len("bench_"):] for path in HERE.glob("bench_*.py"))
    if not set(names) <= set(known) or not rounds.isdigit() or int(rounds) < 1:
        sys.exit(f"ROUNDS must be 1 or more, and the benchmarks are: {', '.join(known)}")
    build = Path(build).resolve()
    os.environ.update(
        BUILD=str(build), BENCH=str(HERE), PATH=f"{build}/bin:{os.environ['PATH']}",
        DEBUGINFOD_URLS="", OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader",
        OMPI_MCA_oob_tcp_if_include="lo", UCX_TLS="self,sm")
    print(f"Medians of {rounds} interleaved rounds, with the lowest and highest.")
    missed = 0
    for name in names or known:
        with tempfile.TemporaryDirectory(prefix="sample-bench-") as scratch:
            os.chdir(scratch)
            for figure in importlib.import_module(f"bench_{name}").measure(int(rounds)):
                print(figure, flush=True)
                missed += not figure.meets_target()
            os.chdir(HERE)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
