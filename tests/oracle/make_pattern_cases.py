#!/usr/bin/env python3
"""Writes pattern_cases.jsonl and pattern_calls.rs beside this file, from numpy.einsum and einops.

Usage: make_pattern_cases.py [SEED]

A case is [operation, pattern, lengths, the operands' shapes, the result's shape, its elements]. The operation is
"einsum", "rearrange" or a reduction, and the last two are null where the oracle refuses. `operand` gives the
inputs. pattern_calls.rs spells the first cases with the macros, and has the types that they must give.
"""

import json
import math
import random
import sys
import warnings
from pathlib import Path

import einops
import numpy as np

warnings.simplefilter("ignore", RuntimeWarning)  # The mean of nothing, which `case` drops.
TYPED, UNTYPED = 72, 900
rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)


def operand(k, shape, op):
    i = np.arange(math.prod(shape))
    values = i if op == "rearrange" else (i * i + 3 * i + 5 * k + i // 7) % 5 - 2
    return values.astype(np.float64).reshape(shape)


def length(typed):
    return rng.choice([2, 2, 3, 3, 4, 5, 1] + ([] if typed or rng.random() > 0.2 else [0]))


def with_ellipsis(items, at):
    return [*items[:at], "...", *items[at:]]


def einsum_case(typed):
    letters = rng.sample("abcdijkABZ", rng.randint(1, 5))
    lens = {letter: length(typed) for letter in letters}
    spread = [length(typed) for _ in range(rng.randint(0, 2))] if rng.random() < 0.3 else None
    terms, shapes = [], []
    for _ in range(rng.choice([1, 1, 2, 2, 2, 2, 3, 3, 4, 5])):
        count = rng.randint(0, min(4, len(letters) + 1))
        repeats = count > len(letters) or rng.random() < 0.2
        term = rng.choices(letters, k=count) if repeats else rng.sample(letters, count)
        shape = [1 if not typed and rng.random() < 0.04 else lens[letter] for letter in term]
        if spread is not None and rng.random() < 0.8:
            at = rng.randint(0, len(term))
            own = [1 if rng.random() < 0.2 else each for each in spread[rng.choice([0, 0, 0, 1]) :]]
            term, shape = with_ellipsis(term, at), shape[:at] + own + shape[at:]
        terms.append(term)
        shapes.append(shape)
    pattern = rng.choice([",", ", "]).join("".join(term) for term in terms)
    if rng.random() < 0.75:
        seen = [letter for letter in letters if any(letter in term for term in terms)]
        output = rng.sample(seen, rng.randint(0, len(seen)))
        if spread is not None and rng.random() < 0.95:
            output = with_ellipsis(output, rng.randint(0, len(output)))
        pattern += rng.choice(["->", " -> "]) + "".join(output)
    return "einsum", pattern, {}, shapes


def grouped(names):
    """Cuts names into axes, with some of length 1 among them."""
    groups = []
    for name in names:
        if groups and rng.random() < 0.4:
            groups[-1].append(name)
        else:
            groups.append([name])
    while rng.random() < 0.15:
        groups.insert(rng.randint(0, len(groups)), [])
    return groups


def spelt(groups):
    def axis(group):
        if not group:
            return rng.choice(["1", "()"])
        return group[0] if len(group) == 1 and rng.random() < 0.95 else f"({' '.join(group)})"

    return " ".join("..." if group is None else axis(group) for group in groups)


def einops_case(typed):
    op = rng.choice(["rearrange"] * 5 + ["sum", "mean", "max", "min", "prod"])
    names = rng.sample(["b", "c", "h", "w", "p", "q", "row", "h2", "n_heads"], rng.randint(1, 6))
    lens = {name: length(typed) for name in names}
    kept = [name for name in names if op == "rearrange" or rng.random() < 0.6]
    for at, name in enumerate(names):
        if name not in kept and lens[name] > 1 and rng.random() < 0.4:
            names[at] = str(lens[name])
            lens[names[at]] = lens[name]
    groups, given = grouped(names), {}
    for group in groups:
        named = [name for name in group if not name.isdigit()]
        left = rng.choice(named) if named and rng.random() < 0.85 else None
        given |= {name: lens[name] for name in named if name != left}
    shape = [math.prod(lens[name] for name in group) for group in groups]
    if op == "rearrange" and rng.random() < 0.25:
        new = rng.choice(["r", "2", "3"])
        kept.append(new)
        given |= {"r": length(typed)} if new == "r" else {}
    if rng.random() < 0.7:
        rng.shuffle(kept)
    output = grouped(kept)
    if rng.random() < 0.3:
        at = rng.randint(0, len(groups))
        groups.insert(at, None)
        shape[at:at] = [length(typed) for _ in range(rng.randint(0, 2))]
        if output and rng.random() < 0.4:
            group = rng.choice(output)
            group.insert(rng.randint(0, len(group)), "...")
        elif op == "rearrange" or rng.random() < 0.7:
            output.insert(rng.randint(0, len(output)), None)
    return op, f"{spelt(groups)} -> {spelt(output)}".strip(), given, [shape]


def spoil(shapes):
    shape = rng.choice(shapes)
    if shape and rng.random() < 0.7:
        shape[rng.randrange(len(shape))] += 1
    else:
        shape.append(2)


def answer(op, pattern, given, shapes):
    operands = [operand(k, shape, op) for k, shape in enumerate(shapes)]
    try:
        if op == "einsum":
            return np.asarray(np.einsum(pattern, *operands))
        if op == "rearrange":
            return np.asarray(einops.repeat(operands[0], pattern, **given))
        return np.asarray(einops.reduce(operands[0], pattern, op, **given))
    except (ValueError, ZeroDivisionError, einops.EinopsError):
        return None


def case(typed):
    while True:
        op, pattern, given, shapes = rng.choice([einsum_case, einops_case])(typed)
        if not typed and rng.random() < 0.12:
            spoil(shapes)
        if any(math.prod(shape) > 400 for shape in shapes):
            continue
        result = answer(op, pattern, given, shapes)
        if result is None:
            if not typed:
                return [op, pattern, given, shapes, None, None]
            continue
        has_type = max(result.ndim, *map(len, shapes)) <= 6
        if result.size <= 96 and np.all(np.abs(result) < 2**24) and (has_type or not typed):
            values = [int(x) if x == int(x) else x for x in result.ravel().tolist()]
            return [op, pattern, given, shapes, result.shape, values]


def call(op, pattern, given, shapes, shape, _):
    operands = ", ".join(f"x{k}: {each}" for k, each in enumerate(shapes))
    arguments = [f"x{k}" for k in range(len(shapes))]
    arguments.insert(0 if op == "einsum" else 1, json.dumps(pattern))
    arguments += [] if op in ("einsum", "rearrange") else [op]
    arguments += [f"{name} = {value}" for name, value in given.items()]
    macro = op if op in ("einsum", "rearrange") else "reduce"
    return f"    ({operands}) -> {list(shape)} = {macro}!({', '.join(arguments)});\n"


cases = [case(typed=number < TYPED) for number in range(TYPED + UNTYPED)]
here = Path(__file__).parent
(here / "pattern_cases.jsonl").write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in cases))
calls = "".join(call(*each) for each in cases[:TYPED])
(here / "pattern_calls.rs").write_text(f"// Written by make_pattern_cases.py.\ncalls! {{\n{calls}}}\n")
