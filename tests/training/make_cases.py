"""Writes cases.jsonl: losses with their gradients, and runs of the optimisers."""

import math
import sys
from pathlib import Path

import torch
from torch.nn import functional

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from torch_cases import case, draw, rng, save

# The loss is multiplied by this, so that the gradient which reaches it is not 1.
FACTOR = -1.5


def of(*values):
    return torch.tensor(values, dtype=torch.float64)


def cross_entropy(logits, labels):
    if logits.ndim == 0 or logits.shape[:-1] != labels.shape:
        raise ValueError("the classes are the last axis")
    logits.requires_grad_()
    loss = functional.cross_entropy(logits.reshape(labels.numel(), logits.shape[-1]), labels.flatten().long())
    return loss, *torch.autograd.grad(loss * FACTOR, logits)


def pairwise(name):
    def answer(prediction, target):
        if prediction.shape != target.shape:
            raise ValueError("PyTorch only warns of this in mse_loss")
        loss = getattr(functional, name)(prediction.requires_grad_(), target.requires_grad_())
        return loss, *torch.autograd.grad(loss * FACTOR, [prediction, target])

    return answer


def losses():
    for *rows, classes in [(5,), (1, 1), (7, 10), (2, 3, 4), (40, 3), (2, 70), (2, 1, 2, 1, 3), (0, 4), (0, 0)]:
        labels = of(*(rng.randrange(classes) for _ in range(math.prod(rows)))).reshape(rows)
        yield case("cross_entropy", {}, [draw(*rows, classes, low=-8, high=8), labels], cross_entropy)
    for logits, labels in [
        (of([1000, 0, -1000], [-4096, -4096, -4095]), of(2, 0)),
        (of([0, -math.inf, 1], [2, 3, -math.inf]), of(2, 0)),
        (of([0, -math.inf]), of(1)),
        (of([0, math.nan], [1, 2]), of(0, 0)),
        (of([0, math.inf], [1, 2]), of(1, 0)),
        (draw(2, 3), of(0, 3)),
        (draw(2, 3), of(-1, 0)),
        (draw(2, 0), of(0, 0)),
        (draw(2, 3), of(0, 1, 2)),
        (draw(), draw(low=0, high=0)),
    ]:
        yield case("cross_entropy", {}, [logits, labels], cross_entropy)

    for name, low, high in [
        ("mse_loss", -2, 2),
        ("binary_cross_entropy_with_logits", -9, 9),
        ("binary_cross_entropy", 0, 1),
    ]:
        for shape in [(), (1,), (37,), (3, 5), (2, 3, 4), (0, 3)]:
            yield case(name, {}, [draw(*shape, low=low, high=high), draw(*shape, low=0, high=1)], pairwise(name))
        for prediction, target in [
            (of(0, 0, 1, 1, 0, 1), of(0, 1, 0, 1, 0.5, 0.5)),
            (of(-1024, -128, 128, 1024, -1024, 1024), of(1, 0, 1, 0, 0.25, 0.25)),
            (of(2**-16, 1 - 2**-12), of(1, 0)),
            (of(0.5, math.nan), of(1, 0)),
            (of(0.5, 0.5), of(1, 1.5)),
            (draw(3, 1, low=0, high=1), draw(3, low=0, high=1)),
        ]:
            yield case(name, {}, [prediction, target], pairwise(name))


def run(method, settings):
    """The second parameter has a gradient only in every other step. The learning rate falls by a fifth in each."""

    def answer(first, second, first_gradients, second_gradients):
        chosen = {name: value for name, value in settings.items() if name != "clip"}
        optimizer = getattr(torch.optim, method)([first, second], **chosen)
        for step, gradients in enumerate(zip(first_gradients, second_gradients, strict=True)):
            first.grad, second.grad = gradients[0].clone(), gradients[1].clone() if step % 2 else None
            if "clip" in settings:
                torch.nn.utils.clip_grad_norm_([first, second], settings["clip"])
            optimizer.step()
            optimizer.param_groups[0]["lr"] *= 0.8
        return first, second

    return answer


def optimizers():
    common = [
        {},
        {"lr": 0.1},
        {"lr": 0.1, "weight_decay": 0.3},
        {"lr": 0.1, "clip": 4.5},
        {"lr": -1},
        {"weight_decay": -1},
    ]
    of_sgd = [
        {"lr": 0.1, "momentum": 0.9},
        {"lr": 0.1, "momentum": 0.5, "weight_decay": 0.3, "clip": 1},
        {"lr": 0.1, "momentum": 0.9, "nesterov": True, "weight_decay": 0.3},
        {"nesterov": True},
        {"momentum": -0.5},
    ]
    of_adam = [
        {"lr": 0.1, "betas": [0.5, 0.75], "eps": 0.25, "weight_decay": 0.5},
        {"lr": 0.1, "betas": [0.0, 0.0], "weight_decay": 0},
        {"betas": [1.0, 0.5]},
        {"betas": [0.5, -0.5]},
        {"eps": -1},
    ]
    for method, own in [("SGD", of_sgd), ("Adam", of_adam), ("AdamW", of_adam)]:
        for settings in common + own:
            yield case(method, settings, [draw(2, 5), draw(3), draw(6, 2, 5), draw(6, 3)], run(method, settings))


save(Path(__file__).with_name("cases.jsonl"), [*losses(), *optimizers()])
