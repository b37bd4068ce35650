"""Writes cases from PyTorch in the form that cases.rs reads.

A case is [operation, arguments, operands, results], and the last is null where PyTorch refuses. An operand or a result
is [shape, elements]. Operands are exact in every float type, and results are computed in f64.
"""

import json
import math
import random
import sys
from pathlib import Path

import torch

rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)


def draw(*shape, low=-2.0, high=2.0):
    """Sixteenths from low to high."""
    values = [rng.randint(round(low * 16), round(high * 16)) / 16 for _ in range(math.prod(shape))]
    return torch.tensor(values, dtype=torch.float64).reshape(shape)


def listed(tensor):
    values = tensor.detach().double().flatten().tolist()
    return [list(tensor.shape), [float(f"{x:.13g}") if math.isfinite(x) else str(x) for x in values]]


def case(op, arguments, operands, answer):
    inputs = [listed(each) for each in operands]
    try:
        results = answer(*operands)
    except (RuntimeError, ValueError, IndexError):
        return [op, arguments, inputs, None]
    return [op, arguments, inputs, [listed(each) for each in (results if isinstance(results, tuple) else [results])]]


def save(path, cases):
    Path(path).write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in cases))
