#!/usr/bin/env python3
"""Time a full training step of three networks beside PyTorch in eager mode, taking turns.

Usage: compare.py [--threads N] [WORKLOAD ...]      (needs Linux, numpy and torch)

A workload is a name and its sizes, as in the defaults:
    mlp:BATCH,INPUTS,HIDDEN,HIDDEN,CLASSES
    cnn:BATCH,CHANNELS,SIDE,FILTERS,FILTERS,CLASSES
    transformer:BATCH,LENGTH,WIDTH,HEADS,WORDS
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WORKLOADS = ["mlp:128,784,512,256,10", "cnn:64,1,28,16,32,10", "transformer:16,64,128,4,1000"]

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--rounds", type=int, default=11)
parser.add_argument("--program", help="the Rust half, if it is built already")
parser.add_argument("workloads", nargs="*", default=WORKLOADS)
OPTIONS = parser.parse_args()
# Each library reads its thread count as it loads.
os.environ.update({f"{pool}_NUM_THREADS": str(OPTIONS.threads) for pool in ("RAYON", "OMP", "MKL")})

from models import forms, trainer

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

CHECKED_STEPS = 20
TURN_SECONDS = 0.06
# Rounding differs, and Adam magnifies it where a gradient is almost zero.
TOLERANCE = 1e-3
SMALLEST = {"mlp": [2, 2, 2, 2, 2], "cnn": [2, 1, 4, 2, 2, 2], "transformer": [2, 2, 2, 1, 2]}


class Memory:
    """A process's memory from now on, in MiB."""

    def __init__(self, pid: int) -> None:
        self.folder = Path(f"/proc/{pid}")
        (self.folder / "clear_refs").write_text("5")
        self.idle = self.read("RssAnon")

    def read(self, field: str) -> float:
        return int((self.folder / "status").read_text().split(f"{field}:")[1].split()[0]) / 1024

    def growth_and_peak(self) -> tuple[float, float]:
        """The growth leaves out the pages of code that were loaded meanwhile."""
        peak = self.read("VmHWM")
        return peak - self.read("RssFile") - self.idle, peak


def turn(step: Callable[[], float]) -> float:
    """The mean microseconds for a step, over one turn."""
    step()
    start, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < TURN_SECONDS:
        step()
        steps += 1
    return spent / steps * 1e6


def measure(program: str, workload: str) -> dict[str, Any]:
    """Runs in a process of its own, so that no workload inherits the memory of the last."""
    name, listed = workload.split(":")
    sizes, (usual, *others) = [int(size) for size in listed.split(",")], forms(name)
    command = [program, name, *map(str, sizes)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(question: str) -> Any:
            assert server.stdout
            wait_for_idle_threads()
            print(question, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        assert server.stdout and server.stdout.readline() == "idle\n"
        # What PyTorch sets up on its first step counts as idle.
        trainer(name, SMALLEST[name], usual)()
        memories = [Memory(server.pid), Memory(os.getpid())]
        steps = {usual: trainer(name, sizes, usual)}
        losses = zip(ask("start"), [steps[usual]() for _ in range(CHECKED_STEPS)], strict=True)
        differences = [abs(ours / theirs - 1) for ours, theirs in losses]
        if not all(difference <= TOLERANCE for difference in differences):
            raise ValueError(f"{workload}: the losses differ by {differences}")
        memory = [each.growth_and_peak() for each in memories]

        steps |= {form: trainer(name, sizes, form) for form in others}
        form = min(steps, key=lambda form: min(turn(steps[form]) for _ in range(3)))
        ours, theirs = zip(*[(ask("train"), turn(steps[form])) for _ in range(OPTIONS.rounds)], strict=True)
        taped, plain = map(min, zip(*[ask("infer") for _ in range(3)], strict=True))
    times = min(ours) / 1000, min(theirs) / 1000
    return {"times": times, "form": form, "difference": max(differences), "memory": memory, "taped": taped / plain}


def build() -> str:
    manifest = str(Path(__file__).with_name("Cargo.toml"))
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", "--manifest-path", manifest]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return next(path for line in messages if (path := json.loads(line).get("executable")))


def main() -> None:
    program, leads = OPTIONS.program or build(), []
    # Loads what optimisers import lazily, once for all the workloads.
    trainer("mlp", SMALLEST["mlp"], "fused")
    print(f"{OPTIONS.threads} thread(s), f32; ours, then PyTorch's")
    print(
        f"{'':32}{'ms a step':>16}{'lead':>7}{'MiB grown':>14}{'MiB in all':>14}{'losses':>8}{'inference':>11}  PyTorch's form"
    )
    for workload in OPTIONS.workloads:
        with multiprocessing.get_context("fork").Pool(1) as pool:
            row = pool.apply(measure, (program, workload))
        (ours, theirs), memory = row["times"], "".join(f"{a:7.1f}{b:7.1f}" for a, b in zip(*row["memory"], strict=True))
        leads.append(theirs / ours)
        checks = f"{row['difference']:8.0e}{row['taped']:10.2f}x"
        print(f"{workload:32}{ours:8.2f}{theirs:8.2f}{leads[-1]:6.2f}x{memory}{checks}  {row['form']}", flush=True)
    mean, median = statistics.geometric_mean(leads), statistics.median(leads)
    print(f"lead: geometric mean {mean:.2f}x, median {median:.2f}x, worst {min(leads):.2f}x")


if __name__ == "__main__":
    main()
