"""Prediction speed beside ONNX Runtime on our exported graph, and beside CatBoost.

With --agreement, instead checks on every table of the suite that ONNX Runtime matches `predict`.
"""

import argparse
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
from command import DEFAULT_DATA, ROOT, tabmlp
from peers import Table, make_model
from suite import read_tables, train

ROWS = 100_000
THREADS = len(os.sched_getaffinity(0))


def export(model: Path, threads: int = THREADS) -> Any:
    graph = model.with_suffix(".onnx")
    tabmlp("export", model, "-o", graph)
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options)


def read_cells(table: Table) -> Any:
    return pd.read_csv(table.test, dtype=str, keep_default_na=False, na_values=["", "NA", "?"])


def numbers_of(cells: Any) -> Any:
    """The graph takes a date as seconds since 1970, and a cell that is no number as NaN."""
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.isna().all():
        numbers = (pd.to_datetime(cells) - pd.Timestamp(0)).dt.total_seconds()
    return numbers.to_numpy(float)


def inputs_for(session: Any, cells: Any) -> dict[str, Any]:
    return {
        i.name: cells[i.name].fillna("").to_numpy(object)
        if "string" in i.type
        else numbers_of(cells[i.name])
        for i in session.get_inputs()
    }


def least(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def time_runtime(model: Path, cells: Any, repeats: int, threads: int) -> float:
    session = export(model, threads)
    inputs = inputs_for(session, cells)
    return least(lambda: session.run(None, inputs), repeats)


def print_speed(table: Table, presets: list[str], scratch: Path) -> None:
    cells = read_cells(table).sample(ROWS, replace=True, random_state=0)
    cells.to_csv(scratch / "rows.csv", index=False)
    print(f"{table.name:10}     MB    rows/s       ORT  ratio   row, us     ORT  ratio")
    model = scratch / "model.tabmlp"
    for preset in presets:
        train(table, model, "--preset", preset)
        program = [ROOT / "build" / "bench" / "bench_predict", model, scratch / "rows.csv"]
        many, one = map(float, subprocess.check_output(program).split())
        their_many = time_runtime(model, cells, 2, THREADS)
        their_one = min(time_runtime(model, cells[:1], 300, threads) for threads in (1, THREADS))
        print(
            f"{preset:10}{model.stat().st_size / 1e6:7.2f}"
            f"{ROWS / many:10.0f}{ROWS / their_many:10.0f}"
            f"{their_many / many:7.1f}{one * 1e6:10.1f}{their_one * 1e6:8.0f}{their_one / one:7.1f}"
        )

    x, rows = pd.read_csv(table.train), pd.read_csv(scratch / "rows.csv").drop(columns=table.target)
    y = x.pop(table.target)
    categories = [c for c in x if x[c].dtype.kind not in "iuf"]
    x[categories], rows[categories] = x[categories].fillna(""), rows[categories].fillna("")
    peer = make_model("catboost", table.regression, THREADS).fit(x, y, cat_features=categories)
    peer.save_model(scratch / "catboost")
    row = list(rows.iloc[0])
    many, one = (
        least(lambda: peer.predict(rows), 2),
        least(lambda: peer.predict(row, thread_count=1), 300),
    )
    size = (scratch / "catboost").stat().st_size
    print(f"{'catboost':10}{size / 1e6:7.2f}{ROWS / many:10.0f}{one * 1e6:27.1f}")


def disagreement(table: Table, preset: str, scratch: Path, flags: list[str]) -> float:
    """In probability, or in standard deviations of the target; with missing and unseen values."""
    model = scratch / "model.tabmlp"
    train(table, model, "--preset", preset, *flags)
    session, cells = export(model), read_cells(table)[:2000].copy()
    for index, column in enumerate(session.get_inputs()):
        cells.loc[index % 7 :: 29, column.name] = None
        if "string" in column.type:
            cells.loc[index % 5 :: 31, column.name] = "unseen"
    cells.to_csv(scratch / "rows.csv", index=False)
    tabmlp(
        "predict",
        model,
        scratch / "rows.csv",
        "-o",
        scratch / "out.csv",
        *([] if table.regression else ["--proba"]),
    )
    ours, theirs = (
        pd.read_csv(scratch / "out.csv"),
        session.run(None, inputs_for(session, cells))[-1],
    )
    if table.regression:
        return float(
            np.abs(ours[table.target] - theirs).max() / cells[table.target].astype(float).std()
        )
    return float(np.abs(ours.to_numpy()[:, -theirs.shape[1] :] - theirs).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--presets", nargs="+", default=["plain", "fast", "default"])
    parser.add_argument("--table", default="diamonds")
    parser.add_argument("--agreement", action="store_true")
    arguments, training_flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        for table in read_tables(arguments.data / "suite"):
            if arguments.agreement:
                worst = (
                    disagreement(table, p, Path(folder), training_flags) for p in arguments.presets
                )
                print(f"{table.name:14}" + "".join(f"{value:10.1e}" for value in worst), flush=True)
            elif table.name == arguments.table:
                print_speed(table, arguments.presets, Path(folder))


if __name__ == "__main__":
    main()
