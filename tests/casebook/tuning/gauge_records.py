# Spectra of a tide gauge record that is read from an unbuffered file one sample at a time.
# property: small_io
# routine: read_window
# run: /usr/bin/python3 $SOURCE
# cured-run: /usr/bin/python3 $SOURCE cured
import sys

import numpy as np

CURED = "cured" in sys.argv
WINDOW, WINDOWS = 4096, 560


def make_record(path):
    level = np.random.default_rng(8).random(WINDOW * WINDOWS, dtype=np.float32)
    level.tofile(path)


def read_window(record):
    if CURED:
        raw = record.read(4 * WINDOW)
    else:
        raw = b"".join([record.read(4) for _ in range(WINDOW)])
    return np.frombuffer(raw, dtype=np.float32)


def multitaper(level, tapers):
    spectra = np.fft.rfft(tapers * level)
    return (spectra.real**2 + spectra.imag**2).mean(axis=0)


def main():
    make_record("gauge.bin")
    tapers = np.sin(np.outer(np.arange(1, 9), np.linspace(0, np.pi, WINDOW)))
    power = np.zeros(WINDOW // 2 + 1)
    with open("gauge.bin", "rb", buffering=0) as record:
        for _ in range(WINDOWS):
            power += multitaper(read_window(record), tapers)
    print("noise floor", np.median(power) / WINDOWS)


main()
