"""Writes cases.jsonl from PyTorch's scaled_dot_product_attention.

The operands are queries, keys, values, perhaps a mask of ones and zeros or a bias, and last a gradient of the result.
The results are the attention, and then the gradients of the queries, keys, values and bias.
"""

import math
import sys
import warnings
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from torch_cases import case, draw, save

warnings.filterwarnings("ignore", "Lower right causal bias")


def attention(form, q, k, v, mask=None, scale=None):
    def attend(q, k, v, given=None):
        if form == "causal":
            given = causal_lower_right(q.shape[-2], k.shape[-2])
        elif form == "mask":
            given = given != 0
        # The fused kernel refuses some masks that broadcast, and misses some shapes that are wrong.
        with sdpa_kernel(SDPBackend.MATH):
            return torch.nn.functional.scaled_dot_product_attention(
                q, k, v, attn_mask=given, scale=scale, enable_gqa=min(q.dim(), k.dim()) > 2
            )

    def answer(*operands):
        *inputs, gradient = operands
        leaves = [each.requires_grad_() for each in inputs[: 4 if form == "bias" else 3]]
        result = attend(*inputs)
        return result, *torch.autograd.grad(result, leaves, gradient, materialize_grads=True)

    operands = [draw(*q), draw(*k), draw(*v), *([] if mask is None else [mask])]
    try:
        gradient = draw(*attend(*operands).shape)
    except (RuntimeError, IndexError):
        gradient = draw()
    return case(form, {"scale": scale}, [*operands, gradient], answer)


def flags(*shape):
    return (draw(*shape) > -0.75).double()


def bias(*shape):
    return draw(*shape).masked_fill(draw(*shape) < -1.25, -math.inf)


SHAPES = [
    ([3, 4], [5, 4], [5, 2]),
    ([2, 4, 3], [2, 4, 3], [2, 4, 3]),
    ([6, 1, 5], [2, 7, 5], [2, 7, 3]),
    ([2, 4, 3, 2], [2, 1, 5, 2], [2, 1, 5, 3]),
    ([2, 11, 3], [1, 18, 3], [1, 18, 2]),
    # More queries than keys, and a single key.
    ([2, 5, 2], [2, 3, 2], [2, 3, 2]),
    ([1, 3, 2], [1, 1, 2], [1, 1, 2]),
    # Batches that broadcast.
    ([2, 2, 2, 3], [1, 2, 3, 3], [1, 2, 3, 2]),
    ([1, 2, 2, 2, 3], [3, 1, 1, 3, 3], [3, 1, 1, 3, 2]),
    # No keys, queries, batch, or width of either kind.
    ([2, 3, 2], [2, 0, 2], [2, 0, 4]),
    ([2, 0, 2], [2, 3, 2], [2, 3, 4]),
    ([0, 2, 3, 2], [0, 2, 3, 2], [0, 2, 3, 2]),
    ([2, 3, 0], [2, 3, 0], [2, 3, 2]),
    ([2, 3, 2], [2, 3, 2], [2, 3, 0]),
    # Refused.
    ([3], [3], [3]),
    ([4, 2, 3], [3, 2, 3], [3, 2, 3]),
    ([2, 2, 3], [4, 2, 3], [4, 2, 3]),
    ([2, 2, 3], [2, 2, 4], [2, 2, 3]),
    ([2, 2, 3], [2, 4, 3], [2, 5, 3]),
    ([2, 1, 2, 3], [3, 1, 2, 3], [3, 1, 2, 3]),
]
GROUPED = ([2, 4, 3, 2], [2, 2, 5, 2], [2, 2, 5, 2])
MASKS = [[], [5], [3, 1], [3, 5], [4, 1, 5], [2, 1, 1, 5], [2, 4, 3, 5], [4], [2, 3, 5], [2, 1, 1, 1, 5]]

cases = [attention(form, *shapes) for form in ("plain", "causal") for shapes in SHAPES]
for shape, scale in zip(MASKS, [None, 0.25, None, -1.5, 0.0, None, 3.0, None, None, None], strict=True):
    cases += [attention("mask", *GROUPED, flags(*shape), scale), attention("bias", *GROUPED, bias(*shape), scale)]
# Rows that see nothing, and a row whose bias is finite but swallows its scores.
cases.append(attention("mask", *SHAPES[0], torch.tensor([[0.0], [1.0], [0.0]]).double()))
cases.append(attention("bias", *SHAPES[0], torch.tensor([[-math.inf], [0.0], [-(2.0**100)]]).double()))
save(Path(__file__).with_name("cases.jsonl"), cases)
