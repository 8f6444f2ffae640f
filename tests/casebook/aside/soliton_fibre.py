# Pulses in an optical fibre by the split-step method, with the work left to numpy's FFT.
# property: none
# run: /usr/bin/python3 $SOURCE
import numpy as np

POINTS, WINDOW, STEPS, STEP = 4096, 80.0, 3000, 0.002
PEAKS = [0.8, 1.0, 1.2, 1.6, 2.0]


def propagate(field, dispersion):
    for _ in range(STEPS):
        spectrum = np.fft.fft(field)
        spectrum *= dispersion
        field = np.fft.ifft(spectrum)
        kerr(field)
    return field


def kerr(field):
    """Turns the phase by the intensity. The angle is small, so a short series does."""
    angle = STEP * (field.real * field.real + field.imag * field.imag)
    turn = np.empty_like(field)
    turn.real = 1 - 0.5 * angle * angle
    turn.imag = angle
    field *= turn


def width(time, field):
    power = np.abs(field) ** 2
    return np.sqrt((time * time * power).sum() / power.sum())


def main():
    time = np.linspace(-WINDOW / 2, WINDOW / 2, POINTS, endpoint=False)
    frequency = 2 * np.pi * np.fft.fftfreq(POINTS, WINDOW / POINTS)
    dispersion = np.exp(-0.5j * STEP * frequency ** 2)
    for peak in PEAKS:
        launched = peak / np.cosh(time) + 0j
        broadening = width(time, propagate(launched, dispersion)) / width(time, launched)
        print(f"peak {peak}: {broadening:.3f} times as wide")


main()
