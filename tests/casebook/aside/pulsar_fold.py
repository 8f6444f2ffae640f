# Folding a pulsar recording at trial periods, read from the file one spectrum at a time.
# property: small_io
# routine: read_block
# run: /usr/bin/python3 $SOURCE
# cured-run: /usr/bin/python3 $SOURCE --cured
import os
import sys

import numpy as np

CURED = "--cured" in sys.argv
CHANNELS, BLOCK, BLOCKS = 16, 25200, 8
PERIODS = [period for period in range(100, 2000) if BLOCK % period == 0]
PASSES = 8


def record(path):
    rng = np.random.default_rng(3)
    with open(path, "wb") as out:
        for _ in range(BLOCKS):
            power = rng.integers(0, 100, (BLOCK, CHANNELS), dtype=np.uint8)
            power[::420] += 20
            out.write(power.tobytes())


def read_block(recording):
    if CURED:
        return recording.read(BLOCK * CHANNELS)
    return b"".join([recording.read(CHANNELS) for _ in range(BLOCK)])


def fold(power, profiles):
    for period, profile in profiles.items():
        profile += power.reshape(-1, period * CHANNELS).sum(axis=0)


def search(path, channel_weights):
    profiles = {period: np.zeros(period * CHANNELS, np.float32) for period in PERIODS}
    with open(path, "rb", buffering=0) as recording:
        for _ in range(BLOCKS):
            raw = np.frombuffer(read_block(recording), np.uint8)
            fold(raw.astype(np.float32), profiles)
    pulses = {period: profile.reshape(period, CHANNELS) @ channel_weights
              for period, profile in profiles.items()}
    return max(PERIODS, key=lambda p: (pulses[p].max() - pulses[p].mean()) / pulses[p].std())


def main():
    record("beam.raw")
    bands = np.linspace(1, 2, CHANNELS, dtype=np.float32)
    print("best periods", [search("beam.raw", bands ** (-0.1 * n)) for n in range(PASSES)])
    os.remove("beam.raw")


main()
