"""Draws the operands and arguments of each kind of operation."""

import math
from dataclasses import dataclass, field

import torch
from operands import Draw, Operand


@dataclass
class Workload:
    """A peer's function takes the operands, then the index or the mask if there is one, then the arguments."""

    operands: list[Operand]
    arguments: list[float] = field(default_factory=list)
    index: torch.Tensor | None = None
    mask: torch.Tensor | None = None


def one(draw: Draw) -> Workload:
    return Workload([draw.operand(draw.shape())])


def positive(draw: Draw) -> Workload:
    return Workload([draw.operand(draw.shape(), positive=True)])


def within_one(draw: Draw) -> Workload:
    workload = one(draw)
    workload.operands[0].base *= 0.49
    return workload


def above_one(draw: Draw) -> Workload:
    workload = positive(draw)
    workload.operands[0].base += 1
    return workload


def power(draw: Draw) -> Workload:
    return Workload(positive(draw).operands, [draw.choice([2, 2, 0.5, -1, 3, 1.7, -2.5])])


def view(draw: Draw) -> Workload:
    return Workload([draw.operand(draw.shape(), ["permuted", "permuted", "cropped", "stepped", "broadcast"])])


def pair(draw: Draw) -> Workload:
    dims = draw.shape()
    other = dims if draw.random() < 0.5 else [draw.choice([1, length]) for length in dims]
    return Workload([draw.operand(dims), draw.operand(other, positive=True)])


def masked(draw: Draw, count: int) -> Workload:
    dims = draw.shape()
    mask = torch.from_numpy(draw.bulk.random(dims) < draw.choice([0.02, 0.5, 0.98]))
    return Workload([draw.operand(dims) for _ in range(count)], mask=mask)


def along(draw: Draw) -> Workload:
    dims = draw.shape()
    return Workload([draw.operand(dims)], [draw.axis(dims)])


def pair_along(draw: Draw) -> Workload:
    dims = draw.shape()
    return Workload([draw.operand(dims), draw.operand(dims)], [draw.axis(dims)])


def over_axes(draw: Draw) -> Workload:
    dims = draw.shape()
    axes = {draw.axis(dims), *draw.sample(range(len(dims)), draw.choice([0, 0, 1, len(dims)]))}
    return Workload([draw.operand(dims)], [*sorted(axes)])


def two_axes(draw: Draw) -> Workload:
    dims = draw.shape()
    while len(dims) < 2:
        dims = draw.shape()
    return Workload([draw.operand(dims)], [*sorted(draw.sample(range(len(dims)), 2))])


def bins(draw: Draw) -> Workload:
    """The arguments are the axis, and the length of the real signal whose bins lie along it."""
    dims = draw.shape()
    axis = draw.axis(dims)
    points, dims[axis] = dims[axis], dims[axis] // 2 + 1
    return Workload([draw.operand(dims)], [axis, points])


def normalised(draw: Draw) -> Workload:
    dims = draw.shape()
    dims[-1] = max(dims[-1], 8)
    return Workload([draw.operand(dims), draw.operand(dims[-1:], ["dense"]), draw.operand(dims[-1:], ["dense"])])


def top(draw: Draw) -> Workload:
    dims = draw.shape()
    axis = draw.axis(dims)
    return Workload([draw.operand(dims)], [axis, draw.between(1, dims[axis])])


def searched(draw: Draw) -> Workload:
    boundaries = draw.operand([draw.between(2, draw.size)], ["dense"])
    boundaries.base = boundaries.base.sort().values
    return Workload([boundaries, draw.operand(draw.shape())])


def with_members(draw: Draw) -> Workload:
    return Workload([draw.operand(draw.shape()), draw.operand([draw.between(2, draw.size)], ["dense"])])


def fraction(draw: Draw) -> Workload:
    workload = along(draw)
    workload.arguments.append(draw.choice([0.01, 0.25, 0.9]))
    return workload


def binned(draw: Draw) -> Workload:
    """NumPy and PyTorch round edges differently, so these are exact."""
    return Workload(one(draw).operands, [1 << draw.randint(2, 12)])


def labels(draw: Draw) -> Workload:
    workload = one(draw)
    workload.operands[0].base.add_(1 << 20).floor_divide_(draw.between(2, 1 << 20))
    return workload


def joined(draw: Draw) -> Workload:
    dims = draw.shape()
    axis = draw.randrange(len(dims))
    other = [*dims[:axis], draw.between(1, dims[axis]), *dims[axis + 1 :]]
    return Workload([draw.operand(dims), draw.operand(other)], [axis])


def padded(draw: Draw) -> Workload:
    workload = along(draw)
    workload.arguments += [draw.randint(0, 3), draw.randint(1, 3)]
    return workload


def rolled(draw: Draw) -> Workload:
    workload = along(draw)
    length = workload.operands[0].dims[int(workload.arguments[0])]
    workload.arguments.append(draw.choice([1, -1, draw.randrange(1, length)]))
    return workload


def repeated(draw: Draw) -> Workload:
    count = draw.choice([2, 2, 3, 4, draw.between(5, 32)])
    draw.size = 2 * draw.size // count
    workload = along(draw)
    workload.arguments.append(count)
    return workload


