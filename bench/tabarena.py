"""An estimate of where the tuned presets stand among the results that TabArena publishes.

Each table's two files are joined and cross-validated as TabArena does, but on other splits. So this
gives an estimate of our place, and never a rank.
"""

import argparse
import dataclasses
import statistics
import tempfile
from pathlib import Path

import pandas as pd
from command import DEFAULT_DATA, tabmlp
from peers import Table
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from suite import read_tables, read_tsv, train

SMALL_TABLE = 2600  # With fewer rows, the three folds are repeated three times.


def cross_validate(table: Table, preset: str, folder: Path) -> float:
    """The mean over folds of the RMSE, of 1 - AUC for two classes, or else of the log-loss."""
    rows = pd.concat(
        pd.read_csv(path, dtype=str, keep_default_na=False) for path in (table.train, table.test)
    )
    kind = RepeatedKFold if table.regression else RepeatedStratifiedKFold
    folds = kind(n_splits=3, n_repeats=3 if len(rows) < SMALL_TABLE else 1, random_state=0)
    fold = dataclasses.replace(table, train=folder / "train.csv", test=folder / "test.csv")
    errors = []
    for training, test in folds.split(rows, rows[table.target]):
        rows.iloc[training].to_csv(fold.train, index=False)
        rows.iloc[test].to_csv(fold.test, index=False)
        train(fold, folder / "model.tabmlp", "--preset", preset)
        scores = tabmlp("evaluate", folder / "model.tabmlp", fold.test)["metrics"]
        if table.regression:
            errors.append(scores["rmse"])
        else:
            binary = rows[table.target].nunique() == 2
            errors.append(1 - scores["auc"] if binary else scores["log_loss"])
    return float(statistics.mean(errors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--presets", nargs="+", default=["default", "best"])
    arguments = parser.parse_args()

    suite = arguments.data / "suite"
    tables = {table.name: table for table in read_tables(suite)}
    ratios: dict[str, list[float]] = {}
    print(f"{'over bagged CatBoost':22}" + "".join(f"{name:>9}" for name in arguments.presets))
    for row in read_tsv(suite / "tabarena.tsv"):
        name = row.pop("table")
        errors = {method: float(error) for method, error in row.items()}
        with tempfile.TemporaryDirectory() as folder:
            for preset in arguments.presets:
                errors[preset] = cross_validate(tables[name], preset, Path(folder))
        for method, error in errors.items():
            ratios.setdefault(method, []).append(error / errors["catboost_bagged"])
        print(
            f"{name:22}" + "".join(f"{ratios[p][-1]:9.3f}" for p in arguments.presets), flush=True
        )
    print(f"\n{'':22}{'mean':>9}{'median':>9}")
    for method in sorted(ratios, key=lambda method: statistics.geometric_mean(ratios[method])):
        values = ratios[method]
        print(
            f"{method:22}{statistics.geometric_mean(values):9.3f}{statistics.median(values):9.3f}"
        )


if __name__ == "__main__":
    main()
