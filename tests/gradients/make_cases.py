"""Writes cases.jsonl. Each case's results are the operation's, and then the gradient of each operand.

The gradients are those of the sum of the result's elements, where the one at flat position i counts i % 7 - 2 times.
"""

# Each closure is called before its loop moves on.
# ruff: noqa: B023, SIM905

import math
import sys
from pathlib import Path

import einops
import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from torch_cases import case, draw, save

cases = []
NAN, INF = math.nan, math.inf


def of(*values):
    return torch.tensor(values, dtype=torch.float64)


def add(op, arguments, operands, function):
    def answer(*operands):
        operands = [each.clone().requires_grad_() for each in operands]
        result = function(*operands)
        counts = (torch.arange(result.numel()) % 7 - 2).reshape(result.shape)
        return result, *torch.autograd.grad((result * counts).sum(), operands, materialize_grads=True)

    cases.append(case(op, arguments, operands, answer))


UNARY = {
    "exp_m1": torch.expm1,
    "ln": torch.log,
    "ln_1p": torch.log1p,
    "recip": torch.reciprocal,
    "silu": F.silu,
    "gelu": F.gelu,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "clamp": lambda x: x.clamp(-0.5, 1),
}
for (
    name
) in """neg abs relu square sign floor ceil trunc round sqrt exp log2 log10 sin cos tan asin acos atan sinh cosh tanh
asinh acosh atanh erf sigmoid""".split():
    UNARY[name] = getattr(torch, name)
for name, function in UNARY.items():
    add(name, [], [of(0, 0, 0.125, 1, -1, -0.5, 0.75, 1.5, -2.25, 6, -7, 30, -30)], function)
for name in ["relu", "abs", "clamp", "exp", "sigmoid", "tanh"]:
    add(name, [], [of(NAN, INF, 1, -INF)], UNARY[name])

BINARY = {
    "add": torch.add,
    "sub": torch.sub,
    "mul": torch.mul,
    "div": torch.div,
    "rem": torch.fmod,
    "div_floor": lambda a, b: torch.div(a, b, rounding_mode="floor"),
    "mod_floor": torch.remainder,
    "next_after": torch.nextafter,
}
for name in ["maximum", "minimum", "pow", "atan2", "hypot", "logaddexp", "copysign"]:
    BINARY[name] = getattr(torch, name)
for name, function in BINARY.items():
    add(name, [], [draw(2, 1, 2, low=0.25), draw(3, 1, low=0.25)], function)
    add(name, [], [of(1, -2, 3, -1.5, 0.5, 0, 2), of(1, -2, 3, 2, -0.25, 2, -3)], function)
for name in ["add", "sub", "mul", "div"]:
    for left, right in [((), (3,)), ((2, 3), ()), ((), ()), ((0, 3), (3,)), ((2, 3), (2,))]:
        add(name, [], [draw(*left), draw(*right, low=0.5)], BINARY[name])
for name in ["maximum", "minimum"]:
    add(name, [], [of(NAN, 1, 0, INF), of(1, NAN, 0, INF)], BINARY[name])
for name in ["pow", "atan2", "copysign", "div"]:
    add(name, [], [of(0, 0, 1, 0, 2), of(0, 1, 1, 0.5, 0)], BINARY[name])
for exponent in [0, 1, 2, 3, 0.5, -1, 1.5]:
    add("pow", [], [of(0, 0.25, 1, 2), of(exponent)[0]], torch.pow)
add("scale_shift", [], [draw(2, 3), draw(3), draw(2, 1)], lambda x, a, b: x * a + b)

REDUCTIONS = {
    "sum": torch.sum,
    "mean": torch.mean,
    "max": torch.amax,
    "min": torch.amin,
    "prod": torch.prod,
    "logsumexp": torch.logsumexp,
    "norm": lambda x, axis, keep: torch.linalg.vector_norm(x, 2, axis, keep),
    "var": lambda x, axis, keep: x.var(axis, correction=0, keepdim=keep),
    "std": lambda x, axis, keep: x.std(axis, correction=0, keepdim=keep),
    "var_corrected": lambda x, axis, keep: x.var(axis, keepdim=keep),
    "std_corrected": lambda x, axis, keep: x.std(axis, keepdim=keep),
    "nansum": torch.nansum,
    "nanmean": torch.nanmean,
}
KINKS = of([0, 0, 0], [2, 0, 3], [1, 2, 3], [0, 5, 0], [2, 2, 1], [4, 4, 4])
for name, function in REDUCTIONS.items():
    add(name, [1], [KINKS], lambda x: function(x, 1, False))
    add(name, [0], [draw(3, 2, 2)], lambda x: function(x, 0, False))
    add(name, [2], [draw(3, 2)], lambda x: function(x, 2, False))
    add(name + "_keepdim", [-2], [draw(2, 3, 2)], lambda x: function(x, -2, True))
    add(name + "_all", [], [draw(2, 3)], lambda x: function(x.flatten(), 0, False))