def counted(draw: Draw) -> Workload:
    """The index holds a count for each position of the axis."""
    workload = repeated(draw)
    usual = int(workload.arguments.pop())
    length = workload.operands[0].dims[int(workload.arguments[0])]
    workload.index = torch.from_numpy(draw.bulk.integers(2 * usual, size=length))
    workload.index[0] = usual
    return workload


def near_one(draw: Draw) -> Workload:
    """The products along the axis stay within the range of every float."""
    workload = along(draw)
    operand = workload.operands[0]
    operand.base.div_(2 * operand.dims[int(workload.arguments[0])]).add_(1)
    return workload


def with_gaps(draw: Draw) -> Workload:
    workload = along(draw)
    base = workload.operands[0].base
    base[torch.from_numpy(draw.bulk.random(base.shape) < draw.choice([0, 0.02, 0.5]))] = math.nan
    return workload


def indexed(draw: Draw, each_lane: bool) -> Workload:
    dims = draw.shape()
    axis = draw.axis(dims)
    count = draw.between(max(1, dims[axis] / 4), 2 * dims[axis])
    index = draw.bulk.integers(dims[axis], size=[*dims[:axis], count, *dims[axis + 1 :]] if each_lane else [count])
    return Workload([draw.operand(dims)], [axis], index=torch.from_numpy(index))


def product(draw: Draw) -> Workload:
    side = math.sqrt(draw.size)
    large, other = (draw.sometimes_round(side * draw.uniform(0.3, 1)) for _ in range(2))
    few, tiny = draw.between(2, 32), [draw.between(2, 12) for _ in range(3)]
    heads = [draw.between(16, 128) for _ in range(3)]
    *batch, rows, inner, cols = draw.choice(
        [
            [large, other, draw.between(side / 4, side)],
            [few, 2 * large, 2 * other],
            [1, 2 * large, 2 * other],
            [2 * large, 2 * other, 1],
            [few, draw.size // few, few],
            [draw.size // few, few, draw.between(2, 32)],
            [draw.size // max(tiny) ** 2, *tiny],
            [2, 1 + draw.size // (4 * max(heads) ** 2), *heads],
        ]
    )
    kinds = ["dense", "dense", "permuted", "permuted", "cropped"]
    return Workload([draw.operand([*batch, rows, inner], kinds), draw.operand([*batch, inner, cols], kinds)])


def contracted(draw: Draw) -> Workload:
    """Any axis of a tensor meets either axis of a matrix."""
    dims = draw.shape()
    own, other = draw.axis(dims), draw.randrange(2)
    matrix = [draw.between(2, min(64, 2 * dims[own]))]
    matrix.insert(other, dims[own])
    return Workload([draw.operand(dims), draw.operand(matrix, ["dense"])], [own, other])


def observations(draw: Draw) -> Workload:
    variables = draw.between(2, math.sqrt(draw.size) / 2)
    return Workload([draw.operand([variables, draw.size // variables], ["dense", "permuted", "permuted", "cropped"])])


def system(draw: Draw) -> Workload:
    side = round(math.sqrt(draw.size) / 3)
    matrix = draw.operand([side, side], ["dense", "permuted"])
    # A heavy diagonal keeps it far from singular, whatever the data.
    matrix.base.diagonal().add_(4 * side)
    return Workload([matrix, draw.operand([side, draw.between(1, side)])])


def matrices(draw: Draw, tallness: int = 1) -> Workload:
    """One large matrix, or a batch of small ones. A heavy diagonal makes each lower triangle that of a definite matrix."""
    side = draw.choice([round(math.sqrt(draw.size / tallness) / 4), draw.between(2, 24)])
    count = draw.size // (16 * tallness * side * side)
    matrix = draw.operand([*([count] if count > 1 else []), tallness * side, side], ["dense", "permuted"])
    matrix.view().diagonal(dim1=-2, dim2=-1).add_(4 * tallness * side)
    return Workload([matrix])


def tall_matrices(draw: Draw) -> Workload:
    return matrices(draw, draw.choice([1, 2, 8]))


def overdetermined(draw: Draw) -> Workload:
    matrix = tall_matrices(draw).operands[0]
    return Workload([matrix, draw.operand([*matrix.dims[:-1], draw.between(1, 8)], ["dense"])])


def images(draw: Draw, channels: int, size: int) -> Operand:
    batch = draw.choice([1, 1, 2, 8])
    side = math.sqrt(size / (batch * channels))
    height, width = (max(7, round(side * draw.uniform(0.7, 1.4))) for _ in range(2))
    return draw.operand([batch, channels, height, width], ["dense", "dense", "dense", "permuted", "cropped"])


def convolution(draw: Draw) -> Workload:
    wide, narrow = draw.sometimes_round(draw.between(8, 128)), draw.between(2, 16)
    groups, inputs, outputs = draw.choice(
        [(1, 3, wide), (1, wide, wide), (1, wide, draw.between(8, 128)), (wide, 1, 1), (4, narrow, narrow)]
    )
    window = draw.choice([1, 3, 3, 3, 5, 7])
    operands = [images(draw, groups * inputs, draw.size // 4)]
    operands.append(draw.operand([groups * outputs, inputs, window, window], ["dense"]))
    return Workload(operands, [draw.choice([1, 1, 2]), draw.choice([0, window // 2]), groups])


def pooling(draw: Draw) -> Workload:
    return Workload([images(draw, draw.between(3, 128), draw.size)], [draw.randint(2, 3), draw.randint(1, 2)])
