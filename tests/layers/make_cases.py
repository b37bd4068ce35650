"""Writes cases.jsonl. Each case's results are the operation's, and then the gradient of each operand.

The gradients are those of the sum of the result's elements, where the one at flat position i counts i % 7 - 2 times.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from torch_cases import case, draw, save

cases = []


def add(op, arguments, operands, function):
    def answer(*operands):
        operands = [each.clone().requires_grad_() for each in operands]
        result = function(*operands)
        counts = (torch.arange(result.numel()) % 7 - 2).reshape(result.shape)
        return result, *torch.autograd.grad((result * counts).sum(), operands)

    cases.append(case(op, arguments, operands, answer))


def rotary(pairs, turned, base, start, shape):
    def function(x):
        frequencies = base ** (-torch.arange(0, turned, 2).double() / turned)
        angles = torch.outer(start + torch.arange(x.shape[-2]).double(), frequencies)
        parts = x[..., :turned].chunk(2, -1) if pairs == "halves" else (x[..., 0:turned:2], x[..., 1:turned:2])
        z = torch.complex(*parts) * torch.polar(torch.ones_like(angles), angles)
        front = torch.cat([z.real, z.imag], -1) if pairs == "halves" else torch.view_as_real(z).flatten(-2)
        return torch.cat([front, x[..., turned:]], -1)

    add("rotary", {"pairs": pairs, "turned": turned, "base": base, "start": start}, [draw(*shape)], function)


def index_add(axis, index, shape, source):
    def function(x, values):
        wanted = [*x.shape]
        wanted[axis] = len(index)
        return x.index_add(axis, torch.tensor(index, dtype=torch.long), values.expand(wanted))

    add("index_add", {"axis": axis, "index": index}, [draw(*shape), draw(*source)], function)


def unfold(axis, size, step, shape):
    add("unfold", {"axis": axis, "size": size, "step": step}, [draw(*shape)], lambda x: x.unfold(axis, size, step))


def patches(size, step, shape):
    add("patches", {"size": size, "step": step}, [draw(*shape)], lambda x: F.unfold(x, size, stride=step))


def group_norm(groups, shape, channels, shift=0):
    operands = [draw(*shape) + shift, draw(channels), draw(channels)]
    add("group_norm", {"groups": groups}, operands, lambda x, weight, bias: F.group_norm(x, groups, weight, bias, 1e-5))


def interpolate(mode, size, shape):
    def function(x):
        if mode == "nearest":  # In f64, which element PyTorch reads depends on which of its kernels runs.
            return F.interpolate(x.float(), size).double()
        return F.interpolate(x, size, mode="linear" if len(size) == 1 else "bilinear", align_corners=mode == "corners")

    add("interpolate", {"mode": mode, "size": size}, [draw(*shape)], function)


def pad(mode, widths, shape):
    def function(x):
        name = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}[mode]
        flat = [width for pair in reversed(widths) for width in pair]
        return F.pad(x, flat, name, 0.5 if mode == "constant" else None)

    add("pad_axes", {"mode": mode, "widths": widths}, [draw(*shape)], function)


def pad_as_numpy(mode, widths, shape):
    def function(x):
        return x.take(torch.from_numpy(np.pad(np.arange(x.numel()).reshape(shape), widths, mode)))

    add("pad_axes", {"mode": mode, "widths": widths}, [draw(*shape)], function)


for pairs in ["halves", "interleaved"]:
    rotary(pairs, 8, 1e4, 0, [2, 3, 8])
    rotary(pairs, 20, 1e5, 5000, [2, 1, 20])
    rotary(pairs, 4, 100.0, 3, [2, 1, 2, 7])
    rotary(pairs, 2, 1e4, 1, [0, 2])
    rotary(pairs, 4, 1e4, 0, [4])

index_add(0, [2, 0, 2, 2], [3, 4], [4, 4])
index_add(-1, [1, 1, 3], [2, 4], [2, 3])
index_add(1, [0, 2, 0], [2, 3, 2], [2, 3, 2])
index_add(1, [1, 1], [2, 3, 2], [2])
index_add(0, [], [2, 2], [0, 2])
index_add(0, [0, 3], [3], [2])
index_add(0, [0, 1], [3, 2], [3, 2])

for arguments in [(0, 3, 1, [5]), (0, 2, 3, [7, 2]), (-1, 4, 2, [2, 9]), (1, 3, 9, [2, 3, 2]), (0, 0, 2, [3])]:
    unfold(*arguments)
for arguments in [(0, 4, 1, [3]), (0, 1, 0, [3]), (2, 1, 1, [3, 3]), (1, 2, 1, [0, 3]), (0, 5, 1, [6])]:
    unfold(*arguments)
patches([2, 3], [1, 2], [2, 2, 3, 5])

for groups in [1, 2, 4, 3]:
    group_norm(groups, [2, 4, 3], 4)
group_norm(2, [1, 4, 3, 5], 4, shift=100)
group_norm(2, [3, 6], 6)
group_norm(2, [2, 4, 3], 3)
group_norm(1, [4], 4)

for mode in ["nearest", "bilinear", "corners"]:
    for size, shape in [([6, 8], [1, 2, 3, 4]), ([2, 3], [2, 1, 5, 7]), ([7, 2], [1, 1, 3, 5]), ([1, 1], [1, 1, 4, 3])]:
        interpolate(mode, size, shape)
    for size, shape in [([3, 4], [1, 1, 1, 1]), ([3, 5], [1, 1, 3, 2]), ([2, 2], [1, 1, 0, 2]), ([11], [1, 2, 4])]:
        interpolate(mode, size, shape)
    interpolate(mode, [5, 2], [1, 1, 3, 2])
for old, new in [(14, 46), (26, 22), (2, 82), (6, 74)]:
    interpolate("nearest", [new], [1, 1, old])

for mode in ["constant", "edge", "reflect", "wrap"]:
    pad(mode, [[2, 1]], [1, 2, 4])
    pad(mode, [[1, 2], [3, 0]], [1, 2, 3, 4])
    pad(mode, [[1, 0], [0, 0], [1, 1]], [1, 1, 2, 2, 3])
pad("constant", [[1, 1], [0, 2]], [0, 2])
for mode in ["edge", "reflect", "symmetric", "wrap"]:
    pad_as_numpy(mode, [[9, 11]], [3])
    pad_as_numpy(mode, [[3, 2], [5, 1]], [1, 2])
    pad_as_numpy(mode, [[1, 7], [0, 0]], [4, 2])
    pad_as_numpy(mode, [[0, 0], [1, 1]], [0, 2])
    pad_as_numpy(mode, [[1, 0], [0, 0]], [0, 2])

save(Path(__file__).with_name("cases.jsonl"), cases)
