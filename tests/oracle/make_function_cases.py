#!/usr/bin/env python3
"""Write the cases of the element-wise functions of the Array API standard, for real and complex numbers.

Usage: make_function_cases.py [SEED] > function_cases.jsonl      (needs numpy and torch; README.md has the format)
"""

from collections.abc import Callable, Iterator
from functools import partial

import make_cases as base
import numpy as np
from make_cases import INF, INTS, NAN, Array, Case, case, refusal, values

FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
RARER: dict[str, Callable] = {
    "exp_m1": np.expm1, "ln_1p": np.log1p, "log2": np.log2, "log10": np.log10, "tan": np.tan,
    "asin": np.asin, "acos": np.acos, "atan": np.atan, "sinh": np.sinh, "cosh": np.cosh,
    "asinh": np.asinh, "acosh": np.acosh, "atanh": np.atanh,
}  # fmt: skip
SMOOTH = RARER | {"sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "sin": np.sin, "cos": np.cos, "tanh": np.tanh}
TESTS: dict[str, Callable] = {"is_nan": np.isnan, "is_infinite": np.isinf, "is_finite": np.isfinite}


def relative(made: Case, dtype: str) -> Case:
    """The tolerance shrinks with the result, down to the least normal number."""
    return made | {"floor": float(np.finfo(dtype).smallest_normal)}


def grid(parts: list[float], dtype: str) -> Array:
    """Every complex number with these parts."""
    return np.array([[complex(re, im) for im in parts] for re in parts], dtype)


def of_one_float() -> Iterator[Case]:
    for dtype in FLOATS:
        edges = np.append(base.extremes(dtype), np.array([-0.0, -1, 1e-3, 6e4], dtype))
        x = np.stack([edges, values((12,), dtype), values((12,), dtype) / 5])
        for op, oracle in RARER.items():
            yield relative(case(op, [x], oracle, close=True), dtype)
        for op, oracle in {"trunc": np.trunc, "sign": np.sign, "is_sign_negative": np.signbit, **TESTS}.items():
            yield case(op, [x], oracle)
    yield case("asinh", [base.large((211, 307))], np.asinh, close=True)


def of_two_floats() -> Iterator[Case]:
    exact = {"copysign": np.copysign, "next_after": np.nextafter, "div_floor": np.floor_divide, "mod_floor": np.mod}
    for dtype in FLOATS:
        x = np.append(base.extremes(dtype), np.array([-0.0, 0.1], dtype))
        for op, oracle in exact.items():
            yield case(op, [x[:, None], x], oracle)
        yield relative(case("hypot", [x[:, None], x], np.hypot, close=True), dtype)
        yield case("logaddexp", [x[:, None], x], np.logaddexp, close=True)
    yield case("mod_floor", [base.large((211, 307)), values((307,))], np.mod)
    for exponent in (1.7, -2.5, 0, 5, INF, NAN):
        x = np.append(base.extremes("float32"), np.abs(values((4,))))
        for bases in (x, x[-4:] + 1):
            yield relative(case("pow", [bases, np.array(exponent, "float32")], np.power, close=True), "float32")


def of_integers() -> Iterator[Case]:
    for dtype in INTS:
        x = base.extremes(dtype)
        yield case("sign", [x], np.sign)
        for op, oracle in {"div_floor": np.floor_divide, "mod_floor": np.mod}.items():
            yield case(op, [x[:, None], x[x != 0]], oracle)
    for op in ("div_floor", "mod_floor"):
        yield refusal(op, [np.array([1, 2], "int32"), np.array([1, 0], "int32")], "divide_by_zero")


def of_complex() -> Iterator[Case]:
    for dtype in COMPLEX:
        # Both sides of each branch cut, and angles too large for the vector path.
        cuts = [complex(re, im) for re in (2, -2, 0.5) for im in (0.0, -0.0)]
        cuts += [complex(z.imag, z.real) for z in cuts[:4]] + [1e9 + 0.5j, 0.5 + 1e9j]
        z = np.append(np.array(cuts, dtype), values((3,), dtype)).reshape(3, 5)
        for op, oracle in (SMOOTH | {"sign": np.sign}).items():
            yield case(op, [z], oracle, close=True)
        yield case("round", [z], np.round)
        yield case("angle", [z], np.angle) | {"tol": base.TOLERANCE[dtype]}
        exponents = np.array([0, 2, -3, 0.5, 1.5 - 2j], dtype)
        yield case("pow", [np.append(z[:2, 0], z[2, 2:])[:, None], exponents], np.power, close=True)
        yield case("pow", [np.zeros((), dtype), exponents], np.power, close=True)


def norms() -> Iterator[Case]:
    for x in (values((2, 3), "complex128"), values((0, 2), "complex64"), base.large((211, 307), "complex64")):
        for axis, keep in [(None, False), (0, True), (-1, False)]:
            oracle = partial(wide_norm, axis=axis, keep=keep)
            made = case("norm", [x], oracle, axis=axis, keepdim=keep)
            yield made | {"tol": base.TOLERANCE[made["out"][0]["dtype"]]}
    yield refusal("norm", [values((2,), "complex64")], "axis", axis=1, keepdim=False)


def wide_norm(z: Array, axis: int | None, keep: bool) -> Array:
    return np.linalg.vector_norm(z.astype("complex128"), axis=axis, keepdims=keep).astype(z.real.dtype)


def of_special_complex() -> Iterator[Case]:
    z = grid([0.0, -2, INF, -INF, NAN], "complex64")
    for op, oracle in TESTS.items():
        yield case(op, [z], oracle)
    # NumPy's `expm1` and `log1p` are the textbook formulas, and lack the special values of the standard.
    for op, oracle in SMOOTH.items():
        if op not in ("exp_m1", "ln_1p"):
            yield case(op, [z], oracle, close=True)


if __name__ == "__main__":
    base.write([of_one_float, of_two_floats, of_integers, of_complex, norms, of_special_complex], "function-")
