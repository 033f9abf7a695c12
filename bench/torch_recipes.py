"""The classic recipes as a careful PyTorch user writes them.

Tensors are in memory, there is no DataLoader, optimisers are fused, and only the loop is timed.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn


@dataclass
class Recipe:
    x: Tensor
    y: Tensor
    widths: list[int]
    loss: Callable[[Tensor, Tensor], Tensor]
    optimizer: Callable[[Any], torch.optim.Optimizer]
    epochs: int
    batch: int = 0  # all rows
    activation: type[nn.Module] = nn.ReLU
    init_std: float | None = None
    holdout: float = 0
    score_every: int = 0  # steps


def tensor(frame: Any) -> Tensor:
    return torch.tensor(frame.to_numpy(dtype="float32")).contiguous()


def adam(lr: float, weight_decay: float = 0) -> Callable[[Any], torch.optim.Optimizer]:
    return lambda parameters: torch.optim.Adam(
        parameters, lr, weight_decay=weight_decay, fused=True
    )


def load(name: str, path: Path) -> Recipe:
    frame = pd.read_csv(path, header=None if name == "diabetes" else "infer")
    x, y = frame.iloc[:, :-1], tensor(frame.iloc[:, -1:])
    if name == "diabetes":
        loss = nn.BCEWithLogitsLoss()
        return Recipe(tensor(x), y, [6, 4, 1], loss, adam(0.03), 1000, activation=nn.Sigmoid)
    if name == "spam":
        x = (x - x.min()) / (x.max() - x.min())
        labels, entropy = y[:, 0].long(), nn.CrossEntropyLoss()
        return Recipe(
            tensor(x),
            labels,
            [30, 10, 2],
            entropy,
            adam(0.01),
            15,
            64,
            holdout=0.25,
            score_every=25,
        )
    if name == "california":
        x = (x - x.mean()) / x.std()
        return Recipe(
            tensor(x),
            y,
            [100, 100, 50, 1],
            nn.MSELoss(),
            lambda parameters: torch.optim.SGD(parameters, 0.01, fused=True),
            30,
            64,
            holdout=0.3,
        )
    x = x.drop(columns="Id")
    if name == "house_deep":
        x = pd.get_dummies(x.dropna(axis="columns"))
        return Recipe(tensor(x), y, [128, 256, 256, 256, 1], nn.MSELoss(), adam(1e-4), 500)
    numbers = x.select_dtypes("number")
    x[numbers.columns] = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    x = pd.get_dummies(x, dummy_na=True)
    x = x.loc[:, (x != 0).any()]  # as many inputs as ours: no level for gaps that never occur
    return Recipe(tensor(x), y, [256, 1], nn.MSELoss(), adam(0.1, 300), 100, 64, init_std=0.01)


def time_training(recipe: Recipe, threads: int) -> float:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    layers: list[nn.Module] = []
    for inputs, outputs in zip([recipe.x.shape[1], *recipe.widths], recipe.widths, strict=False):
        layers += [nn.Linear(inputs, outputs), recipe.activation()]
    model = nn.Sequential(*layers[:-1])
    if recipe.init_std:
        for parameter in model.parameters():
            nn.init.normal_(parameter, std=recipe.init_std)
    optimizer = recipe.optimizer(model.parameters())
    order = torch.randperm(len(recipe.x))
    held = round(recipe.holdout * len(order))
    x, y = recipe.x[order[held:]], recipe.y[order[held:]]
    x_valid, y_valid = recipe.x[order[:held]], recipe.y[order[:held]]

    start = time.perf_counter()
    step = 0
    for _ in range(recipe.epochs):
        batches: Any = [(x, y)]
        if recipe.batch:
            order = torch.randperm(len(x))
            batches = zip(x[order].split(recipe.batch), y[order].split(recipe.batch), strict=True)
        for x_batch, y_batch in batches:
            optimizer.zero_grad()
            recipe.loss(model(x_batch), y_batch).backward()
            optimizer.step()
            step += 1
            if recipe.score_every and step % recipe.score_every == 0:
                with torch.no_grad():
                    (model(x_valid).argmax(1) == y_valid).float().mean().item()
    return time.perf_counter() - start
