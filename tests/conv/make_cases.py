"""Writes cases.jsonl: convolutions and pooling from PyTorch, each with its result and the gradients of its operands."""

import math
import sys
from pathlib import Path

import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from torch_cases import case, draw, rng, save


def with_gradients(function):
    def answer(*operands):
        result = function(*(each.requires_grad_() for each in operands))
        upstream = (torch.arange(result.numel(), dtype=torch.float64) * 7 % 11 - 5).reshape(result.shape)
        return (result, *torch.autograd.grad(result, operands, upstream))

    return answer


def convolution(op, shapes, **settings):
    axes = int(op[-2])
    settings = {"stride": [1] * axes, "padding": [0] * axes, "dilation": [1] * axes, "groups": 1} | settings
    operands = [(draw(*shape) * 2).round() for shape in shapes]
    return case(op, settings, operands, with_gradients(lambda *each: getattr(F, op)(*each, **settings)))


def random_convolution(op):
    def each(*options):
        return [rng.choice(options) for _ in range(int(op[-2]))]

    groups, reads, writes = rng.choice([1, 1, 2]), rng.randint(1, 2), rng.randint(1, 2)
    settings = {"stride": each(1, 2, 2, 3), "padding": each(0, 0, 1, 2), "dilation": each(1, 1, 2), "groups": groups}
    weight = [groups * writes, reads]
    if "transpose" in op:
        weight = [groups * reads, writes]
        settings["output_padding"] = each(0, 0, 0, 1)
    shapes = [
        [rng.randint(1, 2), groups * reads, *each(1, 2, 3, 4, 5)],
        weight + each(1, 2, 3, 3, 4),
        [groups * writes],
    ]
    return convolution(op, shapes[: rng.choice([2, 3, 3])], **settings)


def pooling(op, image, window, stride, padding):
    settings = {"window": window, "stride": stride, "padding": padding}
    return case(op, settings, [image], with_gradients(lambda x: getattr(F, op)(x, window, stride, padding)))


def adaptive(shape, bins):
    answer = with_gradients(lambda x: F.adaptive_avg_pool2d(x, bins))
    return case("adaptive_avg_pool2d", {"bins": bins}, [draw(*shape)], answer)


def tied(*shape, values):
    return torch.tensor(rng.choices(values, k=math.prod(shape)), dtype=torch.float64).reshape(shape)


COUNTS = {"conv1d": 12, "conv2d": 24, "conv_transpose1d": 30, "conv_transpose2d": 40}
cases = [random_convolution(op) for op, count in COUNTS.items() for _ in range(count)]
cases += [
    convolution("conv2d", [[1, 2, 3, 3], [3, 2, 1, 1], [2]]),
    convolution("conv1d", [[0, 2, 3], [3, 2, 2], [3]]),
    convolution("conv_transpose1d", [[0, 2, 3], [2, 3, 2], [3]]),
    convolution("conv_transpose1d", [[1, 2, 0], [2, 3, 2]]),
    convolution("conv_transpose1d", [[1, 2, 3], [3, 2, 2]]),
    convolution("conv_transpose1d", [[1, 3, 3], [3, 2, 2]], groups=2),
    convolution("conv_transpose1d", [[1, 2, 3], [2, 3, 2], [2]]),
    convolution("conv_transpose1d", [[1, 1, 2], [1, 1, 2], [1]], dilation=[4], output_padding=[3]),
    convolution("conv_transpose1d", [[1, 1, 3], [1, 1, 5], [1]], stride=[6], dilation=[4], padding=[7]),
]
WINDOWS = [([2, 2], [2, 2], [0, 0]), ([3, 3], [2, 2], [1, 1]), ([2, 3], [1, 4], [1, 0]), ([5, 1], [1, 1], [2, 0])]
for window in WINDOWS:
    cases.append(pooling("avg_pool2d", draw(2, 1, 5, 7), *window))
    for values in [[0, 1, 2], [-math.inf] * 5 + [0], [math.nan, math.inf, 1, 1, 0]]:
        cases.append(pooling("max_pool2d", tied(1, 2, 5, 7, values=values), *window))
cases += [adaptive([1, 2, 6, 5], bins) for bins in [[1, 1], [3, 5], [4, 3], [7, 8], [1, 5], [2, 1]]]
cases.append(adaptive([1, 1, 0, 3], [2, 2]))
save(Path(__file__).with_name("cases.jsonl"), cases)
