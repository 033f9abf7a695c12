"""The time of each call of the Python package, beside its peer's in the same run.

Each ratio is the peer's time over ours, so more than 1 is quicker.
"""

import argparse
import os
import pickle
import statistics
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn.linear_model
import sklearn.metrics
import sklearn.neural_network
from command import DEFAULT_DATA
from peers import Table, make_model
from suite import DEVELOPMENT, read_tables

import tabmlp

ROWS = 100_000
THREADS = len(os.sched_getaffinity(0))
TABLES = [
    "diamonds",
    "bike_sharing",
    "adult",
    "protein",
    "hotel_rates",
    "splice",
    "credit_g",
    "vehicle_coupon",
]


def seconds(work: Callable[[], object], number: int = 1, repeat: int = 3) -> float:
    return min(timeit.repeat(work, number=number, repeat=repeat)) / number


def read(path: Path, table: Table) -> tuple[Any, Any]:
    """Categories are strings without missing values, as CatBoost needs them."""
    x = pd.read_csv(path)
    y = x.pop(table.target)
    categories = [c for c in x if x[c].dtype.kind not in "iuf" or c in table.categorical]
    x[categories] = x[categories].astype(object).fillna("").astype(str)
    return x, y


def error(model: Any, x: Any, y: Any) -> float:
    if isinstance(model, tabmlp.Regressor):
        return float(sklearn.metrics.root_mean_squared_error(y, model.predict(x)))
    return float(sklearn.metrics.log_loss(y, model.predict_proba(x), labels=model.classes_))


def measure(table: Table) -> dict[str, float]:
    (x, y), (x_test, y_test) = read(table.train, table), read(table.test, table)
    estimator = tabmlp.Regressor if table.regression else tabmlp.Classifier
    model = estimator(categorical=table.categorical or None).fit(x, y)
    started = time.perf_counter()
    small = model.compress(x)
    compressing = time.perf_counter() - started
    categories = [c for c in x if x[c].dtype.kind not in "iuf"]
    peer = make_model("catboost", table.regression, THREADS).fit(x, y, cat_features=categories)

    many, frame = x_test.sample(ROWS, replace=True, random_state=0), x_test[:1]
    record = frame.to_dict("records")[0]
    cells = list(record.values())
    theirs = seconds(lambda: peer.predict(many))
    their_frame = seconds(lambda: peer.predict(frame, thread_count=1), 100)
    return {
        "default": theirs / seconds(lambda: model.predict(many), repeat=2),
        "compressed": theirs / seconds(lambda: small.predict(many)),
        "its error": error(small, x_test, y_test) / error(model, x_test, y_test),
        "its MB": len(pickle.dumps(small)) / 1e6,
        "its seconds": compressing,
        "predict_one": seconds(lambda: peer.predict(cells, thread_count=1), 100)
        / seconds(lambda: small.predict_one(record), 1000),
        "frame, small": their_frame / seconds(lambda: small.predict(frame), 100),
        "frame, default": their_frame / seconds(lambda: model.predict(frame), 100),
    }


def print_prediction(tables: list[Table]) -> None:
    rows = {table.name: measure(table) for table in tables}
    results = pd.DataFrame(rows).T
    results.loc["geometric mean"] = results.apply(statistics.geometric_mean)
    print(f"Over CatBoost; {len(DEVELOPMENT & rows.keys())} of these tables chose constants")
    print(results.round(3).to_string(), end="\n\n")


def print_drop_ins() -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=(50_000, 50))
    y = (x @ random.normal(size=50) + random.normal(size=len(x)) > 0).astype(int)

    def times(perceptron: Any, network: Any) -> list[float]:
        model = network(random_state=0).partial_fit(x[:32], y[:32], classes=[0, 1])
        return [
            seconds(lambda: perceptron(max_iter=10, tol=None).fit(x, y), repeat=5),
            seconds(lambda: model.partial_fit(x[:32], y[:32]), 300),
            seconds(lambda: model.predict(x[:1]), 1000),
        ]

    ours = times(tabmlp.Perceptron, tabmlp.MLPClassifier)
    theirs = times(sklearn.linear_model.Perceptron, sklearn.neural_network.MLPClassifier)
    names = ["Perceptron.fit, 10 epochs", "partial_fit, 32 rows", "predict, one row"]
    for name, own, other in zip(names, ours, theirs, strict=True):
        print(
            f"{name:28}{own * 1e6:10.0f} us, scikit-learn {other * 1e6:8.0f} us{other / own:7.1f}"
        )


def print_explain() -> None:
    random = np.random.default_rng(0)
    for columns in (20, 300, 3000):
        x = random.normal(size=(3000, columns))
        y = x[:, 0] * x[:, 1] + x[:, 2:20].sum(axis=1) / 3 + random.normal(size=len(x))
        model = tabmlp.Regressor().fit(x, y)
        started = time.perf_counter()
        model.importances(x, y)
        print(f"importances of {columns} columns: {time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--only", choices=["prediction", "drop_ins", "explain"])
    parser.add_argument("--tables", nargs="+", default=TABLES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", tabmlp.TabmlpWarning)
    if arguments.only in (None, "prediction"):
        print_prediction(
            [t for t in read_tables(arguments.data / "suite") if t.name in arguments.tables]
        )
    if arguments.only in (None, "drop_ins"):
        print_drop_ins()
    if arguments.only in (None, "explain"):
        print_explain()


if __name__ == "__main__":
    main()
