#!/usr/bin/env python3
"""Write conformance cases as JSON Lines, with NumPy and PyTorch as the oracle.

Usage: make_cases.py [SEED] > cases.jsonl      (needs numpy and torch; README.md has the format)
"""

# Each oracle is called before its loop moves on, so closing over loop variables is safe.
# ruff: noqa: B023

import itertools
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

Array = np.ndarray
Case = dict[str, Any]

NAMES = {"float16": "f16", "float32": "f32", "float64": "f64", "bool": "bool"} | {
    f"{long}{bits}": f"{long[0]}{bits}" for long in ("int", "uint") for bits in (8, 16, 32, 64)
}
NAMES |= {"complex64": "complex64", "complex128": "complex128"}
FLOATS = ["float32", "float64"]
INTS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TOLERANCE = {"f16": 2e-3, "f32": 4e-6, "f64": 1e-13, "complex64": 4e-6, "complex128": 1e-13}
NAN, INF = float("nan"), float("inf")
SAMPLES = 48  # an output above 512 elements is checked at this many places

rng = np.random.default_rng(0)


# ---- encoding ----


class Cycle:
    """A large input, stored as a short pattern and a few overrides."""

    def __init__(self, shape: tuple[int, ...], pattern: Array, overrides: dict[int, float] | None = None):
        self.pattern, self.overrides = pattern, overrides or {}
        self.array = np.resize(pattern, shape)
        for place, value in self.overrides.items():
            self.array.flat[place] = value


def number(value: np.generic) -> Any:
    if value.dtype.kind == "c":
        return [number(value.real), number(value.imag)]
    if value.dtype.kind != "f":
        return value.item()
    if not np.isfinite(value):
        return str(float(value))
    short = float(str(value))
    return short if value.dtype.type(short) == value else float(value)


def encode(tensor: Array | Cycle, sample: bool = False) -> Case:
    array = tensor.array if isinstance(tensor, Cycle) else np.asarray(tensor)
    head = {"dtype": NAMES[array.dtype.name], "shape": list(array.shape)}
    flat = array.reshape(-1)
    if isinstance(tensor, Cycle):
        changed = [[place, number(flat[place])] for place in tensor.overrides]
        return head | {"cycle": [number(v) for v in tensor.pattern], "set": changed}
    if sample and flat.size > 512:
        places = sorted({0, flat.size - 1, *rng.integers(flat.size, size=SAMPLES).tolist()})
        return head | {"at": [[place, number(flat[place])] for place in places]}
    return head | {"data": [number(v) for v in flat]}


def case(op: str, inputs: list, oracle: Callable, *, close: bool = False, **args: Any) -> Case:
    """With `close`, the oracle runs in f64 and the case carries a tolerance."""
    arrays = [x.array if isinstance(x, Cycle) else x for x in inputs]
    dtype = arrays[0].dtype
    close = close and dtype.kind in "fc"
    if close:
        arrays = [x.astype(np.promote_types(x.dtype, "float64")) if x.dtype.kind in "fc" else x for x in arrays]
    with np.errstate(all="ignore"):
        result = oracle(*arrays)
        outputs = [np.asarray(x) for x in (result if isinstance(result, list | tuple) else [result])]
        if close:
            outputs = [x.astype(dtype) for x in outputs]
    made = {"op": op, "args": args, "in": [encode(x) for x in inputs], "out": [encode(x, True) for x in outputs]}
    if close:
        made |= {"tol": TOLERANCE[NAMES[dtype.name]]} | ({"floor": 1e-30} if op in ("exp", "softmax") else {})
    return made


def refusal(op: str, inputs: list, why: str, **args: Any) -> Case:
    return {"op": op, "args": args, "in": [encode(x) for x in inputs], "error": why}


def through_torch(function: Callable) -> Callable:
    return lambda *arrays: function(*(torch.from_numpy(np.array(x)) for x in arrays)).numpy()


# ---- inputs ----


def values(shape: tuple[int, ...], dtype: str = "float32") -> Array:
    if dtype == "bool":
        return np.asarray(rng.integers(2, size=shape) == 1)
    if dtype.startswith("complex"):
        return np.asarray(values(shape) + 1j * values(shape)).astype(dtype)
    if dtype.startswith("float"):
        return np.asarray(rng.integers(-40, 41, size=shape) / 8).astype(dtype)
    return np.asarray(rng.integers(0 if dtype[0] == "u" else -20, 21, size=shape)).astype(dtype)


