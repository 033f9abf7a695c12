"""Whether the printed score, the probabilities and the t-SNE map can be trusted."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from command import DEFAULT_DATA, tabmlp
from peers import Table
from sklearn.manifold import TSNE, trustworthiness
from suite import read_tables, train

SHUFFLES = 100


def print_auc_on_noise(table: Table, scratch: Path) -> None:
    frame = pd.read_csv(table.train)
    scores = []
    for seed in range(SHUFFLES):
        frame[table.target] = np.random.default_rng(seed).permutation(frame[table.target])
        frame.to_csv(scratch / "noise.csv", index=False)
        result = tabmlp(
            "train", scratch / "noise.csv", "--target", table.target, "-o", scratch / "model"
        )
        scores.append(result["validation"]["auc"])
    print(
        f"AUC on {table.name} with shuffled labels: mean {statistics.mean(scores):.4f},"
        f" deviation {statistics.stdev(scores):.4f} over {SHUFFLES} runs"
    )


def rare_share(model: Path, data: Path, target: str, label: object, scratch: Path) -> float:
    """The mean probability that the model gives a class."""
    tabmlp("predict", model, data, "--proba", "-o", scratch / "out.csv")
    return float(pd.read_csv(scratch / "out.csv")[f"{target}_{label}"].mean())


def print_rare_classes(tables: list[Table], scratch: Path) -> None:
    model, known, fresh = scratch / "model", scratch / "known.csv", scratch / "fresh.csv"
    for rate in (0.003, 0.01, 0.05):
        ratios = []
        for seed in range(5):
            random = np.random.default_rng(seed)
            frame = pd.DataFrame(random.normal(size=(60_000, 10))).add_prefix("x")
            risk = frame.x0 - frame.x1 + frame.x2 * frame.x3 / 2 + random.logistic(size=len(frame))
            frame["y"] = (risk > risk.quantile(1 - rate)).astype(int)
            frame[:10_000].to_csv(known, index=False)
            frame[10_000:].to_csv(fresh, index=False)
            tabmlp("train", known, "--target", "y", "--seed", seed, "-o", model)
            ratios.append(rare_share(model, fresh, "y", 1, scratch) / frame.y[:10_000].mean())
        print(f"{rate:.1%} positives: mean probability {np.mean(ratios):.3f} of the training rate")
    for table in tables:
        shares = pd.read_csv(table.train, dtype=str)[table.target].value_counts(normalize=True)
        if len(shares) == 2 and shares.min() < 0.2:
            train(table, model)
            share = rare_share(model, table.test, table.target, shares.idxmin(), scratch)
            print(f"{table.name}: {share / shares.min():.3f} of a rate of {shares.min():.1%}")


def print_tsne(data: Path, scratch: Path) -> None:
    model = scratch / "model"
    tabmlp("train", data, "--target", "label", "-o", model)
    tabmlp("embed", model, data, "-o", scratch / "hidden.csv")
    hidden = pd.read_csv(scratch / "hidden.csv").to_numpy()
    start = time.perf_counter()
    tabmlp("embed", model, data, "--tsne", "-o", scratch / "map.csv")
    middle = time.perf_counter()
    theirs = TSNE(random_state=0, n_jobs=-1).fit_transform(hidden)
    end = time.perf_counter()
    ours = pd.read_csv(scratch / "map.csv").to_numpy()
    print(
        f"t-SNE of {hidden.shape}: trustworthiness {trustworthiness(hidden, ours):.4f}"
        f" in {middle - start:.1f} s;"
        f" scikit-learn's {trustworthiness(hidden, theirs):.4f} in {end - middle:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--only", choices=["scores", "tsne"])
    arguments = parser.parse_args()
    tables = {table.name: table for table in read_tables(arguments.data / "suite")}
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "tsne":
            print_auc_on_noise(tables["credit_g"], Path(folder))
            print_rare_classes(list(tables.values()), Path(folder))

        if arguments.only != "scores":
            print_tsne(arguments.data / "classic" / "spambase.csv", Path(folder))


if __name__ == "__main__":
    main()
