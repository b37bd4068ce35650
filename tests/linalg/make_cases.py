"""Writes cases.jsonl: matrices, and NumPy's results for them. Run it with no arguments; it needs NumPy.

A case's matrix is `rows[:, None] * core * columns`, where the scales are powers of two. NumPy works on the core alone,
in float64, because its own elimination is not proof against bad scales. `cond` is the core's condition number.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
rng = np.random.default_rng(5)


def with_condition(n: int, cond: float, symmetric: bool) -> Matrix:
    left, right = (np.linalg.qr(rng.normal(size=(n, n)))[0] for _ in range(2))
    matrix: Matrix = (left * np.geomspace(1, 1 / cond, n)) @ (left if symmetric else right).T
    return (matrix + matrix.T) / 2 if symmetric else matrix


def cores(single: bool) -> Iterator[tuple[str, Matrix]]:
    for n in (1, 2, 3, 4, 6, 8, 9) + (() if single else (19,)):
        yield f"random {n}", rng.integers(-99, 100, size=(n, n)) / 8
    for n in (3, 6):
        for cond in (1e2, 1e5) if single else (1e2, 1e8, 1e13):
            yield f"general {n}, condition {cond:.0e}", with_condition(n, cond, False)
            yield f"definite {n}, condition {cond:.0e}", with_condition(n, cond, True)
    for n in (3, 4) if single else (4, 8, 9):
        yield f"Hilbert {n}", 1 / (np.arange(n)[:, None] + np.arange(n) + 1.0)
    yield "Vandermonde 6", np.vander(np.linspace(0, 1, 6))
    yield "zero diagonal", np.array([[0.0, 1, 2], [3, 0, 4], [5, 6, 0]])
    yield "tiny first pivot", np.array([[1e-20, 1], [1, 1]])


def case(name: str, dtype: str, core: Matrix, rows: Matrix, columns: Matrix) -> dict[str, object]:
    core = core.astype(dtype).astype(np.float64)
    n = len(core)
    rhs = rng.integers(-9, 10, size=(n, 2)).astype(np.float64)
    definite = np.array_equal(core, core.T) and np.array_equal(rows, columns) and np.linalg.eigvalsh(core)[0] > 0
    results = {
        "core": core,
        "rows": rows,
        "columns": columns,
        "rhs": rhs,
        "solution": np.linalg.solve(core, rhs),
        "inverse": np.linalg.inv(core),
        "cholesky": np.linalg.cholesky(core) if definite else np.zeros(0),
    }
    head = {"name": name, "dtype": dtype, "n": n, "cond": round(np.linalg.cond(core)), "det": np.linalg.det(core)}
    return head | {key: value.ravel().tolist() for key, value in results.items()}


def cases() -> Iterator[dict[str, object]]:
    for dtype, reach in (("float32", 48), ("float64", 400)):
        for name, core in cores(dtype == "float32"):
            yield case(name, dtype, core, np.ones(len(core)), np.ones(len(core)))
        ones, wide = np.ones(4), 2.0 ** (reach * np.array([1, -1, 0.5, -0.5]))
        yield case("scaled rows", dtype, with_condition(4, 10, False), wide**2, ones)
        yield case("scaled columns", dtype, with_condition(4, 10, False), ones, wide)
        yield case("scaled both ways", dtype, with_condition(4, 10, True), wide, wide)


if __name__ == "__main__":
    lines = (json.dumps(entry, separators=(",", ":")) + "\n" for entry in cases())
    Path(__file__).with_name("cases.jsonl").write_text("".join(lines))