for name in ["sum", "mean", "max", "min", "nanmean"]:
    add(name + "_axes", [2, 0], [draw(2, 3, 2).round()], lambda x: REDUCTIONS[name](x, (2, 0), False))
for name in ["nansum", "nanmean"]:
    add(name, [1], [of([1, NAN, 2], [NAN, NAN, 3])], lambda x: REDUCTIONS[name](x, 1, False))
add("nanmax", [1], [of([2, NAN, 2], [NAN, 1, 3])], lambda x: x.nan_to_num(-INF).amax(1))
add("nanmin", [1], [of([2, NAN, 2], [NAN, 1, 3])], lambda x: x.nan_to_num(INF).amin(1))
add("max_all", [], [of(1, NAN, 2)], torch.max)
add("logsumexp", [1], [of([-INF, 1, 500], [-INF, 0, 0])], lambda x: x.logsumexp(1))
for name in ["sum", "prod", "max"]:
    add(name, [1], [draw(2, 0)], lambda x: REDUCTIONS[name](x, 1, False))

for name in ["softmax", "log_softmax", "cumsum"]:
    for shape, axis in [((2, 3), -1), ((2, 11), 1), ((3, 2, 2), 0), ((2, 0), 1)]:
        add(name, [axis], [draw(*shape)], lambda x: getattr(x, name)(axis))
add("softmax", [0], [of(1, -INF, 2, 0, -INF, 1, 1, 3, 0)], lambda x: x.softmax(0))
for shape in [(2, 2, 3), (2, 11), (1,), (0, 3)]:
    x, weight, bias = draw(*shape), draw(shape[-1]), draw(shape[-1])
    add("layer_norm", [], [x, weight, bias], lambda x, w, b: F.layer_norm(x, w.shape, w, b, 0.125))
    add("rms_norm", [], [x, weight], lambda x, w: F.rms_norm(x, w.shape, w, 0.125))

for left, right in [
    ((2, 3), (3, 4)),
    ((3,), (3, 2)),
    ((2, 3), (3,)),
    ((3,), (3,)),
    ((2, 2, 3), (3, 2)),
    ((2, 3), (2, 3, 2)),
    ((2, 1, 2, 3), (2, 3, 2)),
    ((2, 2, 3), (3,)),
    ((3,), (2, 3, 2)),
    ((2, 0), (0, 3)),
    ((0, 2), (2, 3)),
    ((2, 3), (2, 3)),
]:
    add("matmul", [], [draw(*left), draw(*right)], torch.matmul)
for left, right in [((3, 2), (4, 3)), ((2, 3, 2), (2, 3)), ((3, 2), (2, 2, 3))]:
    add("matmul_of_transposes", [], [draw(*left), draw(*right)], lambda a, b: a.mT @ b.mT)
for shape in [(3,), (4, 3), (2, 2, 3), (0, 3)]:
    add("linear", [], [draw(*shape), draw(2, 3), draw(2)], F.linear)
add("dot", [], [draw(3), draw(3)], torch.dot)
add("outer", [], [draw(3), draw(2)], torch.outer)
add("cross", [], [draw(2, 3), draw(3)], lambda a, b: torch.linalg.cross(a, b[None]))
add("trace", [], [draw(3, 3)], torch.trace)
for left, right in [((3, 3), (3,)), ((3, 3), (3, 2)), ((2, 3, 3), (2, 3, 2)), ((3, 3), (2, 3, 1)), ((2, 3, 3), (3,))]:
    add("solve", [], [draw(*left) + 5 * torch.eye(3), draw(*right)], torch.linalg.solve)
add("solve", [], [torch.ones(2, 2).double(), draw(2)], torch.linalg.solve)
add("inverse", [], [draw(2, 2, 2) + 5 * torch.eye(2)], torch.linalg.inv)

