"""Time attention in f32 beside PyTorch's scaled_dot_product_attention, taking turns, and check that they agree.

A case is a form and the batch, heads, groups, queries, keys and width, as causal:1x9x3x128x128x64. The forms are plain
and causal, and with +gradient they include the backward pass. Both libraries allocate their results.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch.nn.attention.bias import causal_lower_right

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

LONG = ["1x12x12x512x512x64", "1x4x4x4096x4096x64"]
SHORT = ["32x4x4x32x32x16", "8x4x4x128x128x32"]
CASES = [
    *(f"{form}:{lens}" for lens in LONG + SHORT for form in ("plain", "causal")),
    *(f"causal:1x9x3x1x{keys}x64" for keys in (10, 200, 2000)),
    *(f"{form}+gradient:{lens}" for lens in LONG + SHORT for form in ("plain", "causal")),
]
TURN_SECONDS = 0.02

Call = Callable[[], list[torch.Tensor]]


class Ours:
    """The program in src/bin/attention.rs."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.pid, self.requests, self.answers = process.pid, process.stdin, process.stdout

    def send(self, request: bytes) -> None:
        self.requests.write(request)
        self.requests.flush()

    def start(self, form: str, lens: str, operands: list[torch.Tensor]) -> None:
        self.send(f"{form} {lens.replace('x', ' ')}\n".encode())
        for operand in operands:
            self.send(operand.detach().numpy().data.cast("B"))
        self.answers.readline()

    def turn(self) -> float:
        self.send(f"{TURN_SECONDS}\n".encode())
        return float(self.answers.readline())

    def agrees_with(self, results: list[torch.Tensor]) -> bool:
        self.send(b"\n")
        ours = [torch.frombuffer(bytearray(self.answers.read(each.nbytes)), dtype=each.dtype) for each in results]
        return all(torch.allclose(a, b.flatten(), rtol=1e-4, atol=1e-4) for a, b in zip(ours, results, strict=True))


@contextmanager
def started(program: str, threads: int) -> Iterator[Ours]:
    torch.set_num_threads(threads)
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        yield Ours(process)


def build() -> str:
    manifest = str(Path(__file__).with_name("Cargo.toml"))
    options = ["--release", "--bin", "attention", "--no-default-features", "--features", "attention"]
    command = ["cargo", "build", "--quiet", "--message-format", "json-render-diagnostics", "--manifest-path", manifest]
    messages = map(json.loads, subprocess.check_output([*command, *options]).splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def prepare(case: str, ours: Ours) -> Call:
    """Hands us the operands, and returns PyTorch's call on the same."""
    form, lens = case.split(":")
    batch, heads, groups, queries, keys, width = map(int, lens.split("x"))
    has_gradient = form.endswith("+gradient")
    shapes = [(heads, queries), (groups, keys), (groups, keys)]
    q, k, v = operands = [torch.randn(batch, *shape, width, requires_grad=has_gradient) for shape in shapes]
    ours.start(form, lens, operands)
    # One query sees every key, and PyTorch is faster if it is told of no mask.
    mask = causal_lower_right(queries, keys) if form.startswith("causal") and queries > 1 else None
    is_causal = mask is not None and queries == keys

    def call() -> list[torch.Tensor]:
        result = torch.nn.functional.scaled_dot_product_attention(
            q, k, v, None if is_causal else mask, is_causal=is_causal, enable_gqa=heads != groups
        )
        return list(torch.autograd.grad((result * q.detach()).sum(), operands)) if has_gradient else [result]

    return call


def turn(call: Call) -> float:
    least, deadline = math.inf, time.perf_counter() + TURN_SECONDS
    while least == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        least = min(least, time.perf_counter() - start)
    return least


def race(program: str, threads: int, cases: list[str], rounds: int) -> None:
    print(f"\n{threads} thread(s), microseconds{'':16}{'ours':>11}{'PyTorch':>11}   lead")
    leads = {}
    with started(program, threads) as ours:
        for case in cases:
            call, our_time, their_time = prepare(case, ours), math.inf, math.inf
            for _ in range(rounds):
                wait_for_idle_threads()
                our_time, their_time = min(our_time, ours.turn()), min(their_time, turn(call))
            if not ours.agrees_with(call()):
                raise SystemExit(f"the libraries disagree on {case}")
            leads[case] = their_time / our_time
            print(f"{case:41}{1e6 * our_time:11.1f}{1e6 * their_time:11.1f}{leads[case]:6.2f}x", flush=True)
    worst = min(leads, key=leads.__getitem__)
    print(
        f"our lead: geometric mean {statistics.geometric_mean(leads.values()):.2f}x, worst {leads[worst]:.2f}x ({worst})"
    )


def added_mebibytes(pid: int, work: Callable[[], object]) -> float:
    """How far the work raises a process's resident memory at its peak."""

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024

    Path(f"/proc/{pid}/clear_refs").write_text("5")
    before = peak()
    work()
    return peak() - before


def weigh(program: str, threads: int, case: str) -> None:
    """It must come first, while neither allocator has memory to reuse. A tiny case loads the code."""
    with started(program, threads) as ours:
        ours.agrees_with(prepare(f"{case.split(':')[0]}:1x2x2x600x600x8", ours)())
        call = prepare(case, ours)
        added = added_mebibytes(ours.pid, ours.turn), added_mebibytes(os.getpid(), call)
        ours.agrees_with(call())
    print(
        f"peak MiB beyond the operands, for {case} on {threads} thread(s): ours {added[0]:.1f}, PyTorch {added[1]:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="attention.py", description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--case", nargs="+", default=CASES)
    parser.add_argument(
        "--memory", default=f"causal+gradient:{LONG[1]}", help="the case whose peak is measured, on Linux"
    )
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    program = build()
    if sys.platform == "linux":
        weigh(program, max(arguments.threads), arguments.memory)
    for threads in arguments.threads:
        race(program, threads, arguments.case, arguments.rounds)


if __name__ == "__main__":
    main()
