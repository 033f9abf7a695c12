"""Fit times of MLPClassifier and MLPRegressor beside scikit-learn's, on the suite of tables.

Both get the same arrays, the default settings, the same first weights and a fixed number of epochs.
"""

import argparse
import math
import os
import statistics
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from command import DEFAULT_DATA
from peers import Table
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import OneHotEncoder, scale
from suite import read_tables
from threadpoolctl import threadpool_limits

import tabmlp

MOST_LEVELS = 50


def prepare(table: Table, dtype: str) -> tuple[Any, Any]:
    """Standardised numbers and one-hot levels, as a user of scikit-learn would make them."""
    frame = pd.read_csv(table.train)
    y = frame.pop(table.target).to_numpy()
    levels = [c for c in frame if c in table.categorical or frame[c].dtype.kind not in "iuf"]
    numbers = frame.drop(columns=levels)
    parts = [scale(numbers.fillna(numbers.mean()))] if numbers.shape[1] else []
    if levels:
        encoder = OneHotEncoder(max_categories=MOST_LEVELS, sparse_output=False)
        parts.append(encoder.fit_transform(frame[levels].astype(str)))
    return np.hstack(parts).astype(dtype), scale(y).astype(dtype) if table.regression else y


def timed_fit(model: Any, x: Any, y: Any) -> float:
    start = time.perf_counter()
    model.fit(x, y)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--tables", nargs="+", help="all, if none is named")
    parser.add_argument("--epochs", type=int, default=50)
    parser.add_argument("--solver", default="adam", choices=["adam", "sgd"])
    parser.add_argument("--dtype", default="float64", choices=["float64", "float32"])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    threadpool_limits(arguments.threads)
    settings = {
        "solver": arguments.solver,
        "max_iter": arguments.epochs,
        "n_iter_no_change": math.inf,
        "random_state": 0,
    }

    print(f"{'':28}{'scikit-learn':>20}{'tabmlp':>20}")
    print(f"{'table':14}{'rows':>7}{'inputs':>7}" + "      loss   seconds" * 2 + "   ratio")
    ratios = []
    for table in read_tables(arguments.data / "suite"):
        if arguments.tables and table.name not in arguments.tables:
            continue
        x, y = prepare(table, arguments.dtype)
        name = "MLPRegressor" if table.regression else "MLPClassifier"
        theirs = getattr(neural_network, name)(**settings)
        ours = getattr(tabmlp, name)(**settings, n_jobs=arguments.threads)
        slow, fast = (min(timed_fit(model, x, y) for _ in range(2)) for model in (theirs, ours))
        ratios.append(slow / fast)
        print(
            f"{table.name:14}{x.shape[0]:7}{x.shape[1]:7}{theirs.loss_:10.4f}{slow:10.3f}"
            f"{ours.loss_:10.4f}{fast:10.3f}{ratios[-1]:8.1f}",
            flush=True,
        )
    print(f"\n{statistics.geometric_mean(ratios):.1f}x as fast (geometric mean)")


if __name__ == "__main__":
    main()
