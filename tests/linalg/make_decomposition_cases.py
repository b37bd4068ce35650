"""Writes decomposition_cases.jsonl: NumPy's results where they are unique. Run it with no arguments; it needs NumPy.

Each line has an operation, its argument if it has one, and arrays as their lengths, real parts and imaginary parts.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy import linalg

rng = np.random.default_rng(15)
ORDERS = {
    "Frobenius": "fro",
    "Nuclear": "nuc",
    "One": 1,
    "Two": 2,
    "Infinity": np.inf,
    "MinusOne": -1,
    "MinusTwo": -2,
    "MinusInfinity": -np.inf,
}


def draw(is_complex: bool, *dims: int) -> np.ndarray:
    real, imaginary = rng.integers(-16, 17, size=(2, *dims)) / 8
    return np.asarray(real + 1j * imaginary if is_complex else real)


def results(is_complex: bool, batch: tuple[int, ...], n: int) -> Iterator[tuple[str, Any, list[np.ndarray], Any]]:
    a = draw(is_complex, *batch, n, n) + 4 * np.eye(n)
    definite = a @ a.conj().mT
    yield "det_batch", None, [a], linalg.det(a)
    yield "sign", None, [-a], linalg.slogdet(-a).sign
    yield "logabsdet", None, [a], linalg.slogdet(a).logabsdet
    yield "inverse", None, [a], linalg.inv(a)
    yield "cholesky", None, [definite], linalg.cholesky(definite)
    yield "eigvalsh", None, [a], linalg.eigvalsh(a)
    yield "eigvals", None, [a], linalg.eigvals(a)
    for exponent in (0, 1, 5, -2):
        yield "matrix_power", exponent, [a], linalg.matrix_power(a, exponent)
    for b in (draw(is_complex, n), draw(is_complex, 2, 1, n, 2)):
        yield "solve", None, [a, b], linalg.solve(a, b)
        yield "solve_lower", None, [a, b], linalg.solve(np.tril(a), b)
        yield "solve_upper", None, [a, b], linalg.solve(np.triu(a), b)
    deficient = draw(is_complex, *batch, n + 1, 1) @ draw(is_complex, *batch, 1, n)
    for m in (draw(is_complex, *batch, n + 2, n), draw(is_complex, *batch, 2, n + 1), deficient):
        b = draw(is_complex, m.shape[-2], 2)
        yield "svdvals", None, [m], linalg.svdvals(m)
        yield "matrix_rank", None, [m], linalg.matrix_rank(m)
        yield "pinv", None, [m], linalg.pinv(m, rtol=None)
        yield "lstsq", None, [m, b], linalg.pinv(m, rtol=None) @ b if batch else linalg.lstsq(m, b)[0]
    m = draw(is_complex, *batch, n, 3)
    yield "r", None, [m], linalg.qr(m).R
    yield "cross", None, [m, other := draw(is_complex, n, 3)], linalg.cross(m, other)
    for name, order in ORDERS.items():
        yield "matrix_norm", name, [m], linalg.matrix_norm(m, ord=order)  # type: ignore[arg-type]
    for axis, power in ((0, 0), (-1, 1), (0, 2), (-1, 2), (-2, 3.5), (-1, -1), (0, np.inf), (-1, -np.inf)):
        with np.errstate(divide="ignore"):
            yield "vector_norm", [axis, str(power)], [m], linalg.vector_norm(m, axis=axis, ord=power)


def encoded(array: Any) -> list[list[float]]:
    array = np.asarray(array)
    imaginary = array.imag.ravel().tolist() if np.iscomplexobj(array) else []
    return [list(array.shape), array.real.ravel().tolist(), imaginary]


def lines() -> Iterator[str]:
    for is_complex, batch, n in ((False, (), 5), (False, (3,), 2), (False, (2,), 4), (True, (), 4), (True, (2,), 3)):
        for op, argument, operands, result in results(is_complex, batch, n):
            case = {"op": op, "argument": argument, "complex": is_complex, "operands": list(map(encoded, operands))}
            yield json.dumps(case | {"result": encoded(result)}, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("decomposition_cases.jsonl").write_text("".join(lines()))
