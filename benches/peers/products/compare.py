"""Time matrix products beside PyTorch (MKL), NumPy (OpenBLAS) and faer, taking turns, after checking that they agree.

Our time includes allocating and freeing the result. Each peer writes into a result that it already has.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import torch
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

SHAPES = ["256", "384", "512", "777", "1024", "1500", "2048", "2000x300x500", "300x2000x500", "500x300x2000"]
TURN_SECONDS = 0.02


def turn(call: Callable[[], object]) -> float:
    least, deadline = math.inf, time.perf_counter() + TURN_SECONDS
    while least == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        least = min(least, time.perf_counter() - start)
    return least


def measure(requests: IO[bytes], answers: IO[bytes], dtype: str, lens: list[int], rounds: int) -> dict[str, float]:
    """The least seconds of each library."""

    def rust_turn(library: str) -> float:
        requests.write(f"{library} {TURN_SECONDS}\n".encode())
        requests.flush()
        return float(answers.readline())

    rows, depth, cols = lens
    torch_a, torch_b = (torch.rand(dims, dtype=getattr(torch, dtype)) - 0.5 for dims in ([rows, depth], [depth, cols]))
    torch_c = torch_a @ torch_b
    a, b, c = (x.numpy().copy() for x in (torch_a, torch_b, torch_c))
    requests.write(f"{dtype} {rows} {depth} {cols}\n".encode() + a.tobytes() + b.tobytes())
    requests.flush()
    for result in [*np.frombuffer(answers.read(2 * c.nbytes), dtype).reshape(2, rows, cols), a @ b]:
        if not np.abs(result - c).max() <= depth * np.finfo(dtype).eps:
            raise SystemExit(f"the libraries disagree on {dtype} {lens}")
    turns: dict[str, Callable[[], float]] = {
        "ours": partial(rust_turn, "ours"),
        "MKL": partial(turn, lambda: torch.mm(torch_a, torch_b, out=torch_c)),
        "OpenBLAS": partial(turn, lambda: np.matmul(a, b, out=c)),
        "faer": partial(rust_turn, "faer"),
    }
    least = dict.fromkeys(turns, math.inf)
    for library in [*turns] * rounds:
        wait_for_idle_threads()
        least[library] = min(least[library], turns[library]())
    requests.write(b"\n")
    return least


def run(threads: int, dtypes: list[str], shapes: list[str], rounds: int) -> None:
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(Path(__file__).with_name("Cargo.toml"))]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    torch.set_num_threads(threads)
    leads = {}
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as rust,
        threadpool_limits(threads, "blas"),
    ):
        assert rust.stdin and rust.stdout
        print(f"\n{threads} thread(s), GFLOP/s")
        for dtype in dtypes:
            for shape in shapes:
                lens = [int(length) for length in shape.split("x")]
                lens *= 3 // len(lens)
                least, name = measure(rust.stdin, rust.stdout, dtype, lens, rounds), f"{dtype} {shape}"
                rates = "".join(f"{library:>10}{2e-9 * math.prod(lens) / each:7.1f}" for library, each in least.items())
                ours = least.pop("ours")
                leads[name] = min(least.values()) / ours
                print(f"{name:22}{leads[name]:5.2f}x{rates}", flush=True)
    mean, median = statistics.geometric_mean(leads.values()), statistics.median(leads.values())
    worst = min(leads, key=leads.__getitem__)
    print(f"our lead: geometric mean {mean:.2f}x, median {median:.2f}x, worst {leads[worst]:.2f}x ({worst})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="products.py", description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--dtype", choices=["float32", "float64"], nargs="+", default=["float32", "float64"])
    parser.add_argument("--shape", nargs="+", default=SHAPES, help="a side, or rows, depth and columns as 300x2000x500")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    for threads in arguments.threads:
        run(threads, arguments.dtype, arguments.shape, arguments.rounds)


if __name__ == "__main__":
    main()
