"""Intervals, counts and amounts, and tuned cut-offs, beside other tools' on the same rows."""

import argparse
import statistics
import warnings
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
from command import DEFAULT_DATA
from numpy.typing import NDArray
from peers import Table, read_frames
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import f1_score, mean_tweedie_deviance
from sklearn.model_selection import KFold, TunedThresholdClassifierCV, train_test_split
from suite import read_tables

import tabmlp

Floats = NDArray[np.float64]

FEWEST_TEST_ROWS = 2000
IMBALANCED = 0.2  # The rarer class has less than this fraction of the rows.


def interval_score(y: Floats, low: Floats, high: Floats) -> float:
    """The width of a 90% interval, plus 20 times any miss (Gneiting and Raftery, 2007)."""
    return float(np.mean(high - low + 20 * np.maximum(0, np.maximum(low - y, y - high))))


def print_intervals(tables: list[Table], preset: str) -> None:
    print(f"{'90% intervals':18}{'coverage':>9}{'worst fifth':>13}{'score / LightGBM':>18}")
    ratios = []
    for table in tables:
        train, y_train, test, y_test, _ = read_frames(table, "lightgbm")
        if not table.regression or len(test) < FEWEST_TEST_ROWS:
            continue
        model = tabmlp.Regressor(preset=preset, target=table.target, categorical=table.categorical)
        low, high = model.fit(table.train).predict_interval(table.test)
        covered = (low <= y_test) & (y_test <= high)
        fifths = np.array_split(covered[np.argsort(model.predict(table.test))], 5)
        peer = [
            lightgbm.LGBMRegressor(objective="quantile", alpha=level, verbose=-1)
            .fit(train, y_train)
            .predict(test)
            for level in (0.05, 0.95)
        ]
        ratios.append(interval_score(y_test, low, high) / interval_score(y_test, *np.array(peer)))
        worst = min(fifth.mean() for fifth in fifths)
        print(f"{table.name:18}{covered.mean():9.3f}{worst:13.3f}{ratios[-1]:18.3f}", flush=True)
    print(f"{'mean':40}{statistics.geometric_mean(ratios):18.3f}\n")


def peer_rates(train: Any, rates: Any, exposure: Any, test: Any, power: float) -> dict[str, Floats]:
    """Both peers learn the rate with the exposure as its weight, as scikit-learn's manual does."""
    objective: dict[str, Any] = {"objective": "poisson"}
    if power > 1:
        objective = {"objective": "tweedie", "tweedie_variance_power": power}
    fit, stop = train_test_split(np.arange(len(train)), test_size=0.2, random_state=0)
    trees = lightgbm.train(
        objective | {"num_leaves": 8, "learning_rate": 0.03, "min_data": 200, "verbose": -1},
        lightgbm.Dataset(train.iloc[fit], rates.iloc[fit], weight=exposure.iloc[fit]),
        2000,
        [lightgbm.Dataset(train.iloc[stop], rates.iloc[stop], weight=exposure.iloc[stop])],
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    )
    glm = TweedieRegressor(power=power, alpha=1e-3 * rates.mean() ** (2 - power), max_iter=1000)
    glm.fit(pd.get_dummies(train), rates, sample_weight=exposure)
    return {"LightGBM": np.asarray(trees.predict(test)), "GLM": glm.predict(pd.get_dummies(test))}


def print_claims(path: Path, preset: str) -> None:
    frame = pd.read_csv(path)
    X = frame.drop(columns=[name for name in frame if name.startswith("Claim")])
    X = X.astype({name: "category" for name in X if X[name].dtype.kind not in "if"})
    features = X.drop(columns="Exposure")
    for target, loss, power in (("ClaimNb", "poisson", 1), ("ClaimAmount", "tweedie", 1.5)):
        y = frame[target]
        predicted = {name: np.zeros(len(X)) for name in ("tabmlp", "LightGBM", "GLM")}
        totals = []
        for known, new in KFold(5, shuffle=True, random_state=0).split(X):
            model = tabmlp.Regressor(preset=preset, loss=loss, exposure="Exposure")
            predicted["tabmlp"][new] = model.fit(X.iloc[known], y[known]).predict(X.iloc[new])
            totals.append(model.predict(X.iloc[known]).sum() / y[known].sum())
            rates = (y / X.Exposure)[known]
            peers = peer_rates(
                features.iloc[known], rates, X.Exposure[known], features.iloc[new], power
            )
            for name, values in peers.items():
                predicted[name][new] = values * X.Exposure[new]
        print(f"{loss}: training totals are {min(totals):.4f} to {max(totals):.4f} of the observed")
        for name, values in predicted.items():
            deviance = mean_tweedie_deviance(y, values, power=power)
            of_rates = mean_tweedie_deviance(
                y / X.Exposure, values / X.Exposure, power=power, sample_weight=X.Exposure
            )
            print(
                f"  {name:10}deviance {deviance:.6g}, of the weighted rates {of_rates:.6g};"
                f" held-out total {values.sum() / y.sum():.4f}",
                flush=True,
            )


def print_cut_offs(tables: list[Table], preset: str) -> None:
    print(f"\n{'F1':18}{'tabmlp':>9}{'printed':>9}{'CatBoost':>10}")
    scores = []
    for table in tables:
        train, y_train, test, y_test, categories = read_frames(table, "catboost")
        shares = pd.Series(y_train).value_counts(normalize=True)
        if len(shares) != 2 or shares.min() >= IMBALANCED:
            continue
        rare = shares.idxmin()
        model = tabmlp.Classifier(
            preset=preset,
            target=table.target,
            categorical=table.categorical,
            metric="f1",
            positive=rare,
        ).fit(table.train)
        trees = catboost.CatBoostClassifier(
            cat_features=tuple(categories), verbose=False, allow_writing_files=False
        )
        peer = TunedThresholdClassifierCV(trees, scoring="f1", random_state=0)
        peer.fit(train, (y_train == rare).astype(int))
        scores.append(
            (
                model.evaluate(table.test)["f1"],
                (model.validation_scores_ or {})["f1"],
                f1_score(y_test == rare, peer.predict(test)),
            )
        )
        print(f"{table.name:18}" + "{:9.3f}{:9.3f}{:10.3f}".format(*scores[-1]), flush=True)
    print(f"{'mean':18}" + "{:9.3f}{:9.3f}{:10.3f}".format(*np.mean(scores, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--only", choices=["intervals", "claims", "cut-offs"])
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", tabmlp.TabmlpWarning)  # Several tables have duplicates.
    tables = read_tables(arguments.data / "suite")
    if arguments.only in (None, "intervals"):
        print_intervals(tables, arguments.preset)
    if arguments.only in (None, "claims"):
        print_claims(arguments.data / "claims" / "car_claims.csv.gz", arguments.preset)
    if arguments.only in (None, "cut-offs"):
        print_cut_offs(tables, arguments.preset)


if __name__ == "__main__":
    main()
