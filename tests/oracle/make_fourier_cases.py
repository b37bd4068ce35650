#!/usr/bin/env python3
"""Writes fourier_cases.jsonl beside this file, from numpy.fft.

Usage: make_fourier_cases.py [SEED]

A case is [operation, norm, whether the input is complex, its shape, the axes, the points, the result's shape, some of
its elements]. Each of those is [flat position, real part, imaginary part], and the last two are null where NumPy
refuses. `operand` gives the input. For `fftfreq` and `rfftfreq` the spacing is 0.3.
"""

import json
import math
import random
import sys
from pathlib import Path

import numpy as np

rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
# Each of rustfft's algorithms, with odd and even halves. The primes take Rader's or Bluestein's.
LONG = [16, 30, 37, 64, 97, 121, 166, 400, 719, 1024]
# Lengths whose real transforms are matrix products.
BY_MATRIX = [1, 2, 7, 12, 26, 93]


def operand(shape: list[int], is_complex: bool) -> np.ndarray:
    i = np.arange(math.prod(shape))
    re, im = (i * i + 3 * i + i // 7) % 17 - 8, (5 * i * i + i + i // 3) % 13 - 6
    return (re + 1j * im if is_complex else re.astype(np.float64)).reshape(shape)


def case(op: str, norm: str, is_complex: bool, shape: list[int], axes: list[int], points: int = 0) -> list[object]:
    x, function = operand(shape, is_complex), getattr(np.fft, op)
    try:
        if op.endswith("freq"):
            result = function(points, 0.3)
        elif op.endswith("shift"):
            result = function(x, axes or None)
        elif op == "irfftn":
            result = function(x, [*(x.shape[axis] for axis in axes[:-1]), points], axes, norm)
        elif op.endswith("n"):
            result = function(x, None, axes, norm)
        else:
            result = function(x, points if op in ("irfft", "hfft") else None, axes[0], norm)
    except (ValueError, IndexError, ZeroDivisionError):
        return [op, norm, is_complex, shape, axes, points, None, None]
    flat = result.ravel().astype(complex)
    places = sorted({0, flat.size - 1, *rng.sample(range(flat.size), min(flat.size, 4))}) if flat.size else []
    values = [[at, *(float(f"{part:.14g}") for part in (flat[at].real, flat[at].imag))] for at in places]
    return [op, norm, is_complex, shape, axes, points, result.shape, values]


def transform(op: str, number: int) -> list[object]:
    rank = rng.randint(1, 4)
    shape = [rng.choice([1, 2, 2, 3, 4, 5, 6, 9] + [0] * (number % 8 == 7)) for _ in range(rank)]
    axes = rng.sample(range(rank), rng.randint(1, rank) if op.endswith("n") else 1)
    if number < len(LONG):
        shape = [min(each, 3) for each in shape]
        shape[axes[-1]] = LONG[number]
    elif number == len(LONG):
        # Several groups of lanes, and a short last one.
        shape, axes = [70, 2, 37], [2, 0] if op.endswith("n") else [0]
    elif number - len(LONG) <= 2 * len(BY_MATRIX):
        # Many lanes, side by side and one after another.
        choice, axis = divmod(number - len(LONG) - 1, 2)
        shape, axes = [19, 19], [axis]
        shape[axis] = BY_MATRIX[choice]
    points = 0
    if op in ("irfft", "irfftn", "hfft"):
        points = shape[axes[-1]]
        shape[axes[-1]] = points // 2 + 1
    is_complex = op not in ("rfft", "rfftn", "ihfft") and number % 4 != 1
    axes = [axis - len(shape) * rng.randint(0, 1) for axis in axes]
    return case(op, ["backward", "ortho", "forward"][number % 3], is_complex, shape, axes, points)


TRANSFORMS = ["fft", "ifft", "fftn", "ifftn", "rfft", "irfft", "rfftn", "irfftn", "hfft", "ihfft"]
cases = [transform(op, number) for op in TRANSFORMS for number in range(42)]
cases += [case(op, "backward", False, [3], [1], 4) for op in TRANSFORMS]
cases += [case(op, "backward", False, [], [], points) for op in ("fftfreq", "rfftfreq") for points in (0, 1, 2, 5, 6)]
for op in ("fftshift", "ifftshift"):
    shifts = [([5], [0]), ([4, 3], [-1]), ([4, 3], [0]), ([3, 1, 5], []), ([2, 7], []), ([0, 3], []), ([3], [1])]
    cases += [case(op, "backward", len(shape) == 2, shape, axes) for shape, axes in shifts]
text = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in cases)
(Path(__file__).parent / "fourier_cases.jsonl").write_text(text)
