"""Each operation's family, how its workloads are drawn, and how NumPy and PyTorch do it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
import workloads as w
from operands import Draw

Array = np.ndarray


@dataclass
class Operation:
    """`error` says what may separate a result from the exact one: nothing, roundings, or those of a long sum."""

    draw: Callable[[Draw], w.Workload]
    numpy: Callable[..., Any] | None
    torch: Callable[..., Any]
    error: Literal["none", "rounding", "summing"] = "none"


def dense(ufunc: np.ufunc) -> Callable[..., Any]:
    return partial(ufunc, order="C")


def softmax(x: Array, axis: int) -> Array:
    out = x - x.max(axis, keepdims=True)
    np.exp(out, out=out)
    out /= out.sum(axis, keepdims=True)
    return out


def layer_norm(x: Array, weight: Array, bias: Array) -> Array:
    out = x - x.mean(-1, keepdims=True)
    out /= np.sqrt(np.square(out).mean(-1, keepdims=True) + 1e-5)
    out *= weight
    out += bias
    return out


def topk(x: Array, axis: int, count: int) -> Array:
    first = x.shape[axis] - count
    positions = np.split(np.argpartition(x, first, axis), [first], axis)[1]
    values = np.take_along_axis(x, positions, axis)
    order = np.flip(np.argsort(values, axis), axis)
    return (np.take_along_axis(values, order, axis), np.take_along_axis(positions, order, axis))[0]


def numpy_pad(x: Array, axis: int, before: int, after: int) -> Array:
    return np.pad(x, [(before, after) if other == axis else (0, 0) for other in range(x.ndim)])


def torch_pad(x: torch.Tensor, axis: int, before: int, after: int) -> torch.Tensor:
    return F.pad(x, [0, 0] * (x.ndim - 1 - axis) + [before, after])


def cast(numpy_type: type, torch_type: torch.dtype) -> Operation:
    return Operation(
        w.one,
        lambda x: x.astype(numpy_type, order="C"),
        lambda x: x.to(torch_type, memory_format=torch.contiguous_format),
    )


def spectrum(draw: Callable[[Draw], w.Workload], in_numpy: Callable[..., Any], in_torch: Callable[..., Any]) -> Operation:
    """Views each dense complex result as pairs of reals, which copies nothing."""

    def pairs(z: Array) -> Array:
        return np.asarray(z, order="C")[..., None].view(z.real.dtype)

    return Operation(
        draw,
        lambda *arguments: pairs(in_numpy(*arguments)),
        lambda *arguments: torch.view_as_real(in_torch(*arguments).contiguous()),
        "summing",
    )


FAMILIES = {
    "elementwise": {
        "add": Operation(w.pair, dense(np.add), torch.add, "rounding"),
        "mul": Operation(w.pair, dense(np.multiply), torch.mul, "rounding"),
        "div": Operation(w.pair, dense(np.divide), torch.div, "rounding"),
        "maximum": Operation(w.pair, dense(np.maximum), torch.maximum),
        "greater": Operation(w.pair, dense(np.greater), torch.gt),
        "select": Operation(
            partial(w.masked, count=2), lambda a, b, mask: np.where(mask, a, b), lambda a, b, mask: a.where(mask, b)
        ),
        "to_f32": cast(np.float32, torch.float32),
        "to_f16": cast(np.float16, torch.float16),
    },
    "maths": {
        "exp": Operation(w.one, dense(np.exp), torch.exp, "rounding"),
        "ln": Operation(w.positive, dense(np.log), torch.log, "rounding"),
        "sin": Operation(w.one, dense(np.sin), torch.sin, "rounding"),
        "tanh": Operation(w.one, dense(np.tanh), torch.tanh, "rounding"),
        "exp_m1": Operation(w.one, dense(np.expm1), torch.expm1, "rounding"),
        "ln_1p": Operation(w.positive, dense(np.log1p), torch.log1p, "rounding"),
        "log2": Operation(w.positive, dense(np.log2), torch.log2, "rounding"),
        "log10": Operation(w.positive, dense(np.log10), torch.log10, "rounding"),
        "tan": Operation(w.one, dense(np.tan), torch.tan, "rounding"),
        "asin": Operation(w.within_one, dense(np.asin), torch.asin, "rounding"),
        "acos": Operation(w.within_one, dense(np.acos), torch.acos, "rounding"),
        "atan": Operation(w.one, dense(np.atan), torch.atan, "rounding"),
        "sinh": Operation(w.one, dense(np.sinh), torch.sinh, "rounding"),
        "cosh": Operation(w.one, dense(np.cosh), torch.cosh, "rounding"),
        "asinh": Operation(w.one, dense(np.asinh), torch.asinh, "rounding"),
        "acosh": Operation(w.above_one, dense(np.acosh), torch.acosh, "rounding"),
        "atanh": Operation(w.within_one, dense(np.atanh), torch.atanh, "rounding"),
        "atan2": Operation(w.pair, dense(np.atan2), torch.atan2, "rounding"),
        "hypot": Operation(w.pair, dense(np.hypot), torch.hypot, "rounding"),
        "logaddexp": Operation(w.pair, dense(np.logaddexp), torch.logaddexp, "rounding"),
        "sign": Operation(w.one, dense(np.sign), torch.sign),
        "trunc": Operation(w.one, dense(np.trunc), torch.trunc),
        "is_infinite": Operation(w.one, dense(np.isinf), torch.isinf),
        "is_sign_negative": Operation(w.one, dense(np.signbit), torch.signbit),
        "copysign": Operation(w.pair, dense(np.copysign), torch.copysign),
        "next_after": Operation(w.pair, dense(np.nextafter), torch.nextafter),
        "div_floor": Operation(w.pair, dense(np.floor_divide), torch.floor_divide),
        "mod_floor": Operation(w.pair, dense(np.remainder), torch.remainder),
        "gelu": Operation(w.one, None, F.gelu, "rounding"),
        "pow": Operation(w.power, lambda x, exponent: x**exponent, torch.pow, "rounding"),
    },
    "reductions": {
        "sum": Operation(
            w.over_axes, lambda x, *axes: x.sum(axes, x.dtype), lambda x, *axes: x.sum(axes, dtype=x.dtype), "summing"
        ),
        "mean": Operation(w.over_axes, lambda x, *axes: x.mean(axes), lambda x, *axes: x.mean(axes), "summing"),
        "max": Operation(w.over_axes, lambda x, *axes: x.max(axes), lambda x, *axes: x.amax(axes)),
        "var": Operation(w.along, np.var, lambda x, axis: x.var(axis, correction=0), "summing"),
        "nansum": Operation(w.with_gaps, np.nansum, torch.nansum, "summing"),
        "count_nonzero": Operation(w.along, np.count_nonzero, torch.count_nonzero),
        "vecdot": Operation(
            w.pair_along,
            lambda a, b, axis: np.vecdot(a, b, axis=axis),  # type: ignore[call-overload]  # The stubs lack `axis`.
            lambda a, b, axis: torch.linalg.vecdot(a, b, dim=axis),
            "summing",
        ),
        "argmax": Operation(w.along, np.argmax, torch.argmax),
    },
    "lanes": {
        "cumsum": Operation(w.along, np.cumsum, torch.cumsum, "summing"),
        "cumprod": Operation(w.near_one, np.cumprod, torch.cumprod, "summing"),
        "diff": Operation(w.along, lambda x, axis: np.diff(x, 1, axis), lambda x, axis: x.diff(1, axis), "rounding"),
        "softmax": Operation(w.along, softmax, torch.softmax, "summing"),
        "layer_norm": Operation(w.normalised, layer_norm, lambda x, a, b: F.layer_norm(x, a.shape, a, b), "summing"),
    },
    "sorts": {
        "sort": Operation(w.along, np.sort, lambda x, axis: x.sort(axis).values),
        "argsort": Operation(
            w.along, partial(np.argsort, stable=True), lambda x, axis: x.argsort(dim=axis, stable=True)
        ),
        "topk": Operation(w.top, topk, lambda x, axis, count: x.topk(count, axis).values),
        "searchsorted": Operation(w.searched, np.searchsorted, lambda a, x: torch.searchsorted(a, x.contiguous())),
        "isin": Operation(w.with_members, np.isin, torch.isin),
        "unique": Operation(w.one, np.unique, torch.unique),
        "unique_inverse": Operation(
            w.one, lambda x: np.unique_inverse(x)[1], lambda x: x.unique(return_inverse=True)[1]
        ),
        # PyTorch's `median` is the lower of the middle two.
        "median": Operation(w.along, np.median, lambda x, axis: x.quantile(0.5, axis), "rounding"),
        "quantile": Operation(
            w.fraction, lambda x, axis, q: np.quantile(x, q, axis), lambda x, axis, q: x.quantile(q, axis), "rounding"
        ),
        "histogram": Operation(
            w.binned,
            lambda x, bins: np.histogram(x, bins, (-2, 2))[0],
            lambda x, bins: torch.histogram(x, bins, range=(-2, 2)).hist,
        ),
        "bincount": Operation(w.labels, lambda x: np.bincount(x.ravel("K")), lambda x: x.flatten().bincount()),
    },
    "copies": {
        "copy": Operation(w.view, lambda x: x.copy("C"), lambda x: x.clone(memory_format=torch.contiguous_format)),
        "cat": Operation(
            w.joined, lambda a, b, axis: np.concat([a, b], axis), lambda a, b, axis: torch.cat([a, b], axis)
        ),
        "pad": Operation(w.padded, numpy_pad, torch_pad),
        "roll": Operation(
            w.rolled, lambda x, axis, shift: np.roll(x, shift, axis), lambda x, axis, shift: x.roll(shift, axis)
        ),
        "repeat": Operation(
            w.repeated,
            lambda x, axis, count: np.repeat(x, count, axis),
            lambda x, axis, count: x.repeat_interleave(count, axis),
        ),
        "repeat_by": Operation(w.counted, np.repeat, torch.repeat_interleave),
    },
    "indexing": {
        "index_select": Operation(
            partial(w.indexed, each_lane=False), np.take, lambda x, index, axis: x.index_select(axis, index)
        ),
        "gather": Operation(
            partial(w.indexed, each_lane=True), np.take_along_axis, lambda x, index, axis: x.gather(axis, index)
        ),
        "masked_select": Operation(partial(w.masked, count=1), lambda x, mask: x[mask], torch.masked_select),
    },
    "products": {
        "matmul": Operation(w.product, np.matmul, torch.matmul, "summing"),
        "tensordot": Operation(
            w.contracted,
            lambda a, b, own, other: np.tensordot(a, b, ([own], [other])),
            lambda a, b, own, other: torch.tensordot(a, b, ([own], [other])),
            "summing",
        ),
        "cov": Operation(w.observations, lambda x: np.cov(x, dtype=x.dtype), torch.cov, "summing"),
        "solve": Operation(w.system, np.linalg.solve, torch.linalg.solve, "summing"),
    },
    "transforms": {
        "fft": spectrum(w.along, lambda x, axis: np.fft.fft(x, None, axis), lambda x, axis: torch.fft.fft(x, dim=axis)),
        "rfft": spectrum(
            w.along, lambda x, axis: np.fft.rfft(x, None, axis), lambda x, axis: torch.fft.rfft(x, dim=axis)
        ),
        "irfft": Operation(
            w.bins,
            lambda x, axis, points: np.fft.irfft(x, points, axis),
            lambda x, axis, points: torch.fft.irfft(x, points, axis),
            "summing",
        ),
        "rfftn": spectrum(
            w.two_axes, lambda x, *axes: np.fft.rfftn(x, None, axes), lambda x, *axes: torch.fft.rfftn(x, dim=axes)
        ),
    },
    "decompositions": {
        "inverse": Operation(w.matrices, np.linalg.inv, torch.linalg.inv, "summing"),
        "cholesky": Operation(w.matrices, np.linalg.cholesky, torch.linalg.cholesky, "summing"),
        "eigvalsh": Operation(w.matrices, np.linalg.eigvalsh, torch.linalg.eigvalsh, "summing"),
        "svdvals": Operation(w.tall_matrices, np.linalg.svdvals, torch.linalg.svdvals, "summing"),
        # The signs of R's rows are free.
        "qr": Operation(
            w.tall_matrices, lambda x: np.abs(np.linalg.qr(x).R), lambda x: torch.linalg.qr(x).R.abs(), "summing"
        ),
        # NumPy's takes no batch.
        "lstsq": Operation(
            w.overdetermined,
            lambda a, b: np.linalg.lstsq(a, b)[0] if a.ndim == 2 else np.linalg.pinv(a) @ b,
            lambda a, b: torch.linalg.lstsq(a, b).solution,
            "summing",
        ),
    },
    "windows": {
        "conv2d": Operation(
            w.convolution,
            None,
            lambda x, weight, stride, padding, groups: F.conv2d(x, weight, None, stride, padding, 1, groups),
            "summing",
        ),
        "max_pool2d": Operation(w.pooling, None, F.max_pool2d),
    },
}
