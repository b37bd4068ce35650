"""Checks the models against PyTorch's results in reference/, and the messages for bad input.

Needs only Python's standard library. Run it from anywhere: python3 examples/models/check.py
"""

import json
import os
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REFERENCE = json.loads((HERE / "reference/reference.json").read_text())


def build() -> str:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    lines = subprocess.run(command, cwd=HERE, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return str(next(path for line in lines if (path := json.loads(line).get("executable"))))


def output(*command: str, typed: str = "") -> str:
    return subprocess.check_output(command, cwd=HERE / "reference", input=typed, encoding="utf-8")


def results(program: str, command: str, *arguments: str, typed: str = "") -> list[dict[str, Any]]:
    return list(json.loads(output(program, command, "--json", *arguments, typed=typed)))


def distance(got: list[float], want: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(got, want, strict=True))


def check_results(program: str) -> None:
    texts = [entry["text"] for entry in REFERENCE["embed"]]
    for got, want in zip(results(program, "embed", *texts), REFERENCE["embed"], strict=True):
        error = distance(got["embedding"], want["embedding"])
        print(f"embed: within {error:.1e}")
        assert got["text"] == want["text"] and error <= 1e-4

    for want in REFERENCE["generate"]:
        (got,) = results(program, "generate", "--tokens", str(len(want["tokens"])), want["prompt"])
        assert all(got[key] == want[key] for key in ("prompt", "tokens", "text")), got
        assert abs(got["least_margin"] - want["least_margin"]) <= 2e-3, got
        streamed = subprocess.check_output([program, "generate", "--tokens", "32", want["prompt"]], text=True)
        assert streamed == want["prompt"] + want["text"] + "\n", streamed
        print("generate: the same tokens")

    for want in REFERENCE["classify"]:
        (got,) = results(program, "classify", want["image"])
        error = distance(got["logits"], want["logits"])
        print(f"classify: within {error:.1e}")
        assert got["image"] == want["image"] and got["classes"] == want["classes"] and error <= 2e-3

    # A prompt that spans several blocks of keys must lead where reading token by token does.
    prompt = "one two three four five " * 50 + "and"
    (whole,) = results(program, "generate", "--tokens", "12", prompt)
    (start,) = results(program, "generate", "--tokens", "8", prompt)
    (rest,) = results(program, "generate", "--tokens", "4", prompt + start["text"])
    assert start["tokens"] + rest["tokens"] == whole["tokens"], (whole, start, rest)

    empty, cut, longer = (entry["embedding"] for entry in results(program, "embed", "", "a " * 254, "a " * 254 + "cat"))
    assert abs(sum(x * x for x in empty) - 1) < 1e-5 and distance(cut, longer) < 1e-6


def check_chat(program: str) -> None:
    for turns in REFERENCE["chat"]:
        # One message is given as the prompt, and several on standard input.
        messages = [turn["message"] for turn in turns]
        prompt, typed = (messages, "") if len(messages) == 1 else ([], "\n\n".join(messages))
        for kind in ("f32", "bf16"):
            answers = results(program, "chat", "--tokens", "32", "--weights", kind, *prompt, typed=typed)
            for got, want in zip(answers, turns, strict=True):
                assert got["tokens"] == want["tokens"] and got["text"] == want["text"], (kind, got)
                assert got["tokens_per_second"] > 0, got
        print("chat: the same tokens")

    # Some of this answer's characters span tokens, and it is also cut inside one.
    (want,) = next(turns for turns in REFERENCE["chat"] if not turns[0]["text"].isascii())
    assert output(program, "chat", want["message"]) == want["text"] + "\n"
    cut = output(program, "chat", "--tokens", str(len(want["tokens"]) - 1), want["message"])
    assert cut == want["text"][:-1] + "\N{REPLACEMENT CHARACTER}\n", cut

    # The second message would fit the context alone.
    command, typed = [program, "chat", "--json", "--tokens", "8"], "Hello\n" + "word " * 8150
    run = subprocess.run(command, input=typed, check=False, capture_output=True, text=True)
    assert run.returncode == 1 and "the conversation is too long" in run.stderr and len(json.loads(run.stdout)) == 1, run

    def sample(temperature: str, seed: str) -> str:
        settings = ["--weights", "q8", "--tokens", "12", "--temperature", temperature, "--seed", seed]
        return output(program, "chat", *settings, "Tell me a story.")

    assert sample("1", "1") == sample("1", "1") != sample("1", "2") and sample("1e-40", "1") == sample("0", "2")

    want = REFERENCE["perplexity"]
    for kind, peer, tolerance in [("f32", "f32", 1e-4), ("q8", "f32", 0.01), ("q4", "q4", 1e-3)]:
        (got,) = results(program, "perplexity", "--weights", kind, want["file"])
        print(f"perplexity: {got['perplexity']:.3f} with {kind}, where PyTorch has {want[peer]:.3f} with {peer}")
        assert got["tokens"] == want["tokens"] and abs(got["perplexity"] / want[peer] - 1) <= tolerance


class CutShort(BaseHTTPRequestHandler):
    """A hub whose downloads break off."""

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nshort")


def check_messages(program: str) -> None:
    def refuses(arguments: list[str], message: str, typed: str = "", **environment: str) -> None:
        env = os.environ | environment
        run = subprocess.run([program, *arguments], check=False, capture_output=True, text=True, env=env, input=typed)
        assert run.returncode == 1 and message in run.stderr and not run.stdout, run

    refuses(["chat", "word " * 8200], "context holds 8192")
    refuses(["chat", "--json"], "context holds 8192", typed="word " * 10_000_000)
    refuses(["chat", "--temperature", "-1", "Hello"], "--temperature")
    refuses(["generate", ""], "the prompt is empty")
    refuses(["generate", "word " * 1100], "context holds 1024")
    refuses(["generate", "--tokens", "1024", "two words"], "context holds 1024")
    refuses(["classify", str(HERE / "Cargo.toml")], "cannot read the image")
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), CutShort) as hub:
        refuses(["classify", f"{folder}/absent.png"], "absent.png")
        refuses(["embed", "--model-dir", folder, "text"], "tokenizer.json")
        threading.Thread(target=hub.handle_request, daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        refuses(["embed", "text"], "cannot download", HF_ENDPOINT=endpoint, XDG_CACHE_HOME=folder, HOME=folder,
                NO_PROXY="127.0.0.1")  # fmt: skip
        assert not any(path.is_file() for path in Path(folder).rglob("*"))
    print("bad input: clear messages")


if __name__ == "__main__":
    executable = build()
    check_results(executable)
    check_chat(executable)
    check_messages(executable)
