"""From the end of a large C++ program to its source lines, against perf on DWARF stacks."""
import time
from pathlib import Path

from measuring import Figure, shell

UNITS, SECONDS = 24, 10
UNIT = """
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace unit00 {
template <int N> struct Cell {
    long key;
    std::string name;
    bool operator<(const Cell &other) const { return key % (N + 97) < other.key % (N + 97); }
};

template <int N> [[gnu::noinline]] long kernel(long seed) {
    std::vector<Cell<N>> cells;
    for (long i = 0; i < 500; i++)
        cells.push_back({(seed + i) * 2654435761 % 10007, std::to_string(i + N)});
    std::stable_sort(cells.begin(), cells.end());
    std::map<Cell<N>, long> sorted;
    std::unordered_map<long, Cell<N>> hashed;
    for (const auto &cell : cells) {
        sorted[cell] += cell.key;
        hashed.emplace(cell.key, cell);
    }
    if constexpr (N > 1)
        seed += kernel<N - 1>(seed);
    return (seed + sorted.begin()->second + hashed.size()) % 1000;
}
}

long run_unit00(long seed) { return unit00::kernel<4>(seed); }
"""


def build():
    """The unit takes long to compile, so it is copied under other names."""
    Path("unit.cpp").write_text(UNIT)
    names = [f"unit{unit:02}" for unit in range(UNITS)]
    declarations = "".join(f"long run_{name}(long);\n" for name in names)
    calls = "".join(f"        seed = run_{name}(seed);\n" for name in names)
    Path("main.cpp").write_text(
        f"#include <ctime>\n{declarations}int main() {{\n"
        f"    for (long seed = 0; clock() < {SECONDS} * CLOCKS_PER_SEC;) {{\n{calls}    }}\n}}\n")
    shell("c++ -std=c++17 -O2 -g -c unit.cpp -o model")
    for name in names:
        Path(f"{name}.o").write_bytes(Path("model").read_bytes().replace(b"unit00", name.encode()))
    shell("c++ -O2 -g main.cpp unit??.o -o large")


def seconds_to_lines(command):
    start = time.monotonic()
    output = shell(command)
    seconds = time.monotonic() - start
    if "stl_tree.h:" not in output:
        raise SystemExit(f"no source lines from: {command}")
    return seconds


def measure(rounds):
    build()
    shell("sample-run -q --keep-raw -o profile ./large")
    shell("perf record -N -e task-clock -F 250 --call-graph dwarf -o perf.data ./large")
    ours, perfs = zip(*[
        (seconds_to_lines("rm profile/profile.db && sample-merge --keep-raw profile && "
                          "sample-report profile --view lines --top 0"),
         seconds_to_lines("HOME=$PWD perf report -i perf.data --stdio --sort srcline"))
        for _ in range(rounds)])
    yield Figure("the C++ program", [Path("large").stat().st_size / 1e6], "MB")
    yield Figure("merge and report with lines", ours, "s")
    yield Figure("perf report --sort srcline", perfs, "s")
    yield Figure("  times as long", [b / a for a, b in zip(ours, perfs)], "x", at_least=10)
