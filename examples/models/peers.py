"""The PyTorch and ONNX Runtime sides of benchmark.py. The inputs and the protocol are those of src/timing.rs.

Needs numpy, torch, transformers, safetensors, huggingface_hub, onnx, onnxruntime and pillow. Each is imported only
where it is used, so that a contestant's peak memory is its own.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

REPOSITORIES = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "gpt2": "distilbert/distilgpt2",
    "resnet": "timm/resnet18.a1_in1k",
}
IDS = 1000 + 37 * np.arange(128, dtype=np.int64)[None]
PROMPT, NEW_TOKENS = [464, 1266, 835, 284, 2193, 257, 649, 3303, 318], 32
PIXELS = (np.arange(3 * 224 * 224, dtype=np.float32) % 251 / 125 - 1).reshape(1, 3, 224, 224)
Run = Callable[[], Any]


def cached_gpt2(weights: dict[str, Any], ids: Any, *past: Any) -> tuple[Any, ...]:
    """distilgpt2 with its cache as plain inputs and outputs, which is the form that ONNX needs."""
    import torch
    import torch.nn.functional as F

    def pair(name: str) -> tuple[Any, Any]:
        return weights[f"transformer.{name}.weight"], weights[f"transformer.{name}.bias"]

    def linear(x: Any, name: str) -> Any:
        return x @ pair(name)[0] + pair(name)[1]

    seen = torch.arange(past[0].shape[1] + ids.shape[0])
    positions, present = seen[past[0].shape[1] :], []
    mask = torch.where(seen > positions[:, None], -torch.inf, 0.0)
    x = weights["transformer.wte.weight"][ids] + weights["transformer.wpe.weight"][positions]
    for n in range(6):
        projected = linear(F.layer_norm(x, [768], *pair(f"h.{n}.ln_1")), f"h.{n}.attn.c_attn")
        q, k, v = projected.reshape(-1, 3, 12, 64).permute(1, 2, 0, 3)
        present += [torch.cat([past[2 * n], k], 1), torch.cat([past[2 * n + 1], v], 1)]
        mixed = (q @ present[-2].transpose(1, 2) / 8 + mask).softmax(-1) @ present[-1]
        x = x + linear(mixed.transpose(0, 1).reshape(-1, 768), f"h.{n}.attn.c_proj")
        wide = linear(F.layer_norm(x, [768], *pair(f"h.{n}.ln_2")), f"h.{n}.mlp.c_fc")
        x = x + linear(F.gelu(wide, approximate="tanh"), f"h.{n}.mlp.c_proj")
    return F.linear(F.layer_norm(x[-1:], [768], *pair("ln_f")), weights["transformer.wte.weight"]), *present


def prepare(model: str, scratch: str) -> dict[str, str]:
    """Downloads the weights, and fetches or exports the ONNX graph."""
    from huggingface_hub import hf_hub_download

    names = ["config.json", "model.safetensors"] + ([] if model == "resnet" else ["tokenizer.json"])
    folder = Path([hf_hub_download(REPOSITORIES[model], name) for name in names].pop()).parent
    if model == "minilm":
        return {"folder": str(folder), "onnx": hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")}

    import torch
    from reference.make_reference import resnet18
    from safetensors.torch import load_file

    weights, graph = load_file(folder / "model.safetensors"), f"{scratch}/{model}.onnx"
    module = torch.nn.Module()
    if model == "resnet":
        module.forward = lambda x: resnet18(weights, x)
        inputs, axes = {"pixels": torch.from_numpy(PIXELS)}, {}
    else:
        module.forward = lambda *arguments: cached_gpt2(weights, *arguments)
        inputs = {"ids": torch.tensor(PROMPT)} | {f"past{n}": torch.zeros(12, 2, 64) for n in range(12)}
        axes = {"ids": {0: "new"}} | {f"past{n}": {1: "past"} for n in range(12)}
    warnings.simplefilter("ignore")  # The tracing exporter is noisy; benchmark.py checks its graph's results.
    torch.onnx.export(module, tuple(inputs.values()), graph, input_names=list(inputs), dynamic_axes=axes,
                      opset_version=20, dynamo=False)  # fmt: skip
    return {"folder": str(folder), "onnx": graph}


def greedy(step: Callable[[list[int], Any], tuple[int, Any]]) -> list[int]:
    tokens: list[int] = []
    cache = None
    for _ in range(NEW_TOKENS):
        token, cache = step(tokens[-1:] or PROMPT, cache)
        tokens.append(token)
    return tokens


def with_torch(model: str, folder: str) -> Run:
    import torch
    from reference.make_reference import resnet18
    from safetensors.torch import load_file
    from transformers import AutoModel, AutoModelForCausalLM, logging

    # Cloning aligns the weights, which may be misaligned views of the mapped file.
    if model == "resnet":
        weights = {name: tensor.clone() for name, tensor in load_file(f"{folder}/model.safetensors").items()}
        return torch.inference_mode()(lambda: resnet18(weights, torch.from_numpy(PIXELS))[0])

    logging.disable_progress_bar()
    network = (AutoModel if model == "minilm" else AutoModelForCausalLM).from_pretrained(folder)
    for parameter in network.parameters():
        parameter.data = parameter.data.clone()

    def embed() -> Any:
        return torch.nn.functional.normalize(network(torch.from_numpy(IDS)).last_hidden_state.mean(1))[0]

    def step(ids: list[int], cache: Any) -> tuple[int, Any]:
        output = network(torch.tensor([ids]), past_key_values=cache, use_cache=True, logits_to_keep=1)
        return int(output.logits[0, -1].argmax()), output.past_key_values

    return torch.inference_mode()(embed if model == "minilm" else lambda: greedy(step))


def with_onnx(model: str, graph: str) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def embed() -> Any:
        inputs = {"input_ids": IDS, "attention_mask": np.ones_like(IDS), "token_type_ids": np.zeros_like(IDS)}
        pooled = session.run(None, inputs)[0][0].mean(0)
        return pooled / np.linalg.norm(pooled)

    def step(ids: list[int], cache: Any) -> tuple[int, Any]:
        past = {f"past{n}": part for n, part in enumerate(cache or [np.zeros((12, 0, 64), np.float32)] * 12)}
        logits, *cache = session.run(None, {"ids": np.array(ids), **past})
        return int(logits.argmax()), cache

    runs: dict[str, Run] = {
        "minilm": embed,
        "gpt2": lambda: greedy(step),
        "resnet": lambda: session.run(None, {"pixels": PIXELS})[0][0],
    }
    return runs[model]


def serve(run: Run) -> None:
    for _ in sys.stdin:
        times: list[float] = []
        while sum(times) < 0.5:
            start = time.perf_counter()
            result = run()
            times.append(time.perf_counter() - start)
        print(json.dumps({"seconds": min(times), "result": [float(x) for x in result]}), flush=True)


if __name__ == "__main__":
    role, name, path = sys.argv[1:]
    if role == "prepare":
        print(json.dumps(prepare(name, path)))
    else:
        serve((with_torch if role == "torch" else with_onnx)(name, path))
