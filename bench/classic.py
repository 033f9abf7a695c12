"""Scores of the textbook recipes and of the defaults on text, and speed beside PyTorch.

PyTorch's time is its training loop alone, on the better of one thread and all. Ours is given both
for the loop, which also records curves, and for the whole fit with typing, encoding and scoring.
"""

import argparse
import csv
import math
import os
import statistics
import tempfile
from pathlib import Path
from typing import Any

from command import DEFAULT_DATA, ROOT, tabmlp

SEEDS = range(5)
REPEATS = 3
TIMED = {
    "diabetes": "diabetes.csv.gz",
    "spam": "spambase.csv",
    "california": "california_housing.csv.gz",
    "house_wide": "house_train.csv",
    "house_deep": "house_train.csv",
}
SCORED_ON = {
    "diabetes": ("training", "accuracy"),
    "spam": ("validation", "accuracy"),
    "california": ("validation", "mae"),
}


def train(name: str, data: Path, scratch: Path, *flags: object) -> Any:
    recipe = ROOT / "examples" / f"{name}.toml"
    all_rows = ["--holdout", 0] if name.startswith("house") else []
    return tabmlp("train", data, "--recipe", recipe, "-o", scratch / "model", *all_rows, *flags)


def log_prices(path: Path) -> list[float]:
    with path.open(encoding="utf-8") as file:
        return [math.log1p(max(0, float(row["SalePrice"]))) for row in csv.DictReader(file)]


def house_rmsle(classic: Path, scratch: Path) -> float:
    tabmlp("predict", scratch / "model", classic / "house_test.csv", "-o", scratch / "prices.csv")
    ours, truth = log_prices(scratch / "prices.csv"), log_prices(classic / "house_test_truth.csv")
    return math.dist(ours, truth) / math.sqrt(len(truth))


def report(what: str, scores: list[float]) -> None:
    print(f"{what:52}{statistics.mean(scores):.4f}  ({min(scores):.4f} to {max(scores):.4f})")


def print_scores(data: Path, scratch: Path) -> None:
    classic = data / "classic"
    for name, file in TIMED.items():
        rows, metric = SCORED_ON.get(name, ("test", "rmsle"))
        scores = []
        for seed in SEEDS:
            result = train(name, classic / file, scratch, "--seed", seed)
            scores.append(result[rows][metric] if rows in result else house_rmsle(classic, scratch))
        report(f"{name}: {rows} {metric}", scores)

    for table in ("sentences", "movies", "takeaway_zh"):
        rows_in, rows_out = (data / "text" / f"{table}.{part}.csv.gz" for part in ("train", "test"))
        for name in ("sentiment_perceptron", "sentiment_mlp", "defaults"):
            recipe = ["--recipe", ROOT / "examples" / f"{name}.toml"]
            flags = ["--target", "label"] if name == "defaults" else recipe
            scores, seconds = [], []
            for seed in SEEDS:
                result = tabmlp("train", rows_in, *flags, "--seed", seed, "-o", scratch / "model")
                seconds.append(result["seconds"]["total"])
                scores.append(
                    tabmlp("evaluate", scratch / "model", rows_out)["metrics"]["accuracy"]
                )
            report(f"{name} on {table} ({max(seconds):.2f} s)", scores)


def print_times(data: Path, scratch: Path) -> None:
    import torch_recipes

    print("recipe        PyTorch, s   loop, s  ratio  whole fit, s  ratio")
    for name, file in TIMED.items():
        path = data / "classic" / file
        recipe = torch_recipes.load(name, path)
        ours, theirs = [], []
        for _ in range(REPEATS):
            for threads in (1, len(os.sched_getaffinity(0))):
                theirs.append(torch_recipes.time_training(recipe, threads))
            ours.append(train(name, path, scratch)["seconds"])
        peer = min(theirs)
        loop, fit = (min(seconds[part] for seconds in ours) for part in ("loop", "train"))
        print(f"{name:12}{peer:12.3f}{loop:10.4f}{peer / loop:7.1f}{fit:14.4f}{peer / fit:7.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--only", choices=["scores", "times"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "times":
            print_scores(arguments.data, Path(folder))
        if arguments.only != "scores":
            print_times(arguments.data, Path(folder))


if __name__ == "__main__":
    main()