for pattern, *shapes in [
    ("ij,jk->ik", (2, 3), (3, 2)),
    ("bqe,bke->bqk", (2, 2, 3), (2, 1, 3)),
    ("ii->i", (3, 3)),
    ("ii", (3, 3)),
    ("ij->", (2, 3)),
    ("ij->ji", (2, 3)),
    ("iji,j->j", (2, 3, 2), (3,)),
    ("ijji,ik->jk", (2, 2, 2, 2), (2, 3)),
    ("iii,i", (2, 2, 2), (2,)),
    ("ij,k->k", (2, 3), (2,)),
    ("ij,ij->i", (2, 1), (2, 3)),
    ("ij,ij->i", (2, 3), (1, 1)),
    ("...ij,...j->...i", (2, 1, 2, 3), (2, 3)),
    ("i,ij,j", (2,), (2, 3), (3,)),
    (",i->i", (), (3,)),
    ("ij,jk->ik", (2, 0), (0, 3)),
    ("ij,jk->ik", (2, 3), (2, 3)),
]:
    add("einsum", [pattern], [draw(*shape) for shape in shapes], lambda *operands: torch.einsum(pattern, *operands))
for pattern, shape in [("a (b k) -> (k a) b", (2, 6)), ("a b -> b k a", (2, 3)), ("a b -> (a k b)", (2, 3))]:
    add("rearrange", [pattern], [draw(*shape)], lambda x: einops.repeat(x, pattern, k=2))
for name in ["sum", "mean", "max", "min", "prod"]:
    pattern = "a (b k) -> b a"
    add("reduce_" + name, [pattern], [draw(2, 6).round()], lambda x: einops.reduce(x, pattern, name, k=2))

for name, arguments, function in [
    ("t", [], lambda x: x.mT),
    ("transpose", [0, 2], lambda x: x.transpose(0, 2)),
    ("permute", [1, 2, 0], lambda x: x.permute(1, 2, 0)),
    ("moveaxis", [0, -1], lambda x: x.moveaxis(0, -1)),
    ("flip", [1], lambda x: x.flip(1)),
    ("reshape", [4, 3], lambda x: x.reshape(4, 3)),
    ("reshape", [5], lambda x: x.reshape(5)),
    ("flatten_from", [1], lambda x: x.flatten(1)),
    ("unsqueeze", [1], lambda x: x.unsqueeze(1)),
    ("broadcast_to", [2, 2, 3, 2], lambda x: x.expand(2, 2, 3, 2)),
    ("narrow", [1, 1, 2], lambda x: x.narrow(1, 1, 2)),
    ("narrow", [1, 2, 2], lambda x: x.narrow(1, 2, 2)),
    ("slice_step", [1, -2], lambda x: x.flip(1)[:, ::2]),
    ("index_axis", [1, 2], lambda x: x[:, 2]),
    ("at", [], lambda x: x[-1, None, 1:].flip(-1)),
    ("diagonal_at", [-1], lambda x: x.diagonal(-1, -2, -1)),
    ("chunk", [1, 2], lambda x: x.chunk(2, 1)[0] * x.chunk(2, 1)[1]),
    ("unbind", [0], lambda x: x[0] * x[1]),
    ("pad", [1, 2, 1], lambda x: F.pad(x, (0, 0, 2, 1), value=0.5)),
    ("repeat", [2, 1, 2], lambda x: x.repeat(2, 1, 2)),
    ("repeat_interleave", [1, 2], lambda x: x.repeat_interleave(2, 1)),
    ("roll", [1, -4], lambda x: x.roll(-4, 1)),
    ("diff", [1], lambda x: x.diff(dim=1)),
    ("tril", [-1], lambda x: x.tril(-1)),
    ("triu", [0], lambda x: x.triu(0)),
    ("masked_fill", [], lambda x: x.masked_fill(x > 0, 0.5)),
    ("index_select", [1, 2, 0, 2], lambda x: x[:, [2, 0, 2]]),
    ("index_select", [1, 3], lambda x: x[:, [3]]),
    ("take", [7, 0, 7, 11], lambda x: x.take(torch.tensor([7, 0, 7, 11]))),
    ("gather", [1, 2, 0, 2, 1], lambda x: x.gather(1, torch.tensor([2, 0, 2, 1]).reshape(1, 4, 1).expand(2, 4, 2))),
]:
    add(name, arguments, [draw(2, 3, 2)], function)
add("embedding", [2, 0, 2, 2], [draw(4, 3)], lambda x: F.embedding(torch.tensor([[2, 0], [2, 2]]), x))
add("select", [], [draw(2, 3), draw(3)], lambda a, b: torch.where(a > b, a, b))
add("select", [], [of(NAN, 1, 2), of(0)[0]], lambda a, b: torch.where(a > b, a, b))
add("cat", [1], [draw(2, 1), draw(2, 0), draw(2, 3)], lambda *parts: torch.cat(parts, 1))
add("stack", [-1], [draw(2, 2), draw(2, 2), draw(2, 2)], lambda *parts: torch.stack(parts, -1))

save(Path(__file__).with_name("cases.jsonl"), cases)
