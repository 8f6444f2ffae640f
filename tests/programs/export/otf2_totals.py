"""Usage: otf2_totals.py ANCHOR REPORT_JSON
Fails unless what otf2-print reads is in order, and adds up to the report. Prints what it checked.
"""
import collections
import json
import re
import subprocess
import sys

printed = subprocess.run(["otf2-print", "-Werror", sys.argv[1]], check=True, text=True,
                         capture_output=True)
assert not printed.stderr, printed.stderr
with open(sys.argv[2], encoding="utf-8") as file:
    report = json.load(file)

calls, seconds = collections.Counter(), collections.Counter()
sent, received = collections.Counter(), collections.Counter()
collectives, requests = collections.Counter(), set()
stacks, now = collections.defaultdict(list), collections.Counter()
MESSAGE = re.compile(r'\d+ \(".*?" <(\d+)>\), Communicator: .*? <(\d+)>, Tag: (\d+), Length: (\d+)')

for kind, place, time, rest in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*(?:\n .*)?)",
                                          printed.stdout, re.M):
    stack = stacks[place]
    assert int(time) >= now[place], (kind, place, time)
    now[place] = int(time)
    if kind == "ENTER":
        stack.append((rest.split('"')[1], int(time), re.findall(r"UINT64; (\d+)", rest)))
    elif kind == "LEAVE":
        name, start, polls = stack.pop()
        assert name == rest.split('"')[1]
        name = name.replace(" (polling)", "")
        calls[name] += int(polls[0]) if polls else 1
        seconds[name] += (int(polls[1]) if polls else int(time) - start) / 1e9
    else:
        assert stack[-1][0].startswith("MPI_"), (kind, place, time)
    if kind in ("MPI_SEND", "MPI_ISEND"):
        peer, *envelope = MESSAGE.search(rest).groups()
        sent[(place, peer, *envelope)] += 1
    if kind in ("MPI_RECV", "MPI_IRECV"):
        peer, *envelope = MESSAGE.search(rest).groups()
        received[(peer, place, *envelope)] += 1
    if kind in ("MPI_COLLECTIVE_END", "NON_BLOCKING_COLLECTIVE_COMPLETE"):
        collectives[re.search(r"Operation: (\w+)", rest)[1]] += 1
    if "Request: " in rest:  # each is named once when it is made, and once when it ends
        requests ^= {(place, re.search(r"Request: (\d+)", rest)[1])}

assert not any(stacks.values()) and not requests
assert sent == received, (sent - received, received - sent)
for row in report["traffic"]:
    own = {key: n for key, n in sent.items() if key[:2] == (str(row["from"]), str(row["to"]))}
    assert sum(own.values()) == row["messages"], row
    assert sum(int(key[-1]) * n for key, n in own.items()) == row["bytes"], row
for call in {row["call"] for row in report["mpi"]}:
    rows = [row for row in report["mpi"] if row["call"] == call]
    assert calls[call] == sum(row["calls"] for row in rows), call
    time_s = sum(row["time_s"] for row in rows)
    assert abs(seconds[call] - time_s) < 1e-3 * time_s + 1e-9 * calls[call] + 1e-6, call
for name in "Allreduce", "Bcast", "Gatherv":
    assert collectives[name.upper()] == calls["MPI_" + name] + calls["MPI_I" + name.lower()], name
print("calls", sum(calls.values()), "messages", sum(sent.values()),
      "collectives", sum(collectives.values()))
