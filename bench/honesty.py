"""Whether the printed score, the intervals and the t-SNE map can be trusted."""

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

SHUFFLES = 20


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


def print_coverage(tables: list[Table], scratch: Path) -> None:
    shares = []
    for table in tables:
        train(table, scratch / "model")
        tabmlp(
            "predict", scratch / "model", table.test, "--interval", 0.9, "-o", scratch / "out.csv"
        )
        bounds, y = pd.read_csv(scratch / "out.csv"), pd.read_csv(table.test)[table.target]
        shares.append(
            y.between(bounds[f"{table.target}_low"], bounds[f"{table.target}_high"]).mean()
        )
    print(
        f"90% intervals cover {np.mean(shares):.1%} of test rows"
        f" ({min(shares):.1%} to {max(shares):.1%})"
    )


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
            print_coverage([table for table in tables.values() if table.regression], Path(folder))
        if arguments.only != "scores":
            print_tsne(arguments.data / "classic" / "spambase.csv", Path(folder))


if __name__ == "__main__":
    main()
