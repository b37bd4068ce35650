"""Writes arrange_cases.jsonl: rolls, repeats, grids, contractions, covariances and the reductions that skip NaN.

    python3 tests/oracle/make_arrange_cases.py > tests/oracle/arrange_cases.jsonl

A case is `[op, arguments, dtype, shapes, [offset, scale, gaps], results]`. Element `i` of operand `k` comes from
`v = (i * i + 3 * i + 5 * k + i // 7) % 11 - 5`: it is NaN if `v` is below `gaps`, and else `offset + scale * v`. An imaginary
part is `scale` times the `v` of operand `k + 3`. A result is `[shape, step, values]`, with every `step`th element in
row-major order, computed in 64 bits. `results` is the error's cause where the call must fail.
"""

import json
import math
import warnings
from collections.abc import Sequence

import numpy as np

Shape = list[int]

PLAIN: list[float] = [0, 1, -5]
MOST_VALUES = 24


def operand(k: int, shape: Shape, dtype: str, fill: list[float]) -> np.ndarray:
    offset, scale, gaps = fill
    i = np.arange(math.prod(shape)).reshape(shape)
    v, w = ((i * i + 3 * i + 5 * n + i // 7) % 11 - 5 for n in (k, k + 3))
    if dtype in ("i32", "u8"):
        return (offset + scale * v).astype({"i32": np.int32, "u8": np.uint8}[dtype])
    x = np.where(v < gaps, np.nan, offset + scale * v)
    if dtype == "complex64":
        return (x + 1j * scale * w).astype(np.complex64).astype(np.complex128)
    return x.astype({"f16": np.float16, "f32": np.float32, "f64": np.float64}[dtype]).astype(np.float64)


def number(x: complex) -> object:
    if isinstance(x, complex):
        return [number(x.real), number(x.imag)]
    if not math.isfinite(x):
        return str(x)
    return int(x) if x == int(x) and abs(x) < 2**53 else float(f"{x:.14g}")


def result(x: np.ndarray) -> list[object]:
    x = np.asarray(x)
    step = (x.size // MOST_VALUES) | 1
    return [x.shape, step, [number(each) for each in x.ravel()[::step].tolist()]]


def halves(axes: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return axes[: len(axes) // 2], axes[len(axes) // 2 :]


OPERATIONS = {
    "moveaxis": lambda x, source, to: np.moveaxis(x, source, to),
    "diagonal_at": lambda x, offset: np.linalg.diagonal(x, offset=offset),
    "roll": lambda x, axis, shift: np.roll(x, shift, axis),
    "repeat_interleave": lambda x, axis, count: np.repeat(x, count, axis),
    "repeat_interleave_by": lambda x, axis, *counts: np.repeat(x, np.array(counts, int), axis),
    "meshgrid": np.meshgrid,
    "meshgrid_ij": lambda *vectors: np.meshgrid(*vectors, indexing="ij"),
    "broadcast_tensors": np.broadcast_arrays,
    "diff": lambda x, axis: np.diff(x, axis=axis),
    "cumprod": lambda x, axis: np.cumulative_prod(x, axis=axis, dtype=x.dtype),
    "tensordot": lambda a, b, *axes: np.tensordot(a, b, halves(axes)),
    "vecdot": lambda a, b, axis: np.vecdot(a, b, axis=axis),
    "count_nonzero": lambda x, axis=None: np.count_nonzero(x, axis),
    "nansum": lambda x, axis=None: np.nansum(x, axis),
    "nanmean": lambda x, *axes: np.nanmean(x, axes or None),
    "nanmax": lambda x, axis=None: np.nanmax(x, axis),
    "nanmin": lambda x, axis=None: np.nanmin(x, axis),
    "var_corrected": lambda x, correction, axis=None: np.var(x, axis, ddof=correction),
    "std_corrected": lambda x, correction, axis=None: np.std(x, axis, ddof=correction),
    "cov": lambda x: np.atleast_2d(np.cov(x)),
    "cov_corrected": lambda x, correction: np.atleast_2d(np.cov(x, ddof=correction)),
    "corrcoef": lambda x: np.atleast_2d(np.corrcoef(x)),
}


def case(
    op: str, arguments: Sequence[float], dtype: str, *shapes: Shape, fill: list[float] = PLAIN, error: str | None = None
) -> None:
    try:
        out = OPERATIONS[op](*(operand(k, shape, dtype, fill) for k, shape in enumerate(shapes)), *arguments)
        assert error is None, (op, arguments, shapes)
        results = [result(x) for x in (out if isinstance(out, tuple) else [out])]
    except (ValueError, IndexError):
        assert error, (op, arguments, shapes)
        results = error
    print(json.dumps([op, arguments, dtype, shapes, fill, results], separators=(",", ":")))


def lanes(*shapes: Shape) -> list[tuple[Shape, int]]:
    return [(shape, axis) for shape in shapes for axis in range(-1, len(shape) - 1)]


def arranging() -> None:
    for source in range(-1, 3):
        for to in range(-1, 3):
            case("moveaxis", [source, to], "i32", [2, 3, 1, 4])
    for shape in [3, 3], [2, 2, 5], [4, 2], [0, 3]:
        for offset in -4, -1, 0, 2, 7:
            case("diagonal_at", [offset], "i32", shape)
    for shape, axis in lanes([5], [1], [2, 3, 4], [3, 0], [300, 3], [40, 70]):
        for dtype, shift in ("i32", 1), ("u8", -2), ("i32", 13), ("u8", 0):
            case("roll", [axis, shift], dtype, shape)
        for dtype, count in ("i32", 0), ("u8", 2), ("i32", 3), ("i32", 11):
            case("repeat_interleave", [axis, count], dtype, shape)
        case("repeat_interleave_by", [axis, *(at * at % 7 % 4 for at in range(shape[axis]))], "i32", shape)
        case("repeat_interleave_by", [axis, 2], "i32", shape)
        for dtype in "u8", "f32":
            case("diff", [axis], dtype, shape)
        case("cumprod", [axis], "i32", shape, fill=[1, 2, -5])
        case("cumprod", [axis], "f32", shape, fill=[1, 1 / 64, -5])
    case("roll", [0, -(2**63)], "i32", [5])
    case("repeat_interleave_by", [0, 0, 700, 0, 0, 1, 300, 0], "i32", [7])
    for counts in [0, 400, 0, 2, 0], [16, 17, 1, 300, 9], [0, 50000, 1, 70001, 0]:
        case("repeat_interleave_by", [1, *counts], "i32", [3, 5])
    case("repeat_interleave_by", [-1, *(at * at % 11 for at in range(150))], "i32", [9, 150])
    for axis, count in (0, 2), (1, 3), (2, 5), (1, 40):
        case("repeat_interleave", [axis, count], "i32", [300, 5, 3])
    case("cumprod", [1], "f32", [9, 2])
    case("cumprod", [1], "complex64", [2, 5])
    for op in "meshgrid", "meshgrid_ij":
        for lengths in [], [3], [3, 2], [2, 3, 4], [1, 0], [2, 1, 3, 2]:
            case(op, [], "i32", *([length] for length in lengths))
    for shapes in ([3, 1], [4]), ([], [2, 2]), ([1, 0], [3, 1]), ([2, 1, 3], [4, 1]):
        case("broadcast_tensors", [], "i32", *shapes)
    case("broadcast_tensors", [], "i32", [2], [3], error="Shape")
    case("repeat_interleave_by", [0, 1, 2], "i32", [3], error="Shape")
    case("diagonal_at", [0], "i32", [3], error="Axis")
    for op, arguments in ("moveaxis", [0, 2]), ("roll", [2, 1]), ("repeat_interleave", [-3, 1]), ("diff", [2]):
        case(op, arguments, "i32" if op != "diff" else "u8", [2, 3], error="Axis")


def contractions() -> None:
    for a, b, axes in [
        ([2, 3], [3, 4], [1, 0]),
        ([2, 3], [4], []),
        ([], [], []),
        ([2, 3, 4], [4, 3, 2], [1, -1, 1, 0]),
        ([2, 3, 4], [2, 3, 4], [0, 1, 2, 0, 1, 2]),
        ([3, 1, 2, 5], [2, 2, 3], [0, 2, 2, 0]),
        ([2, 0], [0, 3], [1, 0]),
        ([0, 2], [2, 3], [1, 0]),
        ([20, 9, 30], [7, 9, 11], [1, 1]),
    ]:
        for dtype in "f32", "complex64":
            case("tensordot", axes, dtype, a, b)
    case("tensordot", [1, 1], "f32", [2, 3], [3, 4], error="Shape")
    case("tensordot", [2, 0], "f32", [2, 3], [3, 4], error="Axis")
    for a, b, axis in [
        ([5], [5], 0),
        ([2, 3], [3], -1),
        ([3, 2], [3], 0),
        ([2, 1, 3], [4, 3], -1),
        ([2, 3, 4], [3, 1], -2),
        ([2, 0], [0], -1),
        ([0, 2], [2], -1),
        ([70, 90], [70, 90], -1),
        ([70, 90], [70, 1], -2),
        ([2, 1, 45], [3, 45], -1),
        ([2, 4500], [4500], -1),
        ([4, 43], [4, 43], 0),
        ([2, 50, 3], [50, 3], -2),
        ([3, 2, 9], [2, 9], -2),
    ]:
        for dtype in "f32", "f16", "complex64":
            case("vecdot", [axis], dtype, a, b)
    for axis in -1, -2:
        case("vecdot", [axis], "f32", [301, 7, 99], [7, 99])
    case("vecdot", [-1], "f32", [2, 3], [1], error="Shape")
    case("vecdot", [-1], "f32", [2, 3], [4, 3], error="Shape")
    case("vecdot", [-2], "f32", [2, 3], [3], error="Axis")


def statistics() -> None:
    shapes = [7], [3, 2, 4], [150, 3], [70, 90], [70000, 2]
    for shape, axis in lanes(*shapes) + [(shape, None) for shape in shapes]:
        axes = [] if axis is None else [axis]
        case("count_nonzero", axes, "u8", shape)
        case("count_nonzero", axes, "f32", shape, fill=[0, -1, -4])
        for op in "nansum", "nanmean", "nanmax", "nanmin":
            case(op, axes, "f32", shape, fill=[-7 if op == "nanmax" else 7, 1, 1])
            if shape[0] < 1000:
                case(op, axes, "f16", shape, fill=[0, 1, -2])
        if shape[0] < 1000:
            case("nanmean", axes, "f32", shape, fill=[2e38, 1e37, 0])
            for op in "var_corrected", "std_corrected":
                for correction in 0.5, 1, 2:
                    case(op, [correction, *axes], "f64", shape, fill=[100, 1, -5])
    case("nanmean", [0, 2], "f32", [3, 2, 4], fill=[0, 1, 0])
    for op in "nansum", "nanmean":
        case(op, [1], "complex64", [3, 40], fill=[0, 1, 0])
    for axes in [], [0], [1]:
        for op in "nansum", "nanmean", "nanmax", "nanmin":
            case(op, axes, "f32", [9, 70], fill=[0, 1, 6])
            is_refused = op in ("nanmax", "nanmin") and axes != [1]
            case(op, axes, "f32", [0, 2], error="Empty" if is_refused else None)
        case("count_nonzero", axes, "u8", [0, 2])
        for shape in [0, 2], [1, 3]:
            for correction in 0, 1, 5:
                case("var_corrected", [correction, *axes], "f64", shape)
    for shape in [1, 5], [3, 7], [4, 2], [2, 1], [2, 0], [30, 200], [2, 5000], [150, 9]:
        for dtype, fill in ("f32", [10000, 1, -5]), ("f16", [0, 16, -5]), ("complex64", PLAIN):
            if shape[1] > 1 or dtype == "f32":
                case("cov", [], dtype, shape, fill=fill)
                case("corrcoef", [], dtype, shape, fill=fill)
        for correction in 0, 3:
            case("cov_corrected", [correction], "f32", shape)
    for fill in [0, 1e30, -5], [0, 1e-30, -5], [0.1, 0, -5], [0, 1, -4]:
        case("corrcoef", [], "f32", [4, 6], fill=fill)
    case("cov", [], "f32", [2, 2, 2], error="Shape")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    arranging()
    contractions()
    statistics()
