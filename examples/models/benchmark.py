"""Times the three models beside PyTorch and ONNX Runtime, at one and two threads, and reports peak memory.

Needs what peers.py imports. Each contestant is a process of its own, and they take turns, so that all meet the same
noise. A figure is the least time of all turns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from check import HERE, build, distance

# For each model: the unit of its figure, and a command for which our peak memory is measured, tokenizer included.
MODELS = {
    "minilm": ("ms for 1 x 128 tokens", ["embed", "word " * 126]),
    "gpt2": ("tokens/s", ["generate", "--tokens", "32", "The best way to learn a new language is"]),
    "resnet": ("ms for 1 image", ["classify", str(HERE / "reference/flower.png")]),
}
PEERS = [sys.executable, str(HERE / "peers.py")]


def peak_megabytes(process: subprocess.Popen[str]) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, process.args
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def turn(worker: subprocess.Popen[str]) -> dict[str, Any]:
    assert worker.stdin and worker.stdout
    time.sleep(0.25)  # Lets the last contestant's threads stop spinning.
    print(file=worker.stdin, flush=True)
    return dict(json.loads(worker.stdout.readline()))


def race(commands: dict[str, list[str]], threads: int, turns: int) -> tuple[dict[str, float], dict[str, float]]:
    """Each contestant's least time in seconds, and its peak memory."""
    env = os.environ | {name: str(threads) for name in ("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")}
    workers = {
        name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env)
        for name, command in commands.items()
    }
    answers = {name: turn(worker)["result"] for name, worker in workers.items()}
    assert all(distance(answer, answers["shapebound"]) < 2e-3 for answer in answers.values()), "the results differ"
    rounds = [{name: turn(worker)["seconds"] for name, worker in workers.items()} for _ in range(turns)]
    for worker in workers.values():
        assert worker.stdin
        worker.stdin.close()
    least = {name: min(times[name] for times in rounds) for name in workers}
    return least, {name: peak_megabytes(worker) for name, worker in workers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--turns", type=int, default=8)
    options = parser.parse_args()
    program = build()

    memory = ["\n| model | weights, MB | peak of shapebound | PyTorch | ONNX Runtime |\n|---|---|---|---|---|"]
    print("| model | unit | threads | shapebound | PyTorch | ONNX Runtime | lead over each |\n" + "|---" * 7 + "|")
    for model in options.models:
        unit, command = MODELS[model]
        with tempfile.TemporaryDirectory() as scratch:
            paths = json.loads(subprocess.check_output([*PEERS, "prepare", model, scratch]))
            commands = {
                "shapebound": [program, "time", model, "--model-dir", paths["folder"]],
                "torch": [*PEERS, "torch", model, paths["folder"]],
                "onnx": [*PEERS, "onnx", model, paths["onnx"]],
            }
            for threads in options.threads:
                least, peaks = race(commands, threads, options.turns)
                figures = " | ".join(f"{32 / s if model == 'gpt2' else s * 1e3:.1f}" for s in least.values())
                leads = ", ".join(f"{least[peer] / least['shapebound']:.2f}x" for peer in ("torch", "onnx"))
                print(f"| {model} | {unit} | {threads} | {figures} | {leads} |", flush=True)
        run = subprocess.Popen([program, *command, "--model-dir", paths["folder"]], stdout=subprocess.DEVNULL, text=True)
        ours = max(peaks["shapebound"], peak_megabytes(run))
        weights = os.path.getsize(f"{paths['folder']}/model.safetensors") / 1e6
        memory.append(f"| {model} | {weights:.0f} | {ours:.0f} | {peaks['torch']:.0f} | {peaks['onnx']:.0f} |")
    print("\n".join(memory))


if __name__ == "__main__":
    main()
