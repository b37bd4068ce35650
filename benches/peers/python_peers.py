#!/usr/bin/env python3
"""Time shapebound beside NumPy, PyTorch and ONNX Runtime, interleaved, on the workloads of 65,536 elements and more.

Usage: python_peers.py [--json] [--threads N]      (needs numpy, torch, onnx and onnxruntime)
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import torch.nn.functional as F
from idle import wait_for_idle_threads
from onnx import helper

Array = np.ndarray
Call = Callable[[], Any]
BATCH_SECONDS = 0.002
TURN_SECONDS = 0.015
ROUNDS = 7


@dataclass
class Workload:
    """`onnx` lists nodes as (operator, attributes); each takes the result before it, and then unused inputs."""

    name: str
    inputs: list[Array]
    numpy: Callable[..., Any] | None
    torch: Callable[..., Any]
    onnx: list[tuple[str, dict[str, Any]]]
    first_node_inputs: int = 3


def noise(seed: int, *shape: int) -> Array:
    """The formula of src/input.rs."""
    mixed = (np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(seed << 26)) * np.uint32(0x9E3779B1)
    mixed = (mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA6B)
    return (((mixed ^ (mixed >> 13)) >> 8).astype(np.float32) / (1 << 23) - 1).reshape(shape)


def numpy_softmax(x: Array) -> Array:
    out = x - x.max(-1, keepdims=True)
    np.exp(out, out=out)
    out /= out.sum(-1, keepdims=True)
    return out


def numpy_chain(a: Array, b: Array, c: Array) -> Array:
    out = a * b
    out += c
    return out


def elementwise() -> Iterator[Workload]:
    for name, left, right in [
        ("add_65536", [65536], [65536]),
        ("add_4M", [1 << 22], [1 << 22]),
        ("bcast_row", [1024, 1024], [1024]),
        ("bcast_outer", [1024, 1], [1, 1024]),
        ("bcast_1Mx3", [1 << 20, 3], [3]),
    ]:
        yield Workload(name, [noise(1, *left), noise(2, *right)], np.add, torch.add, [("Add", {})])
    three = [noise(seed, 1 << 22) for seed in (1, 2, 3)]
    yield Workload("chain_4M_fused", three, numpy_chain, lambda a, b, c: torch.addcmul(c, a, b), [("Mul", {}), ("Add", {})], 2)
    x = [4 * noise(1, 1 << 20)]
    yield Workload("exp_1M", x, np.exp, torch.exp, [("Exp", {})])
    yield Workload("gelu_erf_1M", x, None, F.gelu, [("Gelu", {})])
    tanh = {"approximate": "tanh"}
    yield Workload("gelu_tanh_1M", x, None, lambda x: F.gelu(x, approximate="tanh"), [("Gelu", tanh)])


def along(name: str, x: Array, axis: int) -> Workload:
    if name.startswith("sum"):
        node = ("ReduceSum", {"keepdims": 0})
        return Workload(name, [x, np.array([axis])], lambda x, _: x.sum(axis), lambda x, _: x.sum(axis), [node])
    node = ("ArgMax", {"axis": axis, "keepdims": 0})
    return Workload(name, [x], lambda x: x.argmax(axis), lambda x: x.argmax(axis), [node])


def reductions() -> Iterator[Workload]:
    square = noise(1, 2048, 2048)
    yield along("sum_all", noise(1, 1 << 22) + np.float32(0.125), 0)
    yield along("sum_ax0", square, 0)
    yield along("sum_ax1", square, 1)
    yield along("argmax_all", noise(1, 1 << 22), 0)
    yield along("argmax_ax0", square, 0)
    yield along("argmax_ax1", square, 1)
    yield along("argmax_64x50257", noise(1, 64, 50257), 1)
    yield along("argmax_262144x10", noise(1, 262144, 10), 1)
    yield Workload("softmax", [noise(1, 1024, 1024)], numpy_softmax, lambda x: x.softmax(-1), [("Softmax", {})])
    normed = [noise(1, 512, 768), noise(2, 768), noise(3, 768)]
    yield Workload("layernorm", normed, None, lambda x, w, b: F.layer_norm(x, [768], w, b), [("LayerNormalization", {})])


def permuted(name: str, x: Array, order: list[int]) -> Workload:
    node = ("Transpose", {"perm": order})
    return Workload(name, [x], lambda x: x.transpose(order).copy(), lambda x: x.permute(order).contiguous(), [node])


def movement() -> Iterator[Workload]:
    yield permuted("transpose", noise(1, 2048, 2048), [1, 0])
    yield permuted("permute", noise(1, 32, 128, 12, 64), [0, 2, 1, 3])
    pair = [noise(seed, 1024, 1024) for seed in (1, 2)]
    yield Workload("cat", pair, lambda *xs: np.concatenate(xs, 1), lambda *xs: torch.cat(xs, 1), [("Concat", {"axis": 1})])
    rows = [noise(1, 30522, 384), np.arange(4096) * 7919 % 30522]
    yield Workload("index_select", rows, lambda x, i: x.take(i, 0), lambda x, i: x.index_select(0, i), [("Gather", {})])


def products() -> Iterator[Workload]:
    for name, left, right in [
        ("mm_256", [256, 256], [256, 256]),
        ("mm_1024", [1024, 1024], [1024, 1024]),
        ("mm_1x768x3072", [1, 768], [768, 3072]),
        ("mm_128x384x1536", [128, 384], [384, 1536]),
        ("bmm_12x128x32x128", [12, 128, 32], [12, 32, 128]),
    ]:
        yield Workload(name, [noise(1, *left), noise(2, *right)], np.matmul, torch.matmul, [("MatMul", {})])
    pair = [noise(1, 128, 384), noise(2, 1536, 384)]
    yield Workload("mm_128x384x1536T", pair, lambda a, b: a @ b.T, F.linear, [("Gemm", {"transB": 1})])


def onnx_call(workload: Workload, threads: int) -> Call:
    feed = {f"in{number}": array for number, array in enumerate(workload.inputs)}
    names = list(feed)
    operands, nodes = names[: workload.first_node_inputs], []
    for number, (operator, attributes) in enumerate(workload.onnx):
        nodes.append(helper.make_node(operator, operands, [f"out{number}"], **attributes))
        operands = [f"out{number}", *names[workload.first_node_inputs :]]
    inputs = [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape) for n, x in feed.items()]
    graph = helper.make_graph(nodes, workload.name, inputs, [onnx.ValueInfoProto(name=operands[0])])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, feed)[0]


def turn_micros(call: Call) -> float:
    """The least time per call over one turn of batches, as in src/timing.rs."""
    start = time.perf_counter()
    call()
    calls = max(1, int(BATCH_SECONDS / (time.perf_counter() - start)))
    least, deadline = math.inf, time.perf_counter() + TURN_SECONDS
    while (start := time.perf_counter()) < deadline:
        for _ in range(calls):
            call()
        least = min(least, (time.perf_counter() - start) / calls)
    return least * 1e6


def measure(workload: Workload, threads: int, ask: Callable[[str], Any]) -> dict[str, Any]:
    tensors, numpy_form = [torch.from_numpy(x) for x in workload.inputs], workload.numpy
    calls: dict[str, Call] = {"pytorch": lambda: workload.torch(*tensors), "onnxruntime": onnx_call(workload, threads)}
    if numpy_form:
        calls["numpy"] = lambda: numpy_form(*workload.inputs)
    sample = ask(workload.name)
    for name, call in calls.items():
        theirs, ours = np.asarray(call()).reshape(-1)[:: sample["step"]], np.array(sample["values"])
        margin = 0 if theirs.dtype.kind == "i" else 2e-4
        np.testing.assert_allclose(theirs, ours, margin, margin * np.abs(ours).mean(), err_msg=f"{workload.name}: {name}")
    timers: dict[str, Callable[[], float]] = {"ours": lambda: ask("time")}
    timers |= {name: partial(turn_micros, call) for name, call in calls.items()}
    best = dict.fromkeys(timers, math.inf)
    for _ in range(ROUNDS):
        for name, timer in timers.items():
            if threads > 1:
                wait_for_idle_threads()
            best[name] = min(best[name], timer())
    return {"workload": workload.name, "threads": threads, "ours": best.pop("ours"), "peers": best}


def run(threads: int, as_json: bool) -> None:
    manifest = Path(__file__).with_name("Cargo.toml")
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(manifest), "--", "--serve"]
    leads = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ours:

        def ask(line: str) -> Any:
            assert ours.stdin and ours.stdout
            print(line, file=ours.stdin, flush=True)
            return None if line == "done" else json.loads(ours.stdout.readline())

        for family in (elementwise, reductions, movement, products):
            for workload in family():
                row = measure(workload, threads, ask)
                ask("done")
                leads.append(min(row["peers"].values()) / row["ours"])
                peers = "".join(f"{name:>13}{micros:9.1f}" for name, micros in row["peers"].items())
                print(json.dumps(row) if as_json else f"{workload.name:18}{leads[-1]:6.2f}x   ours{row['ours']:9.1f}{peers}")
    if not as_json:
        mean, median = np.exp(np.log(leads).mean()), np.median(leads)
        print(f"{threads} thread(s), microseconds")
        print(f"leads: geometric mean {mean:.2f}x, median {median:.2f}x, worst {min(leads):.2f}x\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--configured", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.configured:
        with torch.inference_mode():
            return run(arguments.threads, arguments.json)
    # Each library reads its thread count once, so each count gets a process of its own.
    for threads in [arguments.threads] if arguments.threads else [1, 2]:
        counts = {f"{pool}_NUM_THREADS": str(threads) for pool in ("RAYON", "OMP", "MKL", "OPENBLAS")}
        command = [sys.executable, __file__, "--configured", f"--threads={threads}", *["--json"] * arguments.json]
        subprocess.run(command, env=os.environ | counts, check=True)


if __name__ == "__main__":
    main()
