"""Talks to src/main.rs."""

import json
import math
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import torch
from workloads import Workload


class Ours:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self.requests, self.answers = requests, answers
        self.dtypes: dict[str, list[str]] = {}
        for name, dtype in json.loads(self.answer()):
            self.dtypes.setdefault(name, []).append(dtype)

    def answer(self) -> bytes:
        self.requests.flush()
        if line := self.answers.readline():
            return line
        raise SystemExit("the Rust side stopped")

    def send(self, words: Iterable[object]) -> None:
        self.requests.write(f"{' '.join(map(str, words))}\n".encode())

    def send_tensor(self, tensor: torch.Tensor | None) -> None:
        tensor = torch.empty(0) if tensor is None else tensor
        self.send(tensor.shape)
        self.requests.write(tensor.real.double().numpy().tobytes())

    def start(self, name: str, dtype: str, workload: Workload) -> np.ndarray:
        """Gives our result. Any number of `turn`s may follow, and then `finish` must."""
        self.send([name, dtype])
        self.send(workload.arguments)
        self.send([len(workload.operands)])
        for operand in workload.operands:
            self.send_tensor(operand.base)
            self.send(number for cut in operand.cuts for number in (cut.start, cut.stop, cut.step))
            self.send(operand.order)
            self.send(operand.dims)
        self.send_tensor(workload.index)
        self.send_tensor(workload.mask)
        dims = json.loads(self.answer())
        return np.frombuffer(self.answers.read(8 * math.prod(dims))).reshape(dims)

    def turn(self, seconds: float) -> float:
        self.send([seconds])
        return float(self.answer())

    def finish(self) -> None:
        self.send([])


@contextmanager
def running(threads: int, operations: list[str] | None) -> Iterator[Ours]:
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(Path(__file__).with_name("Cargo.toml"))]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    if operations:
        environment["SWEEP_OPERATIONS"] = "".join(f"{name} " for name in operations)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as rust:
        assert rust.stdin and rust.stdout
        yield Ours(rust.stdin, rust.stdout)
