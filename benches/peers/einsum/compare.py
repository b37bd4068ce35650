#!/usr/bin/env python3
"""Time einsum! beside hand-written permutes and products, numpy.einsum and torch.einsum, taking turns.

Usage: compare.py [--threads N]      (needs numpy and torch; PyTorch chooses an order only with opt_einsum)
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--threads", type=int, default=1)
THREADS = parser.parse_args().threads
# Each library reads its thread count as it loads.
os.environ.update({f"{pool}_NUM_THREADS": str(THREADS) for pool in ("RAYON", "OMP", "OPENBLAS", "MKL")})

import numpy as np
import torch

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

ROUNDS = 9
BATCH_SECONDS = 0.002
TURN_SECONDS = 0.015


def noise(seed: int, shape: list[int]) -> np.ndarray:
    """The formula of src/main.rs."""
    mixed = (np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(seed << 26)) * np.uint32(0x9E3779B1)
    mixed = (mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA6B)
    return (((mixed ^ (mixed >> 13)) >> 8).astype(np.float32) / (1 << 23) - 1).reshape(shape)


def turn(call: Callable[[], Any]) -> float:
    """The least microseconds for each call, over the batches of one turn."""
    wait_for_idle_threads()
    start, least = time.perf_counter(), math.inf
    while (began := time.perf_counter()) < start + TURN_SECONDS:
        calls = 0
        while (now := time.perf_counter()) < began + BATCH_SECONDS or calls == 0:
            call()
            calls += 1
        least = min(least, (now - began) / calls)
    return least * 1e6


def measure(case: dict[str, Any], ask: IO[str], answers: IO[str]) -> list[float]:
    """The microseconds of einsum!, the hand-written form, NumPy and PyTorch."""
    arrays = [noise(seed, shape) for seed, shape in enumerate(case["shapes"], 1)]
    peers: list[Callable[[], Any]] = [
        partial(np.einsum, case["pattern"], *arrays, optimize=True),
        partial(torch.einsum, case["pattern"], *map(torch.from_numpy, arrays)),
    ]
    first_calls = []
    for peer in peers:
        start = time.perf_counter()
        result = np.asarray(peer())
        first_calls.append(time.perf_counter() - start)
        error = np.abs(result.ravel()[:: case["step"]] - case["values"]).max()
        if list(result.shape) != case["dims"] or not error <= 1e-4 * np.abs(result).max():
            sys.exit(f"{case['name']}: a peer gives another result")
    rounds = []
    for _ in range(ROUNDS):
        wait_for_idle_threads()
        print("time", file=ask, flush=True)
        ours = json.loads(answers.readline())
        # NumPy takes seconds where it finds no order within its limit on memory. Once is enough to see that.
        rounds.append(ours + [first * 1e6 if first > 1 else turn(peer) for first, peer in zip(first_calls, peers, strict=True)])
    print("next", file=ask, flush=True)
    return [min(times) for times in zip(*rounds, strict=True)]


def summarise(title: str, ratios: dict[str, float], worst: str) -> None:
    mean, median = statistics.geometric_mean(ratios.values()), statistics.median(ratios.values())
    print(f"{title}: geometric mean {mean:.2f}x, median {median:.2f}x, worst {ratios[worst]:.2f}x ({worst})")


def main() -> int:
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(Path(__file__).with_name("Cargo.toml"))]
    costs, leads = {}, {}
    print(f"{THREADS} thread(s), f32, microseconds; opt_einsum: {torch.backends.opt_einsum.is_available()}")
    print(f"{'':26}{'einsum!':>10}{'by hand':>10}{'NumPy':>10}{'PyTorch':>10}{'/ hand':>9}{'lead':>9}")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdin and server.stdout
        while line := server.stdout.readline():
            case = json.loads(line)
            ours, by_hand, *peers = times = measure(case, server.stdin, server.stdout)
            name, cost, lead = case["name"], ours / by_hand, min(peers) / ours
            print(f"{name:26}{''.join(f'{each:10.4g}' for each in times)}{cost:8.2f}x{lead:8.2f}x", flush=True)
            if not name.startswith("aside"):
                costs[name], leads[name] = cost, lead
    if server.returncode == 0:
        summarise("time over the hand-written form's", costs, max(costs, key=costs.__getitem__))
        summarise("lead over the better of NumPy and PyTorch", leads, min(leads, key=leads.__getitem__))
    return server.returncode


if __name__ == "__main__":
    sys.exit(main())
