"""Time whole programs on shapebound beside a plain Rust loop, NumPy and Numba, after checking that they agree."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import cpuinfo
import numba
import numpy as np
import with_numba
import with_numpy
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).resolve().parents[1]))
from idle import wait_for_idle_threads

Array = np.ndarray
Program = Callable[..., Any]
Row = dict[str, Any]

ROUNDS = 5
TURN_SECONDS = 0.04
PEERS = ["loop", "numpy", "numba"]
# How many of a program's first arguments it changes. Its outputs are those, then what it returns.
CHANGES = {
    "jacobi_2d": 2, "heat_3d": 2, "hdiff": 1, "fdtd_2d": 3, "cavity_flow": 3, "arc_distance": 0, "compute": 0,
    "nbody": 2, "gemver": 3, "doitgen": 1, "softmax": 0, "mandelbrot1": 0, "azimint_hist": 0, "lu": 1,
}  # fmt: skip


@dataclass
class Case:
    """A program's inputs, and the loop's outputs, as src/main.rs sends them."""

    program: str
    rust_versions: list[str]
    tolerance: float
    inputs: list[Any]
    expected: list[Array]

    def run(self, program: Program) -> tuple[float, list[Array]]:
        count = CHANGES[self.program]
        changed = [array.copy() for array in self.inputs[:count]]
        start = time.perf_counter()
        result = program(*changed, *self.inputs[count:])
        seconds = time.perf_counter() - start
        return seconds, [*changed, *(() if result is None else result if isinstance(result, tuple) else [result])]

    def check(self, label: str, program: Program) -> None:
        outputs = [part for x in self.run(program)[1] for part in ([x.real, x.imag] if np.iscomplexobj(x) else [x])]
        for found, expected in zip(outputs, self.expected, strict=True):
            margin, message = self.tolerance * abs(expected).max(), f"{self.program}: {label} and the loop"
            np.testing.assert_allclose(found.ravel(), expected, 0, margin, equal_nan=False, err_msg=message)

    def turn(self, program: Program) -> float:
        least, deadline = math.inf, time.perf_counter() + TURN_SECONDS
        while time.perf_counter() < deadline:
            least = min(least, self.run(program)[0])
        return least


def read_cases(pipe: IO[bytes]) -> Iterator[Case]:
    def read(dtype: str, dims: list[int]) -> Any:
        array = np.frombuffer(pipe.read(8 * math.prod(dims))).astype(dtype).reshape(dims)
        return array if dims else array.item()

    while line := pipe.readline():
        header = json.loads(line)
        inputs = [read(dtype, dims) for _, dtype, dims in header["inputs"]]
        expected = [read("float64", [length]) for length in header["outputs"]]
        yield Case(header["program"], header["versions"], header["tolerance"], inputs, expected)


@cache
def compiled(program: str, jit: with_numba.Jit) -> Program:
    return getattr(with_numba, program)(jit)


def measure(case: Case, threads: int, ask: Callable[[str], float]) -> Row:
    programs = [("numpy", getattr(with_numpy, case.program)), ("numba", compiled(case.program, with_numba.serial))]
    if threads > 1 and case.program not in with_numba.ONLY_SERIAL:
        programs.append(("numba", compiled(case.program, with_numba.parallel)))
    for label, program in programs:
        case.check(label, program)
    turns = [(label, partial(ask, label)) for label in case.rust_versions]
    turns += [(label, partial(case.turn, program)) for label, program in programs]
    least: dict[str, float] = {}
    # Numba loads its BLAS while it compiles, so the limit comes after the checks.
    with threadpool_limits(threads, "blas"):
        for label, turn in turns * ROUNDS:
            if threads > 1:
                wait_for_idle_threads()
            least[label] = min(least.get(label, math.inf), turn())
    return {"program": case.program, "threads": threads, "ours": least.pop("ours", None), "peers": least}


def rows(names: list[str], scale: float, threads: int) -> Iterator[Row]:
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    manifest = str(Path(__file__).with_name("Cargo.toml"))
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", manifest, "--", "--serve"]
    command += ["--scale", str(scale), *names]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as rust:
        assert rust.stdin and rust.stdout
        requests, answers = rust.stdin, rust.stdout

        def send(line: str) -> None:
            requests.write(f"{line}\n".encode())
            requests.flush()

        def ask(version: str) -> float:
            send(version)
            return float(answers.readline())

        for case in read_cases(answers):
            yield measure(case, threads, ask)
            send("")
    if rust.returncode:
        raise SystemExit(rust.returncode)


def print_table(threads: int, measured: Iterator[Row]) -> None:
    def line(title: str, times: list[str], leads: list[float]) -> None:
        cells = "".join(f"{cell:>9}" for cell in times)
        print(f"{title:16}{cells:36}" + "".join(f"{lead:8.2f}x" for lead in leads), flush=True)

    print(f"\n{cpuinfo.get_cpu_info().get('brand_raw')}, {threads} thread(s): milliseconds, then our lead over each peer")
    line("program", ["ours", *PEERS, *PEERS], [])
    leads = []
    for row in measured:
        ours, peers = row["ours"] or math.nan, [row["peers"][peer] for peer in PEERS]
        leads.append([seconds / ours for seconds in peers])
        line(row["program"], [f"{1e3 * seconds:.3f}" for seconds in (ours, *peers)], leads[-1])
    summaries: dict[str, Callable[..., float]] = {
        "geometric mean": statistics.geometric_mean,
        "median": statistics.median,
        "worst": min,
    }
    for title, summary in summaries.items():
        line(title, [], [summary(column) for column in zip(*leads, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="programs.py", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"run only these, of: {' '.join(CHANGES)}")
    parser.add_argument("--json", action="store_true", help="print a line for each program and thread count, in seconds")
    parser.add_argument("--threads", type=int, help="one thread count, in place of 1 and then 2")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of elements")
    arguments = parser.parse_args()
    for threads in [arguments.threads] if arguments.threads else [1, 2]:
        measured = rows(arguments.names, arguments.scale, threads)
        if arguments.json:
            for row in measured:
                print(json.dumps(row), flush=True)
        else:
            print_table(threads, measured)


if __name__ == "__main__":
    main()