def large(shape: tuple[int, ...], dtype: str = "float32", overrides: dict[int, float] | None = None) -> Cycle:
    return Cycle(shape, values((int(rng.choice([61, 67, 71])),), dtype), overrides)


def extremes(dtype: str) -> Array:
    if dtype.startswith("float"):
        info = np.finfo(dtype)
        return np.array([NAN, INF, -INF, 0.0, 1.0, -2.5, info.max, info.smallest_subnormal], dtype)
    bounds = np.iinfo(dtype)
    return np.array([bounds.min, bounds.max, 1, 2, 7] + ([-1, -7] if bounds.min else [0]), dtype)


def indices(bound: int, shape: tuple[int, ...]) -> Array:
    return np.asarray(rng.integers(bound, size=shape), "int64")


def pick(options: list) -> Any:
    return options[rng.integers(len(options))]


def some_shape(low: int = 1, high: int = 4) -> tuple[int, ...]:
    return tuple(rng.integers(1, 5, size=rng.integers(low, high + 1)).tolist())


def with_length(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    changed = list(shape)
    changed[axis] = length
    return tuple(changed)


# ---- element-wise ----


def divide(a: Array, b: Array) -> Array:
    """Integers truncate toward zero, as in Rust."""
    return a / b if a.dtype.kind in "fc" else (a - np.fmod(a, b)) // b


ARITHMETIC = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": divide, "rem": np.fmod}
ORDER = {"maximum": np.maximum, "minimum": np.minimum, "eq": np.equal, "ne": np.not_equal, "lt": np.less,
         "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}  # fmt: skip
BITS = {"bitand": np.bitwise_and, "bitor": np.bitwise_or, "bitxor": np.bitwise_xor}
SHIFTS = {"shl": np.left_shift, "shr": np.right_shift}
PAIRS = [((), ()), ((3,), ()), ((), (2, 2)), ((2, 3), (3,)), ((3, 1), (1, 4)), ((2, 1, 3), (4, 1)), ((1, 1), (1,)),
         ((0, 3), (1, 3)), ((2, 0), (2, 1)), ((17,), (17,)), ((2, 1, 2, 1, 2, 1), (2, 1, 2, 1, 2))]  # fmt: skip


def binary() -> Iterator[Case]:
    families = [(ARITHMETIC | ORDER, FLOATS + INTS + ["float16"]), (BITS, INTS + ["bool"]), (SHIFTS, INTS)]
    for ops, dtypes in families:
        for op, oracle in ops.items():
            operands = [(values(left, t), values(right, t)) for left, right in PAIRS for t in [pick(dtypes)]]
            operands += [(extremes(t)[:, None], extremes(t)) for t in dtypes if t != "bool" and op in ARITHMETIC | SHIFTS]
            operands += [(extremes(t)[:, None], extremes(t)) for t in ["float32", "uint64"] if op in ORDER]
            for a, b in operands:
                if op in ("div", "rem") and b.dtype.kind != "f":
                    b = np.where(b == 0, 3, b).astype(b.dtype)
                yield case(op, [a, b], oracle)
            yield refusal(op, [values((2, 3), "int32"), values((3, 2), "int32")], "shape")
    for left, right in [((300_007,), (300_007,)), ((70_001, 3), (3,)), ((601, 1), (1, 503)), ((5, 301, 211), (301, 1))]:
        yield case("sub", [large(left), large(right)], np.subtract)
    yield refusal("add", [values((0,)), values((2,))], "shape")
    yield case("pow", [np.abs(values((4, 1))), values((5,))], np.power, close=True)
    for op in ("div", "rem"):
        yield refusal(op, [np.array([4, 5], "int32"), np.array([2, 0], "int32")], "divide_by_zero")


def unary() -> Iterator[Case]:
    smooth = {"exp": torch.exp, "ln": torch.log, "sqrt": torch.sqrt, "tanh": torch.tanh, "sigmoid": torch.sigmoid,
              "erf": torch.erf, "sin": torch.sin, "cos": torch.cos, "recip": torch.reciprocal}  # fmt: skip
    gates = {"gelu": F.gelu, "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"), "silu": F.silu}
    wide = [0.0, 1e-30, -1e-6, 1e-3, 9.5, -20.0, 88.5, -87.0, 89.0, -110.0, 1e4, -1e4, 1e30, NAN]
    for dtype in FLOATS:
        for op, oracle in (smooth | gates).items():
            edge = np.array(wide + ([INF, -INF] if op in smooth else []), dtype)
            yield case(op, [np.concatenate([values((21,), dtype), edge])], through_torch(oracle), close=True)
        for op, exact in {"neg": np.negative, "abs": np.abs, "floor": np.floor, "ceil": np.ceil}.items():
            yield case(op, [np.concatenate([values((9,), dtype), extremes(dtype)])], exact)
        yield case("relu", [extremes(dtype)], through_torch(F.relu))
        yield case("clamp", [extremes(dtype)], lambda x: np.clip(x, -1, 2), min=-1, max=2)
    yield case("exp", [large((200_003,))], np.exp, close=True)
    for op, oracle in {"neg": np.negative, "abs": np.abs, "not": np.invert}.items():
        yield case(op, [extremes("int8")], oracle)
    yield case("not", [values((5,), "bool")], np.invert)
    for source, target in itertools.permutations(["float16", "float32", "float64", "int64", "uint8", "bool"], 2):
        yield case("cast", [np.abs(values((6,), source))], lambda x, t=target: x.astype(t), to=NAMES[target])
    saturated = np.array([0, 127, -128, 127, -1], "int8")
    yield case("cast", [np.array([NAN, INF, -INF, 300, -1.9], "float32")], lambda _: saturated, to="i8")


# ---- reductions ----


def reducer(op: str, axis: int | None, keep: bool) -> Callable:
    if op == "logsumexp":
        return through_torch(lambda x: torch.logsumexp(x, tuple(range(x.ndim)) if axis is None else axis, keep))
    if op in ("sum", "prod"):
        return lambda x: getattr(np, op)(x, axis=axis, keepdims=keep, dtype=x.dtype)
    return lambda x: getattr(np, op)(x, axis=axis, keepdims=keep)


def reduction(op: str, x: Array | Cycle, axis: int | None, keep: bool = False) -> Case:
    close = op in ("sum", "prod", "mean", "var", "logsumexp")
    return case(op, [x], reducer(op, axis, keep), close=close, axis=axis, keepdim=keep)


def reductions() -> Iterator[Case]:
    ordered = ["max", "min", "argmax", "argmin"]
    families = [(ordered + ["sum", "prod"], FLOATS + INTS), (["mean", "var", "logsumexp"], FLOATS), (["any", "all"], ["bool"])]
    for ops, dtypes in families:
        for op in ops:
            for _ in range(12):
                shape = some_shape(1, 2 if op == "prod" else 4)
                axis = pick([None, *range(-len(shape), len(shape))])
                yield reduction(op, values(shape, pick(dtypes)), axis, axis is not None and pick([True, False]))
            yield refusal(op, [values((2, 3), dtypes[0])], "axis", axis=2, keepdim=False)
    awkward = [[NAN, 1, 2], [1, NAN, NAN], [-INF] * 3, [INF] * 3, [2, 5, 5], [3, 1, 1], [-INF, INF, NAN]]
    for op in ordered:
        for dtype in ["float16", *FLOATS]:
            yield reduction(op, np.array(awkward, dtype), 1)
            yield reduction(op, np.array(awkward, dtype).T, 0)
        for dtype in INTS:
            yield reduction(op, np.repeat(extremes(dtype)[:2, None], 3, axis=1), 1)
        yield reduction(op, values((), "float32"), None)
        yield reduction(op, values((0, 3)), 1)
        yield refusal(op, [values((0, 3))], "empty", axis=0, keepdim=False)
        yield refusal(op, [values((0,))], "empty", axis=None, keepdim=False)
        peak = 99 if op.endswith("max") else -99
        for length in [7, 8, 9, 31, 33, 65, 257, 70_001, 1_000_003]:
            first, second = sorted(rng.choice(length, 2, replace=False).tolist())
            yield reduction(op, large((length,), pick(FLOATS + ["int8", "int32"]), {first: peak, second: peak}), None)
            yield reduction(op, large((length,), "float32", {0: peak, second: NAN, length - 1: NAN}), 0)
        for shape, axis in [((509, 521), 0), ((509, 521), 1), ((100_003, 3), 0), ((50_021, 10), 1), ((7, 211, 199), 1)]:
            yield reduction(op, large(shape, "float32", {int(rng.integers(250_000)): peak}), axis)
    yield reduction("argmax", large((17_000_003,), "float32", {17_000_001: 99}), None)
    for op in ("argmax", "argmin"):
        yield reduction(op, np.array([[0.0, -0.0], [-0.0, 0.0]], "float32"), 1)
    for op in ("sum", "prod", "mean"):
        yield reduction(op, values((0, 3)), 0)
    tenth = np.array([0.1], "float32")
    for shape, axis in [((20_000_000,), None), ((3_000_000, 2), 0), ((2, 3_000_000), 1)]:
        yield reduction("sum", Cycle(shape, tenth), axis)
    yield reduction("sum", Cycle((20_000,), np.array([1], "float16")), None)
    yield reduction("mean", Cycle((5_000,), np.array([600], "float16")), None)
    yield reduction("var", 4096 + values((3, 64)), 1) | {"tol": 1e-4}
    yield reduction("logsumexp", np.array([[1000, 1000], [-INF, -INF], [-1000, -INF]], "float32"), 1)


def along_an_axis() -> Iterator[Case]:
    steep = np.array([[1000, 1001, 999], [-INF, 0, -INF], [-INF] * 3, [NAN, 0, 1], [-1e30, -1e30, -1e30]], "float32")
    for op, oracle in {"softmax": torch.softmax, "log_softmax": torch.log_softmax, "cumsum": torch.cumsum}.items():
        inputs = [(values(shape, pick(FLOATS)), int(rng.integers(len(shape)))) for shape in (some_shape() for _ in range(6))]
        inputs += [(large((3, 50_257)), 1), (large((301, 257)), 0)] + ([] if op == "cumsum" else [(steep, 1)])
        for x, axis in inputs:
            yield case(op, [x], through_torch(lambda x, f=oracle, a=axis: f(x, a)), close=True, axis=axis)
    for x in [values((3, 7)), values((2, 2, 33)), np.full((2, 8), 3, "float32"), 1024 + values((2, 16))]:
        width = x.shape[-1:]
        norm = through_torch(lambda x, w, b, width=width: F.layer_norm(x, width, w, b, 1e-5))
        yield case("layer_norm", [x, values(width), values(width)], norm, close=True, eps=1e-5) | {"tol": 1e-4}
    for x, axis in [(values((3, 9)), 1), (values((9, 2), "int32"), 0), (np.array([1, NAN, -INF, 1, INF], "float32"), 0)]:
        yield case("argsort", [x], lambda x, a=axis: np.argsort(x, a, kind="stable"), axis=axis)
        yield case("sort", [x], lambda x, a=axis: np.sort(x, a, kind="stable"), axis=axis)
        ranked = torch.sort(torch.from_numpy(x), dim=axis, descending=True, stable=True)
        best = [part.narrow(axis, 0, 3).numpy() for part in ranked]
        yield case("topk", [x], lambda _, best=best: best, axis=axis, k=3)
    yield refusal("topk", [values((2,))], "shape", axis=0, k=3)


# ---- products ----


def products() -> Iterator[Case]:
    pairs = [((3,), (3,)), ((2, 3), (3,)), ((3,), (3, 2)), ((1, 1), (1, 1)), ((4, 4), (4, 4)), ((5, 7), (7, 3)),
             ((2, 0), (0, 3)), ((0, 2), (2, 3)), ((2, 3, 4), (4, 2)), ((3, 4), (2, 4, 2)), ((2, 3, 4), (4,)),
             ((4,), (2, 4, 3)), ((2, 1, 2, 3), (3, 3, 2)), ((0, 2, 2), (2, 2))]  # fmt: skip
    for (left, right), dtype in itertools.product(pairs, ["float32", "float64", "int32"]):
        yield case("matmul", [values(left, dtype), values(right, dtype)], np.matmul, close=True)
    for left, right in [((67, 131), (131, 259)), ((1, 769), (769, 1031)), ((515, 257), (257, 1)), ((6, 65, 33), (6, 33, 63))]:
        for dtype in FLOATS:
            yield case("matmul", [large(left, dtype), large(right, dtype)], np.matmul, close=True)
    one = np.array([1], "float16")
    yield case("matmul", [Cycle((2, 5000), one), Cycle((5000, 2), one)], np.matmul, close=True)
    yield case("matmul", [np.array([[0, 1]], "float32"), np.array([[INF, 1], [1, NAN]], "float32")], np.matmul)
    for left, right in [((2, 3), (2, 3)), ((4, 2, 3), (5, 3, 2)), ((), (2,)), ((3,), (4,))]:
        yield refusal("matmul", [values(left), values(right)], "shape")


def windows() -> Iterator[Case]:
    for kernel, stride, padding, dilation, groups in [(1, 1, 0, 1, 1), (3, 1, 1, 1, 1), (3, 2, 1, 1, 2), (2, 1, 0, 2, 1),
                                                      (7, 2, 3, 1, 1), (3, 1, 1, 1, 4)]:  # fmt: skip
        args = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        conv = through_torch(lambda x, w, args=args: F.conv2d(x, w, **args))
        yield case("conv2d", [large((2, 4, 7, 6)), large((4, 4 // groups, kernel, kernel))], conv, close=True, **args)
    yield refusal("conv2d", [values((1, 3, 4, 4)), values((2, 2, 3, 3))], "shape", stride=1, padding=0, dilation=1, groups=1)
    for op, pool in {"max_pool2d": F.max_pool2d, "avg_pool2d": F.avg_pool2d}.items():
        for kernel, stride, padding in [(2, 2, 0), (3, 2, 1), (3, 1, 1)]:
            oracle = through_torch(lambda x, f=pool, how=(kernel, stride, padding): f(x, *how))
            yield case(op, [-np.abs(values((1, 2, 5, 6)))], oracle, close=True, kernel=kernel, stride=stride, padding=padding)


# ---- shapes and indexing ----


def rearranging() -> Iterator[Case]:
    for _ in range(12):
        dtype, shape = pick(FLOATS + ["uint8", "int64", "bool"]), some_shape(2, 4)
        x, rank = values(shape, dtype), len(shape)
        axis, new = int(rng.integers(-rank, rank)), int(rng.integers(-rank - 1, rank + 1))
        order, times = rng.permutation(rank).tolist(), rng.integers(1, 3, size=rank).tolist()
        parts = [values(with_length(shape, axis, int(n)), dtype) for n in rng.integers(0, 3, size=rng.integers(1, 4))]
        yield case("permute", [x], lambda x: x.transpose(order), axes=order)
        yield case("t", [x], lambda x: x.swapaxes(-1, -2))
        yield case("reshape", [x], lambda x: x.reshape(shape[::-1]), shape=list(shape[::-1]))
        yield case("unsqueeze", [x], lambda x: np.expand_dims(x, new), axis=new)
        yield case("squeeze", [x], np.squeeze, axis=None)
        yield case("squeeze", [np.expand_dims(x, new)], lambda x: x.squeeze(new), axis=new)
        yield case("cat", parts, lambda *xs: np.concatenate(xs, axis), axis=axis)
        yield case("stack", [x, values(shape, dtype)], lambda *xs: np.stack(xs, new), axis=new)
        yield case("unbind", [x], lambda x: list(np.moveaxis(x, axis, 0)), axis=axis)
        yield case("repeat", [x], lambda x: np.tile(x, times), times=times)
        yield case("flip", [x], lambda x: np.flip(x, axis), axis=axis)
        yield case("broadcast_to", [x[..., :1]], lambda x: np.broadcast_to(x, (2, *shape)), shape=[2, *shape])
    for length, chunks in [(6, 3), (7, 3), (6, 4), (2, 5), (5, 1)]:
        pieces = lambda x, n=chunks: [p.numpy() for p in torch.from_numpy(x).chunk(n, 1)]
        yield case("chunk", [values((2, length))], pieces, axis=1, chunks=chunks)
    x = values((5, 3))
    yield case("split", [x], lambda x: [x[:2], x[2:2], x[2:]], axis=0, sections=[2, 0, 3])
    yield case("narrow", [x], lambda x: x[1:4], axis=0, start=1, length=3)
    yield case("narrow", [x], lambda x: x[5:], axis=0, start=5, length=0)
    yield case("repeat", [x], lambda x: np.tile(x, (0, 2)), times=[0, 2])
    yield case("pad", [x], lambda x: np.pad(x, [(0, 0), (1, 2)], constant_values=9), axis=1, before=1, after=2, value=9)
    for diagonal in (-1, 0, 2):
        yield case("tril", [values((2, 3, 4))], lambda x: np.tril(x, diagonal), diagonal=diagonal)
        yield case("triu", [values((2, 3, 4))], lambda x: np.triu(x, diagonal), diagonal=diagonal)
    yield case("cat", [values((5, 3, 2)), values((5, 7, 2))], lambda *xs: np.concatenate(xs, 1), axis=1)
    yield case("cat", [large((401, 303)), large((401, 211))], lambda *xs: np.concatenate(xs, 1), axis=1)
    yield case("permute", [large((13, 67, 5, 71))], lambda x: x.transpose(3, 0, 2, 1), axes=[3, 0, 2, 1])
    yield case("t", [large((523, 517))], np.transpose)
    for axes in ([0, 0], [0], [0, 2]):
        yield refusal("permute", [x], "axis", axes=axes)
    for shape in ([4, 4], [2**32, 2**32, 15], [2**63 + 5, 3]):
        yield refusal("reshape", [x], "shape", shape=shape)
    yield refusal("reshape", [values((0,))], "shape", shape=[2**32, 2**32])
    yield refusal("squeeze", [x], "shape", axis=0)
    yield refusal("unsqueeze", [x], "axis", axis=3)
    yield refusal("cat", [x, values((4, 2))], "shape", axis=0)
    yield refusal("cat", [x, values((3,))], "shape", axis=0)
    yield refusal("stack", [x, values((3, 5))], "shape", axis=0)
    yield refusal("split", [x], "shape", axis=0, sections=[2, 2])
    yield refusal("chunk", [x], "shape", axis=0, chunks=0)
    yield refusal("narrow", [x], "index", axis=0, start=4, length=2)
    yield refusal("narrow", [x], "index", axis=0, start=2**64 - 1, length=2)
    yield refusal("repeat", [x], "shape", times=[2])
    yield refusal("broadcast_to", [x], "shape", shape=[5, 1])


def spread(x: Array, index: Array, source: Array, axis: int) -> Array:
    """Where an index repeats, the last write in row-major order stays."""
    out = x.copy()
    for place in np.ndindex(index.shape):
        out[with_length(place, axis, index[place])] = source[place]
    return out


def indexing() -> Iterator[Case]:
    for _ in range(12):
        dtype, shape = pick(FLOATS + ["int32"]), some_shape(1, 3)
        x, axis = values(shape, dtype), int(rng.integers(-len(shape), len(shape)))
        index = indices(shape[axis], with_length(shape, axis, int(rng.integers(0, 6))))
        rows, mask = indices(shape[axis], (int(rng.integers(0, 5)),)), values(shape, "bool")
        yield case("gather", [x, index], lambda x, i: np.take_along_axis(x, i, axis), axis=axis)
        yield case("spread", [x, index, values(index.shape, dtype)], lambda *xs: spread(*xs, axis), axis=axis)
        yield case("index_select", [x, rows], lambda x, i: np.take(x, i, axis), axis=axis)
        yield case("index_exclude", [x, rows], lambda x, i: np.delete(x, i, axis), axis=axis)
        yield case("take", [x, indices(x.size, some_shape(0, 2))], np.take)
        yield case("conditional_select", [x, values(shape, dtype), values(shape, dtype)], lambda c, a, b: np.where(c >= 0, a, b))
        yield case("where", [mask, x, values(shape[-1:], dtype)], np.where)
        yield case("masked_select", [x, mask], lambda x, m: x[m])
        yield case("nonzero", [mask], np.argwhere)
    signs = np.array([0.0, -0.0, NAN, -1e-30], "float32")
    yield case("conditional_select", [signs, np.ones(4, "float32"), np.zeros(4, "float32")], lambda c, a, b: np.where(c >= 0, a, b))
    yield case("index_select", [large((3001, 97)), indices(3001, (400,))], lambda x, i: x[i], axis=0)
    x = values((2, 3))
    for bad in (3, -1, 2**32):
        index = np.array([[0], [bad]], "int64")
        yield refusal("gather", [x, index], "index", axis=1)
        yield refusal("spread", [x, index, values((2, 1))], "index", axis=1)
        yield refusal("index_select", [x, index[:, 0]], "index", axis=1)
        yield refusal("index_exclude", [x, index[:, 0]], "index", axis=1)
    yield refusal("take", [x, np.array([6], "int64")], "index")
    yield refusal("gather", [x, indices(3, (3, 1))], "shape", axis=1)


def write(families: list[Callable[[], Iterator[Case]]], prefix: str = "") -> None:
    warnings.filterwarnings("ignore", "Mean of empty slice")
    rng.bit_generator.state = np.random.PCG64(int(sys.argv[1]) if len(sys.argv) > 1 else 0).state
    for count, made in enumerate(itertools.chain.from_iterable(family() for family in families)):
        print(json.dumps({"id": f"{prefix}{made['op']}-{count}"} | made, separators=(",", ":"), allow_nan=False))


if __name__ == "__main__":
    write([binary, unary, reductions, along_an_axis, products, windows, rearranging, indexing])
