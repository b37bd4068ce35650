"""Time shapebound beside NumPy and PyTorch on workloads drawn from a seed, after checking that they agree."""

import argparse
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from operands import Draw
from operations import FAMILIES, Operation
from ours import Ours, running
from threadpoolctl import threadpool_limits
from workloads import Workload

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

Call = Callable[[], Any]
Row = dict[str, Any]

OPERATIONS = {name: operation for family in FAMILIES.values() for name, operation in family.items()}

ROUNDS = 3
TURN_SECONDS = 0.015
# Shorter work would time Python, and not the peer.
LEAST_SECONDS = 20e-6
WORST_ROWS = 15
# Workloads of each family.
SHARE = 24


def tensors(workload: Workload) -> list[torch.Tensor]:
    return [x.view() for x in workload.operands] + [x for x in (workload.index, workload.mask) if x is not None]


def peer_calls(operation: Operation, workload: Workload) -> dict[str, Call]:
    """Their results are dense, as ours are."""
    inputs, calls = tensors(workload), {}
    if (numpy := operation.numpy) and inputs[0].dtype != torch.bfloat16:
        arrays = [x.numpy() for x in inputs]
        calls["numpy"] = lambda: np.asarray(numpy(*arrays, *workload.arguments), order="C")
    return calls | {"torch": lambda: operation.torch(*inputs, *workload.arguments).contiguous()}


def check(title: str, operation: Operation, workload: Workload, ours: np.ndarray, peers: dict[str, Call]) -> None:
    """Compares with PyTorch, which computes in `f64` where floats are rounded."""
    expected = peers["torch"]()
    dtype, relative, margin = expected.dtype, 0.0, 0.0
    if operation.error != "none" and dtype.is_floating_point:
        wide = [x.real.double() for x in tensors(workload)]
        expected = operation.torch(*wide, *workload.arguments)
        scale, roundings = expected.abs().max().item(), 4
        if operation.error == "summing":
            of_magnitudes = operation.torch(*(x.abs() for x in wide), *workload.arguments)
            scale, roundings = max(scale, of_magnitudes.abs().max().item()), 256
        result, work = torch.finfo(dtype), torch.finfo(torch.promote_types(dtype, torch.float32))
        relative, margin = result.eps, roundings * work.eps * scale + result.eps * result.tiny
    exact = expected.to(dtype).double().numpy()
    compare = partial(np.testing.assert_allclose, desired=exact, equal_nan=False, strict=True)
    compare(ours, rtol=relative, atol=margin, err_msg=f"ours: {title}")
    # This shows only that NumPy does the same work. Its sums down an axis lose many digits, and those of `f16` all.
    if "numpy" in peers and (operation.error, dtype) != ("summing", torch.float16):
        compare(peers["numpy"]().astype(float), rtol=4 * relative, atol=1000 * margin, err_msg=f"NumPy: {title}")


def turn(call: Call, seconds: float) -> float:
    least, deadline = math.inf, time.perf_counter() + seconds
    while least == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        least = min(least, time.perf_counter() - start)
    return least


def measure(ours: Ours, seed: int, number: int, names: list[str], threads: int) -> Row:
    """Draws the workload larger and larger, until it takes every peer long enough."""
    choices = Random(f"{seed} {number}")
    name, dtype = choices.choice([(name, dtype) for name in names for dtype in ours.dtypes[name]])
    operation, growth = OPERATIONS[name], 1
    while True:
        draw = Draw(f"{seed} {number} operands", dtype, growth)
        workload = operation.draw(draw)
        title = f"{number} {name}({', '.join(map(str, workload.arguments))}) {dtype} {draw.data} "
        title += " with ".join(map(str, workload.operands))
        peers = peer_calls(operation, workload)
        check(title, operation, workload, ours.start(name, dtype, workload), peers)
        turns: list[tuple[str, Callable[[float], float]]] = [("ours", ours.turn)]
        turns += [(label, partial(turn, call)) for label, call in peers.items()]
        least: dict[str, float] = {}
        for label, take_turn in turns * ROUNDS:
            # Thread pools spin for a while after their work, and would take a core from whoever is next.
            time.sleep(0.03 if threads > 1 else 0)
            if threads > 1:
                wait_for_idle_threads()
            least[label] = min(least.get(label, math.inf), take_turn(TURN_SECONDS))
        ours.finish()
        our_time = least.pop("ours")
        if min(least.values()) >= LEAST_SECONDS:
            return {"workload": title, "threads": threads, "ours": our_time, "peers": least}
        growth *= 4


def rows(arguments: argparse.Namespace, threads: int) -> Iterator[Row]:
    torch.set_num_threads(threads)
    families = {name: [name] for name in arguments.operation} if arguments.operation else FAMILIES
    count = arguments.count or SHARE * len(families)
    with running(threads, arguments.operation) as ours, threadpool_limits(threads, "blas"), np.errstate(over="ignore"):
        for number, family in zip(range(count), itertools.cycle(families)):
            if arguments.family in (None, family) and (not arguments.only or number in arguments.only):
                yield measure(ours, arguments.seed, number, list(families[family]), threads)


def lead(row: Row) -> float:
    return min(row["peers"].values()) / row["ours"]


def print_summary(threads: int, measured: list[Row]) -> None:
    leads = [lead(row) for row in measured]
    print(f"\n{len(leads)} workloads on {threads} thread(s): our lead over the better of NumPy and PyTorch")
    if leads:
        print(f"geometric mean {statistics.geometric_mean(leads):.2f}x, median {statistics.median(leads):.2f}x, worst:")
    for row in sorted(measured, key=lead)[:WORST_ROWS]:
        peer = min(row["peers"], key=row["peers"].get)
        print(f"{lead(row):6.2f}x {peer:5} {1e3 * row['ours']:9.3f} ms  {row['workload']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="sweep.py", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--json", action="store_true", help="print a line for each workload and thread count, in seconds"
    )
    parser.add_argument("--threads", type=int, help="one thread count, in place of 1 and then 2")
    parser.add_argument("--count", type=int, help="how many workloads to draw")
    parser.add_argument("--operation", choices=OPERATIONS, nargs="+", metavar="NAME", help="build and draw only these")
    parser.add_argument("--family", choices=FAMILIES, help="of those, run only one family")
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="of those, run only these")
    arguments = parser.parse_args()
    for threads in [arguments.threads] if arguments.threads else [1, 2]:
        if arguments.json:
            for row in rows(arguments, threads):
                print(json.dumps(row), flush=True)
        else:
            print_summary(threads, list(rows(arguments, threads)))


if __name__ == "__main__":
    main()
