#!/usr/bin/env python3
"""Writes order_cases.jsonl beside this file, from NumPy: searches, distinct values, quantiles and histograms.

Usage: make_order_cases.py [SEED]

A case is [operation, arguments, operands, results], and the last is null where NumPy refuses. An operand or a result
is [type, shape, elements].
"""

import json
import math
import random
import sys
import warnings
from pathlib import Path

import numpy as np

warnings.simplefilter("ignore", RuntimeWarning)  # Infinities, and the median of nothing.
rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
TYPES = {"f32": np.float32, "f64": np.float64, "f16": np.float16, "i64": np.int64, "u8": np.uint8, "bool": np.bool_}
FLOATS, REALS = ["f32", "f64"], ["f32", "f64", "i64", "u8"]
SHAPES = [[], [0], [1], [2], [7], [24], [3, 4], [5, 1], [2, 0], [2, 3, 4], [4, 1, 3]]
SPECIAL = [math.nan, math.nan, math.inf, -math.inf, -0.0, 0.0]


def draw(dtype, shape=None, special=0.3, spread=12):
    shape = rng.choice(SHAPES) if shape is None else shape
    values = [rng.randint(0 if dtype in ("u8", "bool") else -spread, spread) for _ in range(math.prod(shape))]
    if dtype == "bool":
        values = [x % 2 for x in values]
    if dtype.startswith("f"):
        share = 0.2 if rng.random() < special else 0
        values = [rng.choice(SPECIAL) if rng.random() < share else x / 10 for x in values]
    return np.array(values, TYPES[dtype]).reshape(shape)


def listed(array):
    array = np.asarray(array)
    name = next(name for name, dtype in TYPES.items() if array.dtype == dtype)
    if name.startswith("f"):
        return [name, array.shape, [float(str(x)) if np.isfinite(x) else str(x) for x in array.ravel()]]
    return [name, array.shape, [int(x) for x in array.ravel()]]


def case(op, arguments, operands, answer):
    try:
        results = answer(*operands)
        results = [listed(each) for each in (results if isinstance(results, tuple) else [results])]
    except (ValueError, IndexError):
        results = None
    return [op, arguments, [listed(each) for each in operands], results]


def searches(dtype):
    haystack = np.sort(draw(dtype, [rng.choice([0, 1, 2, 5, 8, 21])]))
    yield case("searchsorted", {}, [haystack, draw(dtype)], np.searchsorted)
    yield case("searchsorted_right", {}, [haystack, draw(dtype)], lambda a, v: np.searchsorted(a, v, "right"))
    members = draw(dtype, rng.choice([None, None, [7, 10]]), spread=40)
    yield case("isin", {}, [draw(dtype), members], np.isin)


def distinct(dtype):
    x = draw(dtype, special=0.6, spread=4)
    yield case("unique", {}, [x], np.unique)
    yield case("unique_all", {}, [x], np.unique_all)


def quantiles(dtype):
    x = draw(dtype, rng.choice(SHAPES[1:]))
    axis = rng.choice([None, *range(-1, x.ndim)])
    if x.size == 0 and axis is not None and x.shape[axis] > 0:
        axis = None  # NumPy fails on its own reshape.
    yield case("median", {"axis": axis}, [x], lambda x: np.median(x, axis))
    for count in (1, rng.choice([2, 3])):
        q = [rng.choice([0.0, 1.0, 0.5, 0.25, 0.1, 0.9, 0.37] * 5 + [-0.1, 50.0]) for _ in range(count)]

        def each(x, q=q):
            # A list of quantiles would widen the result to `f64`.
            return np.stack([np.quantile(x, one, axis) for one in q])

        yield case("quantiles", {"axis": axis, "q": q}, [x], each)


def even_histograms(dtype):
    # Many tenths lie on an edge, but for its rounding.
    x, bins = draw(dtype, rng.choice([None, [30]]), special=0.2), rng.choice([1, 2, 3, 5, 6, 10, 12, 24, 0])
    span = rng.choice([None] * 5 + [(-1.2, 1.2), (0.0, 1.0), (-0.3, 0.9), (0.1, 0.7), (0.5, 0.5), (1.0, 0.0)])
    yield case("histogram", {"bins": bins, "range": span}, [x], lambda x: np.histogram(x, bins, span))


def histograms(dtype):
    x, edges = draw(dtype), draw(dtype, [rng.choice([1, 2, 3, 6, 11])], special=0)
    edges = rng.choice([edges, *[np.sort(edges)] * 4, np.arange(0, 12, 3).astype(x.dtype)])
    yield case("histogram_by", {}, [x, edges], lambda x, edges: np.histogram(x, edges)[0])
    weights = np.round(draw("f64", x.shape, special=0) * 8) / 8
    yield case("histogram_weighted", {}, [x, edges, weights], lambda x, edges, w: np.histogram(x, edges, weights=w)[0])


def counts(dtype):
    x, least = draw(dtype), rng.choice([0, 0, 3, 16])
    x = x if rng.random() < 0.2 else np.asarray(abs(x))
    yield case("bincount", {"bins": least}, [x], lambda x: np.bincount(x.ravel(), minlength=least))

    def weighted(x, weights):
        return np.bincount(x.ravel(), weights.ravel(), least).astype(np.float64)

    yield case("bincount_weighted", {"bins": least}, [x, draw("f64", x.shape, special=0)], weighted)


FAMILIES = [
    (searches, list(TYPES), 7),
    (distinct, list(TYPES), 6),
    (quantiles, FLOATS, 25),
    (even_histograms, FLOATS, 35),
    (histograms, REALS, 8),
    (counts, ["i64", "u8"], 8),
]
cases = [each for family, dtypes, rounds in FAMILIES for dtype in dtypes * rounds for each in family(dtype)]
lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in cases)
(Path(__file__).parent / "order_cases.jsonl").write_text(lines)
