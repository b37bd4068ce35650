"""Draws shapes, views and data."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np
import torch

DTYPES = {
    "f32": torch.float32, "f64": torch.float64, "f16": torch.float16, "bf16": torch.bfloat16,
    "i32": torch.int32, "i64": torch.int64, "u8": torch.uint8, "c32": torch.complex64, "c64": torch.complex128,
}  # fmt: skip
VIEWS = ["dense", "dense", "dense", "permuted", "permuted", "cropped", "stepped", "broadcast"]
DATA = ["random", "random", "random", "rising", "falling", "constant"]


@dataclass
class Operand:
    """A dense tensor, and how to view it: cut, then permuted, then broadcast."""

    kind: str
    base: torch.Tensor
    cuts: list[slice]
    order: list[int]
    dims: list[int]

    def view(self) -> torch.Tensor:
        return self.base[tuple(self.cuts)].permute(self.order).expand(self.dims)

    def __str__(self) -> str:
        return str(self.dims) if self.kind == "dense" else f"{self.dims} {self.kind} {list(self.view().stride())}"


class Draw(Random):
    """The choices of one workload, whose largest operand has about `size` elements."""

    def __init__(self, seed: str, dtype: str, growth: int) -> None:
        super().__init__(seed)
        self.dtype = DTYPES[dtype]
        self.size = growth * self.between(1 << 15, 1 << 21)
        self.data = self.choice(DATA)
        self.bulk = np.random.default_rng(self.getrandbits(64))

    def between(self, low: float, high: float) -> int:
        """Each doubling is equally likely."""
        return round(math.exp(self.uniform(math.log(low), math.log(high))))

    def shape(self) -> list[int]:
        """Some axes are tiny, and the others share the rest unevenly."""
        rank = self.choice([1, 2, 2, 2, 3, 3, 4, 4, 5, 6])
        dims = [self.choice([1, 2, 3, 4, 5, 7]) for _ in range(rank)]
        long = self.sample(range(rank), self.randint((rank + 1) // 2, rank))
        rest = self.size / math.prod(length for axis, length in enumerate(dims) if axis not in long)
        shares = [self.uniform(0.3, 1) for _ in long]
        for axis, share in zip(long, shares, strict=True):
            dims[axis] = self.sometimes_round(rest ** (share / sum(shares)))
        return dims

    def sometimes_round(self, length: float) -> int:
        return 1 << round(math.log2(length)) if self.random() < 0.25 else round(length)

    def axis(self, dims: list[int]) -> int:
        return self.choice([axis for axis, length in enumerate(dims) if length > 1])

    def values(self, dims: list[int], positive: bool) -> torch.Tensor:
        count = math.prod(dims)
        values = np.full(count, 0.75) if self.data == "constant" else self.bulk.uniform(-1, 1, count)
        if self.data in ("rising", "falling"):
            values = np.sort(values) * (1 if self.data == "rising" else -1)
        if self.dtype == torch.uint8:
            values = 127.5 * (values + 1)
        elif not (self.dtype.is_floating_point or self.dtype.is_complex):
            values = values * (1 << 20)
        else:
            values = 2 * values + (2.125 if positive else 0)
        return torch.from_numpy(values).to(self.dtype).reshape(dims)

    def operand(self, dims: list[int], kinds: list[str] = VIEWS, positive: bool = False) -> Operand:
        kind, order, stored = self.choice(kinds), list(range(len(dims))), list(dims)
        cuts = [slice(0, length, 1) for length in dims]
        axis = self.randrange(len(dims))
        if kind == "permuted":
            order = [*order[:-2], *order[:-3:-1]] if self.random() < 0.5 else self.sample(order, len(order))
            stored = [dims[order.index(axis)] for axis in range(len(dims))]
            cuts = [slice(0, length, 1) for length in stored]
        elif kind == "cropped":
            for cropped in {axis, len(dims) - 1}:
                before = self.randint(0, 2)
                stored[cropped] += before + 1
                cuts[cropped] = slice(before, before + dims[cropped], 1)
        elif kind == "stepped":
            step = self.randint(2, 3)
            stored[axis] *= step
            cuts[axis] = slice(0, stored[axis], step)
        elif kind == "broadcast":
            stored[axis], cuts[axis] = 1, slice(0, 1, 1)
        operand = Operand(kind, self.values(stored, positive), cuts, order, dims)
        if operand.view().is_contiguous():
            operand.kind = "dense"
        return operand
