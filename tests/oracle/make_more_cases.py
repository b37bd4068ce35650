#!/usr/bin/env python3
"""Write the cases of the operations that make_cases.py leaves out, and a case of each operation in each element type.

Usage: make_more_cases.py [SEED] > more_cases.jsonl      (needs numpy and torch; README.md has the format)
"""

# Each oracle is called before its loop moves on, so closing over loop variables is safe.
# ruff: noqa: B023

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import make_cases as base
import numpy as np
import torch
import torch.nn.functional as F
from make_cases import INF, INTS, NAMES, NAN, Array, Case, case, encode, pick, refusal, rng, through_torch, values

FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
EVERY = ["bool", *INTS, *FLOATS, *COMPLEX]


def made(op: str, result: Array, **args: Any) -> Case:
    """A case of an operation that has no operands."""
    return {"op": op, "args": args | {"dtype": NAMES[result.dtype.name]}, "in": [], "out": [encode(result, True)]}


def index(bound: int, shape: tuple[int, ...]) -> Array:
    return base.indices(bound, shape).astype(pick(INTS))


def written(x: Array, source: Array | float) -> Array:
    out = x.copy()
    out[...] = source
    return out


def spread_add(x: Array, at: Array, source: Array, axis: int) -> Array:
    out, places = x.copy(), list(np.indices(at.shape))
    places[axis] = at.astype("int64")
    np.add.at(out, tuple(places), source)
    return out


def views() -> Iterator[Case]:
    for _ in range(8):
        x = values(base.some_shape(2, 4), pick(EVERY))
        axis, other = rng.integers(-x.ndim, x.ndim, size=2).tolist()
        start, stop = sorted(rng.integers(x.shape[axis] + 1, size=2).tolist())
        step, at = pick([1, 2, 3, -1, -2]), int(rng.integers(x.shape[axis]))
        kept = np.arange(start, stop)[::step]
        yield case("slice", [x], lambda x: x.take(kept, axis), axis=axis, start=start, stop=stop, step=step)
        yield case("index_axis", [x], lambda x: x.take(at, axis), axis=axis, at=at)
        yield case("transpose", [x], lambda x: x.swapaxes(axis, other), axes=[axis, other])
        yield case("flatten", [x], np.ravel, axis=None)
        yield case("flatten", [x], lambda x: x.reshape(*x.shape[:axis], -1), axis=axis)
        yield case("axis_iter", [x], lambda x: list(np.moveaxis(x, axis, 0)), axis=axis)
        yield case("assign", [x, values(base.with_length(x.shape, axis, 1)[1:], x.dtype.name)], written)
        yield case("fill", [x], lambda x: written(x, 1), value=1)
    x = values((2, 3))
    yield refusal("slice", [x], "index", axis=1, start=1, stop=4, step=1)
    yield refusal("slice", [x], "argument", axis=1, start=0, stop=3, step=0)
    yield refusal("index_axis", [x], "index", axis=0, at=2)
    yield refusal("transpose", [x], "axis", axes=[0, 2])
    yield refusal("assign", [x, values((2,))], "shape")


def reductions() -> Iterator[Case]:
    for _ in range(6):
        shape, keep = base.some_shape(2, 4), pick([True, False])
        axis, x = pick([None, *range(-len(shape), len(shape))]), values(shape, pick(FLOATS))
        norm = lambda x: np.sqrt(np.sum(x * x, axis, keepdims=keep))
        yield case("std", [x], lambda x: x.std(axis, keepdims=keep), close=True, axis=axis, keepdim=keep)
        yield case("norm", [x], norm, close=True, axis=axis, keepdim=keep)
        axes = rng.permutation(len(shape))[: rng.integers(len(shape) + 1)].tolist()
        for op in ("sum", "mean", "max", "min"):
            oracle = lambda x: getattr(np, op)(x, tuple(axes), keepdims=keep)
            yield case(op, [x], oracle, close=op in ("sum", "mean"), axis=axes, keepdim=keep)
    yield case("sum", [base.large((67, 5, 1031))], lambda x: x.sum((0, 2)), close=True, axis=[0, 2], keepdim=False)
    yield refusal("sum", [values((2, 3))], "axis", axis=[1, -1], keepdim=False)
    yield refusal("max", [values((2, 0))], "empty", axis=[0, 1], keepdim=False)


