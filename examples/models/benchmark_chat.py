"""Times the chat model beside llama.cpp on the same kinds of weights, and reports peak memory.

Needs only Python's standard library; README.md says how to make the GGUF files. The contestants take turns, so that all
meet the same noise, and a figure is the best of all turns. llama.cpp runs with flash attention on and off.
"""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmark import peak_megabytes
from check import build

PROMPT, ANSWER = 128, 64
PARAMETERS = 134_515_008
# For each kind: how llama-bench names it, and the bytes of a weight.
KINDS = {"f32": ("F32", 4), "bf16": ("BF16", 2), "q8": ("Q8_0", 34 / 32), "q4": ("Q4_0", 18 / 32)}
CACHE_MEGABYTES = (PROMPT + ANSWER) * 30 * 2 * 3 * 64 * 4 / 1e6
# With the chat template this has PROMPT tokens, and its answer has more than ANSWER.
LONG_MESSAGE = "Write a long story about a" + " very" * 89 + " old lighthouse."


def run(command: list[str], threads: int) -> tuple[str, float]:
    """What a command prints, and its peak memory."""
    env = os.environ | {name: str(threads) for name in ("RAYON_NUM_THREADS", "MKL_NUM_THREADS")}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env)
    assert process.stdout
    return process.stdout.read(), peak_megabytes(process)


def time_ours(program: str, kind: str, threads: int) -> dict[str, float]:
    return dict(json.loads(run([program, "time-chat", kind, str(PROMPT), str(ANSWER)], threads)[0]))


def time_llama(program: str, gguf: Path, kind: str, threads: int, flash: int) -> tuple[dict[str, float], float]:
    settings = f"-p {PROMPT} -n {ANSWER} -t {threads} -fa {flash} -r 1 -o json".split()
    printed, peak = run([program, "-m", str(gguf), *settings], threads)
    prompt, answer = json.loads(printed)
    name, size = KINDS[kind]
    pure = name in prompt["model_type"] and abs(prompt["model_size"] / (PARAMETERS * size) - 1) < 0.01
    assert pure, f"{gguf} is not SmolLM2-135M with every matrix in {name}"
    return {"prompt": prompt["avg_ts"], "answer": answer["avg_ts"]}, peak


def chat_peak(program: str, kind: str, threads: int) -> float:
    """That of the real command, with its tokenizer."""
    printed, peak = run([program, "chat", "--json", "--weights", kind, "--tokens", str(ANSWER), LONG_MESSAGE], threads)
    assert len(json.loads(printed)[0]["tokens"]) == ANSWER
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_bench", nargs="+", help="the path of llama-bench; of several builds, the best counts")
    parser.add_argument("gguf", type=Path, help="a folder with f32.gguf, bf16.gguf, q8.gguf and q4.gguf")
    parser.add_argument("--weights", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--program", help="our program, if it is built already")
    options = parser.parse_args()
    program = options.program or build()

    cases = [(kind, threads) for kind in options.weights for threads in options.threads]
    ours, theirs, their_peaks = defaultdict(list), defaultdict(list), defaultdict(list)
    for kind, threads in cases * options.turns:
        ours[kind, threads].append(time_ours(program, kind, threads))
        for llama_bench, flash in product(options.llama_bench, (0, 1)):
            rates, peak = time_llama(llama_bench, options.gguf / f"{kind}.gguf", kind, threads, flash)
            theirs[kind, threads].append(rates)
            their_peaks[kind].append(peak)

    print("| weights | threads | answer, tokens/s | llama.cpp | lead | prompt, tokens/s | llama.cpp | lead |")
    print("|---" + "|--:" * 7 + "|")
    for case in cases:
        best = [[max(rates[part] for rates in side[case]) for side in (ours, theirs)] for part in ("answer", "prompt")]
        print(f"| {case[0]} | {case[1]} |", *(f"{a:.1f} | {b:.1f} | {a / b:.2f} |" for a, b in best))

    print("\n| weights | with the cache, MB | our peak | ratio | llama.cpp's peak |\n|---" + "|--:" * 4 + "|")
    for kind in options.weights:
        needed = PARAMETERS * KINDS[kind][1] / 1e6 + CACHE_MEGABYTES
        peak = chat_peak(program, kind, max(options.threads))
        print(f"| {kind} | {needed:.0f} | {peak:.0f} | {peak / needed:.2f} | {min(their_peaks[kind]):.0f} |")


if __name__ == "__main__":
    main()
