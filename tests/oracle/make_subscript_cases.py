#!/usr/bin/env python3
"""Write NumPy's results for subscripts and masks, which subscripts.rs runs.

Usage: make_subscript_cases.py values [SEED] > subscript_cases.jsonl        (needs numpy)
       make_subscript_cases.py literals [SEED] > subscript_literals.rs

The tensor of each case holds 0, 1, 2, .. in row-major order. `values` have entries that are known at run time: a
position, or a range as `[start, end, step]`. `literals` are Rust, with the result's type on fixed and on `Dyn` axes.
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

Entry = int | tuple[int, int, int]
Case = dict[str, Any]
NAMES = "ABCD"

rng = random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 0)


def counting(shape: list[int]) -> np.ndarray:
    return np.arange(np.prod(shape, dtype=int)).reshape(shape)


def encode(array: np.ndarray) -> Case:
    return {"shape": list(array.shape), "data": array.ravel().astype(int).tolist()}


def random_shape(least: int = 0) -> list[int]:
    rank = rng.randint(1, 3)
    return [rng.randint(least, {1: 24, 2: 7, 3: 4}[rank]) for _ in range(rank)]


def either_end(at: int, length: int) -> int:
    return at - length if at < length and rng.random() < 0.4 else at


def good_range(length: int, count: int | None = None) -> tuple[int, int, int]:
    """A range within an axis, with `count` positions if that is given."""
    while True:
        start, end = sorted(rng.randint(0, length) for _ in range(2))
        step = rng.choice([1, 1, 1, -1, 2, 2, -2, 3, -3, 4, 5, -6])
        taken = len(range(start, end, abs(step)))
        if taken == count or (count is None and (taken > 1 or rng.random() < 0.1)):
            return either_end(start, length), either_end(end, length), step


def any_entry(length: int) -> Entry:
    def number() -> int:
        return rng.randint(-length - 2, length + 2)

    if rng.random() < 0.12:
        return rng.choice([number(), (number(), number(), rng.randint(-2, 2))])
    return rng.randrange(-length, length) if length and rng.random() < 0.3 else good_range(length)


def refusal(shape: list[int], entries: list[Entry]) -> str | None:
    """The cause for which the first bad entry is refused. NumPy would clamp a range."""
    for length, entry in zip(shape, entries):
        if isinstance(entry, int):
            if not -length <= entry < length:
                return "Index"
        elif entry[2] == 0:
            return "Argument"
        else:
            start, end = (at + length if at < 0 else at for at in entry[:2])
            if not 0 <= start <= end <= length:
                return "Index"
    return None


def part(array: np.ndarray, entries: list[Any]) -> np.ndarray:
    """A view. The step is applied to the range, so a negative one starts from its end."""
    bounds = [slice(*entry[:2]) if isinstance(entry, tuple) else entry for entry in entries]
    kept = [entry for entry in entries if not isinstance(entry, int)]
    steps = [slice(None, None, e[2]) if isinstance(e, tuple) else slice(None) if e is None else e for e in kept]
    rest = [] if ... in entries else [...]
    return array[(*bounds, *rest)][(*steps, *rest)]


def subscripts() -> Iterator[Case]:
    for _ in range(400):
        shape = random_shape()
        entries = [any_entry(length) for length in shape]
        error = refusal(shape, entries)
        outcome = {"error": error} if error else {"out": encode(part(counting(shape), entries))}
        yield {"op": "at", "shape": shape, "first": entries, **outcome}


def pairs() -> Iterator[Case]:
    for _ in range(400):
        shape = random_shape(2)
        array = counting(shape)
        write, read = ([good_range(length) for length in shape] for _ in range(2))
        case = {"op": "at_disjoint", "shape": shape, "first": write, "second": read}
        if np.shares_memory(part(array, write), part(array, read)):
            yield case | {"error": "Argument"}
        else:
            part(array, write)[...] = -1 - part(array, read).sum()
            yield case | {"out": encode(array)}
    for _ in range(150):
        shape = random_shape(2)
        array = counting(shape)
        source = [good_range(length) for length in shape]
        target = [good_range(*lengths) for lengths in zip(shape, part(array, source).shape)]
        # Without the copy, NumPy mistakes the direction of some overlaps of vectors with unequal steps.
        part(array, target)[...] = part(array, source).copy()
        yield {"op": "copy_within", "shape": shape, "first": source, "second": target, "out": encode(array)}


def masks() -> Iterator[Case]:
    for _ in range(200):
        shape = random_shape()
        array = counting(shape)
        op = rng.choice(["assign_where", "assign_where", "assign_selected", "filter_rows"])
        axes = 1 if op == "filter_rows" else rng.randint(1, len(shape))
        mask = np.array([rng.random() < 0.5 for _ in counting(shape[:axes]).flat], bool).reshape(shape[:axes])
        case = {"op": op, "shape": shape, "mask": encode(mask)}
        if op == "filter_rows":
            yield case | {"out": encode(array[mask])}
            continue
        forms = [list(array[mask].shape)] if op == "assign_selected" else [[], shape[axes:], shape]
        value = -1 - counting(rng.choice(forms))
        array[mask] = value[mask] if op == "assign_where" and value.ndim == len(shape) else value
        yield case | {"value": encode(np.asarray(value)), "out": encode(array)}
    for side in range(5):
        array = counting([side, side])
        np.fill_diagonal(array, -1 - np.arange(side))
        yield {"op": "diagonal_mut", "shape": [side, side], "out": encode(array)}


def literal_entry(length: int, name: str) -> tuple[Any, str, str | None]:
    """An entry as `part` takes it, its text, and its dimension on the axis `dyn name`: "" if that is fixed."""
    if rng.random() < 0.2:
        at = rng.randrange(-length, length)
        return at, str(at), None
    first, last, step = good_range(length)
    start, end = (None if rng.random() < 0.35 else at for at in (first, last))
    end_text = ".." if end is None else f"..={end - 1}" if end != 0 and rng.random() < 0.25 else f"..{end}"
    text = ("" if start is None else str(start)) + end_text + ("" if step == 1 else f";{step}")
    from_back = (start is not None and start < 0, end is None or end < 0)
    if from_back[0] == from_back[1]:
        dim = ""
    elif from_back[1] and abs(step) == 1:
        cut = (start or 0) - (end or 0)
        dim = f"dyn {'Less<' * cut}{name}{'>' * cut}"
    else:
        dim = "dyn Sliced"
    return (start, end, step), text, dim


def literal_case() -> str:
    rank = rng.choice([1, 1, 2, 2, 2, 3, 4])
    shape = [rng.randint(1, {1: 14, 2: 9, 3: 5, 4: 3}[rank]) for _ in range(rank)]
    # The axes in `skipped` are left to an ellipsis.
    skipped = range(*sorted(rng.randint(0, rank) for _ in range(2))) if rng.random() < 0.25 else range(rank, rank)
    entries: list[Any] = []
    texts: list[str] = []
    dims: list[str] = []
    for axis in range(rank + 1):
        if axis not in skipped[1:] and entries.count(None) < 2 and rng.random() < 0.12:
            entries, texts, dims = [*entries, None], [*texts, "None"], [*dims, "Unit"]
        if axis == skipped.start < rank:
            entries, texts = [*entries, ...], [*texts, "..."]
        if axis in skipped:
            dims.append(f"dyn {NAMES[axis]}")
        elif axis < rank:
            entry, text, dim = literal_entry(shape[axis], NAMES[axis])
            entries, texts, dims = [*entries, entry], [*texts, text], dims if dim is None else [*dims, dim]
    out = part(counting(shape), entries)
    fixed = [dim if dim == "Unit" else str(length) for dim, length in zip(dims, out.shape, strict=True)]
    lists = [texts, [f"dyn {name}" for name in NAMES[:rank]], fixed, [dim or known for dim, known in zip(dims, fixed)]]
    subscript, named, fixed_out, named_out = (f"[{', '.join(each)}]" for each in lists)
    results = f"{list(out.shape)} {out.ravel().tolist()}"
    return f"    case!({subscript}: {shape} => {fixed_out}, {named} => {named_out}, {results}),"


if __name__ == "__main__":
    if sys.argv[1] == "literals":
        print("// Written by make_subscript_cases.py.", "[", *(literal_case() for _ in range(90)), "]", sep="\n")
    else:
        for case in (*subscripts(), *pairs(), *masks()):
            print(json.dumps(case, separators=(",", ":")))
