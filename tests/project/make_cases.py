"""Writes cases.jsonl: blocks from the gguf package, and products from PyTorch."""

import sys
from pathlib import Path

import gguf
import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from torch_cases import case, draw, rng, save

FORMATS = {"Q8": gguf.GGMLQuantizationType.Q8_0, "Q4": gguf.GGMLQuantizationType.Q4_0}


def normal(scale):
    return [rng.gauss(0, scale) for _ in range(32)]


def with_one(value):
    block = normal(1)
    block[rng.randrange(32)] = value
    return block


def blocks():
    """Each lies at some edge: of the scale's range, of rounding, or of the choice between equal magnitudes."""
    yield from (normal(scale) for scale in [1e-42, 1e-38, 1e-8, 1e-6, 1e-4, 0.02, 0.02, 1, 300, 1e5, 1e7, 1e37])
    yield from ([zero] * 32 for zero in [0.0, -0.0])
    yield [127] + [sign * (step + 0.5) for step in range(15) for sign in [1, -1]] + [np.nextafter(np.float32(0.5), 0)]
    yield [step / 2 - 8 for step in range(32)]
    yield from ([first, -first, *normal(0.5)[2:]] for first in [3, -3])
    yield from (with_one(value) for value in [524_159, 524_160, 8_321_039, 8_321_040, np.inf, -np.inf, np.nan])


def round_trip(kind):
    def answer(weights):
        stored = gguf.quantize(weights.numpy(), kind)
        return torch.tensor(stored), torch.tensor(gguf.dequantize(stored, kind))

    return answer


def decoded(kind):
    return lambda stored: torch.tensor(gguf.dequantize(stored.numpy(), kind))


def gradients(x, weight, dy):
    return torch.autograd.functional.vjp(torch.nn.functional.linear, (x, weight), dy)[1]


def cases():
    for name, kind in FORMATS.items():
        for block in blocks():
            yield case("quantize", name, [torch.tensor(block, dtype=torch.float32)], round_trip(kind))
        yield case("quantize", name, [draw(2, 3, 64).float()], round_trip(kind))
        row_bytes = 2 * gguf.GGML_QUANT_SIZES[kind][1]
        stored = torch.tensor([list(rng.randbytes(row_bytes)) for _ in range(5)], dtype=torch.uint8)
        yield case("dequantize", name, [stored], decoded(kind))
    for x, weight in [
        ([7], [3, 7]),
        ([2, 3, 33], [5, 33]),
        ([0, 4], [3, 4]),
        ([2, 0], [3, 0]),
        ([2, 4], [0, 4]),
        ([2, 4], [4, 3]),
        ([], [1, 1]),
        ([2, 4], [1, 3, 4]),
    ]:
        yield case("project", None, [draw(*x), draw(*weight)], torch.nn.functional.linear)
    for x, weight in [([7], [3, 7]), ([2, 3, 5], [4, 5]), ([0, 4], [3, 4]), ([2, 4], [0, 4])]:
        yield case("gradients", None, [draw(*x), draw(*weight), draw(*x[:-1], weight[0])], gradients)


with np.errstate(all="ignore"):
    save(Path(__file__).parent / "cases.jsonl", cases())
