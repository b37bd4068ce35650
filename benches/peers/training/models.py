"""The networks of src/models.rs in PyTorch, with the same names, first weights and data."""

import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

BATCHES = 4


def bits(name: str, *shape: int) -> Tensor:
    """The formula of src/main.rs."""
    seed = reduce(lambda seed, byte: (seed * 0x01000193 + byte) % 2**32, name.encode(), 0)
    mixed = np.arange(math.prod(shape), dtype=np.uint32)
    mixed *= 0x9E3779B1
    mixed ^= seed
    mixed *= 0xC2B2AE35
    mixed ^= mixed >> 15
    mixed *= 0x85EBCA6B
    mixed ^= mixed >> 13
    mixed >>= 8
    return torch.from_numpy(mixed.view(np.int32).reshape(shape))


def noise(name: str, *shape: int) -> Tensor:
    return bits(name, *shape).float().div_(1 << 23).sub_(1)


class Mlp(nn.Module):
    optimizer = partial(torch.optim.Adam)

    def __init__(self, inputs: int, first: int, second: int, classes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(inputs, first), nn.Linear(first, second), nn.Linear(second, classes)])
        self.input = lambda name, batch: noise(name, batch, inputs)
        self.labels = lambda name, batch: bits(name, batch).long() % classes

    def forward(self, x: Tensor) -> Tensor:
        first, second, last = self.layers
        return last(second(first(x).relu_()).relu_())


class Cnn(nn.Module):
    optimizer = partial(torch.optim.SGD, lr=0.01, momentum=0.9)

    def __init__(self, channels: int, side: int, first: int, second: int, classes: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList([nn.Conv2d(channels, first, 3, 1, 1), nn.Conv2d(first, second, 3, 1, 1)])
        self.head = nn.Linear(second * (side // 4) ** 2, classes)
        self.input = lambda name, batch: noise(name, batch, channels, side, side)
        self.labels = lambda name, batch: bits(name, batch).long() % classes

    def forward(self, x: Tensor) -> Tensor:
        for convolution in self.convolutions:
            x = functional.max_pool2d(convolution(x).relu_(), 2)
        return self.head(x.flatten(1))


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.query_key_value, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        three = self.query_key_value(self.norms[0](x)).view(*x.shape[:2], 3, self.heads, -1)
        query, key, value = (each.transpose(1, 2) for each in three.unbind(2))
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.mix(attended.transpose(1, 2).reshape(x.shape))
        return x + self.down(functional.gelu(self.up(self.norms[1](x))))


class Transformer(nn.Module):
    optimizer = partial(torch.optim.AdamW)

    def __init__(self, length: int, width: int, heads: int, words: int) -> None:
        super().__init__()
        self.tokens, self.positions = nn.Parameter(torch.empty(words, width)), nn.Parameter(torch.empty(length, width))
        self.blocks = nn.Sequential(Block(width, heads), Block(width, heads))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, words)
        self.input = self.labels = lambda name, batch: bits(name, batch, length).long() % words

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.norm(self.blocks(functional.embedding(ids, self.tokens) + self.positions)))


NETWORKS: dict[str, Callable[..., Mlp | Cnn | Transformer]] = {"mlp": Mlp, "cnn": Cnn, "transformer": Transformer}


def forms(name: str) -> list[str]:
    """The ways to train a network that may be the fastest. The first usually is."""
    layouts = [", channels last", ""] if name == "cnn" else [""]
    return [optimizer + layout for layout in layouts for optimizer in ("fused", "foreach")]


def trainer(name: str, sizes: list[int], form: str) -> Callable[[], float]:
    """A function that takes the next step, and returns its loss."""
    batch, network = sizes[0], NETWORKS[name](*sizes[1:])
    with torch.no_grad():
        for path, parameter in network.named_parameters():
            scale = 0.1 if parameter.ndim == 1 else parameter[0].numel() ** -0.5
            is_gain = parameter.ndim == 1 and path.endswith("weight")
            parameter.copy_(noise(path, *parameter.shape).mul_(scale).add_(float(is_gain)))
    batches = [(network.input(f"{n} input", batch), network.labels(f"{n} labels", batch)) for n in range(BATCHES)]
    if "channels last" in form:
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        batches = [(x.to(memory_format=torch.channels_last), labels) for x, labels in batches]
    optimizer = type(network).optimizer(network.parameters(), **{form.split(",")[0]: True})

    def step() -> float:
        x, labels = batches[0]
        batches.append(batches.pop(0))
        loss = functional.cross_entropy(network(x).flatten(0, -2), labels.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return step