def windows() -> Iterator[Case]:
    for kernel, *how in [(1, 1, 0, 1, 1), (3, 1, 1, 1, 1), (3, 2, 1, 1, 2), (2, 1, 0, 3, 1), (5, 3, 4, 2, 4)]:
        args = dict(zip(("stride", "padding", "dilation", "groups"), how, strict=True))
        conv = through_torch(lambda x, w: F.conv1d(x, w, None, *how))
        yield case("conv1d", [values((2, 4, 11)), values((4, 4 // args["groups"], kernel))], conv, close=True, **args)
    yield refusal("conv1d", [values((1, 1, 2)), values((1, 1, 3))], "shape", stride=1, padding=0, dilation=1, groups=1)


def making() -> Iterator[Case]:
    for start, stop, step, dtype in [(-128, 127, 51, "int8"), (9, -1, -3, "int32"), (5, 5, 1, "uint8"),
                                     (5, 0, 2, "uint16"), (1, 2, 0.125, "float32"), (1, -1, -0.3, "float64")]:  # fmt: skip
        result = np.arange(start, stop, step).astype(dtype)
        yield made("arange_step", result, start=start, stop=stop, step=step) | {"tol": 1e-15}
    yield refusal("arange_step", [], "argument", start=0, stop=1, step=0, dtype="i32")
    yield refusal("arange_step", [], "argument", start=0, stop="inf", step=1, dtype="f32")
    for length in (0, 1, 2, 100_003):
        yield made("arange", np.arange(length, dtype="int32"), length=length)
        yield made("linspace", np.linspace(-1, 0.7, length), length=length, first=-1, last=0.7)


def large_indexing() -> Iterator[Case]:
    x, mask = base.large((211, 307)), base.large((211, 307), "bool")
    for axis in (0, 1):
        at = base.Cycle(x.array.shape, base.indices(211, (61,)))
        yield case("gather", [x, at], lambda x, i: np.take_along_axis(x, i, axis), axis=axis)
        yield case("spread_add", [x, at, x], lambda *xs: spread_add(xs[0], xs[1], xs[2], axis), axis=axis)
        yield case("argsort", [x], lambda x: np.argsort(x, axis, kind="stable"), axis=axis)
    yield case("masked_select", [x, mask], lambda x, m: x[m])
    yield case("nonzero", [mask], np.argwhere)
    yield refusal("one_hot", [np.array([0, 3], "uint8")], "index", classes=3, to="f32")
    yield refusal("embedding", [values((3, 2)), np.array([[-1]], "int8")], "index")
    yield refusal("masked_fill", [values((3,)), values((2, 3), "bool")], "shape", value=0)


def of_any_element(dtype: str) -> Iterator[Case]:
    x, y, mask = values((2, 3), dtype), values((3,), dtype), values((2, 3), "bool")
    yield case("eq", [x, x[0]], np.equal)
    yield case("cat", [x, x[:, :1]], lambda *xs: np.concatenate(xs, 1), axis=1)
    yield case("gather", [x, index(3, (2, 2))], lambda x, i: np.take_along_axis(x, i.astype("int64"), 1), axis=1)
    yield case("embedding", [x, index(2, (2, 2))], lambda x, i: x[i])
    yield case("where", [mask, x, y], np.where)
    yield case("masked_fill", [x, mask[0]], lambda x, m: np.where(m, np.ones_like(x), x), value=1)
    yield case("nonzero", [x * mask], np.argwhere)
    yield case("one_hot", [index(3, (2,))], lambda i: np.eye(3, dtype=dtype)[i], classes=3, to=NAMES[dtype])
    yield made("eye", np.eye(2, 3, dtype=dtype), rows=2, cols=3)
    target = pick(EVERY)
    yield case("cast", [np.abs(y).astype(dtype)], lambda x: x.astype(target), to=NAMES[target])


def of_ordered(dtype: str) -> Iterator[Case]:
    x = values((2, 5), dtype) if dtype == "bool" else rng.choice(base.extremes(dtype)[:6], (2, 5))
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    best = np.argsort(-ranks, 1, kind="stable")[:, :3]
    yield case("sort", [x], lambda x: np.sort(x, 1), axis=1)
    yield case("argsort", [x], lambda x: np.argsort(x, 1, kind="stable"), axis=1)
    yield case("topk", [x], lambda x: [np.take_along_axis(x, best, 1), best], axis=1, k=3)
    yield base.reduction(pick(["max", "min", "argmax", "argmin"]), x, 1)


def of_numbers(dtype: str) -> Iterator[Case]:
    x, y = values((2, 3), dtype), values((3,), dtype)
    for op in ("add", "sub", "mul", "div"):
        yield case(op, [x, np.where(y == 0, 3, y).astype(dtype)], base.ARITHMETIC[op], close=True)
    yield base.reduction(pick(["sum", "prod"]), x, 1)
    yield case("cumsum", [x], lambda x: np.cumsum(x, 1, dtype=x.dtype), close=True, axis=1)
    yield case("matmul", [x, y], np.matmul, close=True)
    at = index(3, (2, 4))
    yield case("spread_add", [x, at, values((4,), dtype)], lambda x, i, s: spread_add(x, i, s, 1), close=True, axis=1)
    if dtype in INTS:
        yield case("pow", [x, np.array([0, 2, 9], dtype)], np.power)
    else:
        yield base.reduction("mean", x, 0)
        yield case("recip", [np.where(y == 0, 3, y).astype(dtype)], np.reciprocal, close=True)


def of_floats(dtype: str) -> Iterator[Case]:
    x, weight = values((2, 3), dtype), values((3,), dtype)
    edges = np.array([0.5, 1.5, 2.5, -0.5, -2.75, 96, NAN, INF, -INF], dtype)
    for op, exact in {"round": np.rint, "is_nan": np.isnan, "is_finite": np.isfinite, "square": np.square}.items():
        yield case(op, [edges], exact)
    smooth: dict[str, Callable] = {"exp": torch.exp, "tanh": torch.tanh, "gelu": F.gelu, "sin": torch.sin}
    for op, oracle in smooth.items():
        yield case(op, [x], through_torch(oracle), close=True)
    yield case("softmax", [x], through_torch(lambda x: x.softmax(1)), close=True, axis=1)
    yield case("rms_norm", [x, weight], through_torch(lambda x, w: F.rms_norm(x, (3,), w, 1e-5)), close=True, eps=1e-5)
    yield base.reduction("var", x, 1)
    yield made("linspace", np.linspace(-1, 2, 5).astype(dtype), length=5, first=-1, last=2)


def of_complex(dtype: str) -> Iterator[Case]:
    x = np.append(values((4,), dtype), np.array([3e30 + 4e30j], dtype))
    for op, oracle in {"conj": np.conj, "re": np.real, "im": np.imag}.items():
        yield case(op, [x], oracle)
    yield case("magnitude", [x], np.abs) | {"tol": base.TOLERANCE[dtype]}


def angles() -> Iterator[Case]:
    sides = np.array([0, 1, -2.5, 1e-30, 1e30, INF, -INF, NAN])
    for dtype in ("float32", "float64"):
        yield case("atan2", [sides.astype(dtype)[:, None], sides.astype(dtype)], np.arctan2, close=True)


def of_type(dtype: str) -> Iterator[Case]:
    yield from of_any_element(dtype)
    yield from of_complex(dtype) if dtype in COMPLEX else of_ordered(dtype)
    if dtype != "bool":
        yield from of_numbers(dtype)
    if dtype in FLOATS:
        yield from of_floats(dtype)


def renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: renamed(inner, old, new) for key, inner in value.items()}
    if isinstance(value, list):
        return [renamed(inner, old, new) for inner in value]
    return new if value == old else value


def every_type() -> Iterator[Case]:
    """NumPy has no usize or bf16, so their cases are those of u64 and f32, whose values the runner rounds to bf16."""
    warnings.filterwarnings("ignore", category=np.exceptions.ComplexWarning)
    for dtype in EVERY:
        yield from of_type(dtype)
    yield from (renamed(each, "u64", "usize") for each in of_type("uint64"))
    for each in of_type("float32"):
        yield renamed(each, "f32", "bf16") | ({"tol": 2**-7} if "tol" in each else {})


if __name__ == "__main__":
    base.write([views, reductions, windows, making, large_indexing, every_type, angles], "more-")
