"""Time and memory on generated tables of growing size, beside CatBoost, and what a report adds."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from command import PROGRAM, tabmlp
from peers import Table, run_peer

TEST_ROWS = 20_000


def friedman(rows: int, columns: int, seed: int) -> Any:
    """Friedman's first function of five uniform columns, with noise; the others are irrelevant."""
    random = np.random.default_rng(seed)
    x = random.random((rows, columns)).round(4)
    y = (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1])
        + 20 * (x[:, 2] - 0.5) ** 2
        + 10 * x[:, 3]
        + 5 * x[:, 4]
    )
    return pd.DataFrame(x).add_prefix("x").assign(y=(y + random.normal(size=rows)).round(4))


def train_and_measure(*arguments: object) -> tuple[Any, float]:
    """The command's result, and its peak memory in MB."""
    words = [str(word) for word in (PROGRAM, "train", *arguments, "--json", "--quiet")]
    # GNU time, since a child of this process would count this process's memory as its own.
    done = subprocess.run(["time", "--format=%M", *words], capture_output=True, check=True)
    return json.loads(done.stdout), int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=["100000x20", "1000000x20"])
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        rows, columns = map(int, shape.split("x"))
        with tempfile.TemporaryDirectory() as folder:
            data, test, model, page = (
                Path(folder) / name for name in ("a.csv", "b.csv", "model", "page")
            )
            pyarrow.csv.write_csv(pyarrow.table(friedman(rows, columns, 0)), data)
            pyarrow.csv.write_csv(pyarrow.table(friedman(min(rows, TEST_ROWS), columns, 1)), test)
            result, memory = train_and_measure(
                data, "--target", "y", "-o", model, "--device", "cpu", "--report", page
            )
            error = tabmlp("evaluate", model, test)["metrics"]["rmse"]
            line = (
                f"{shape:12} {result['seconds']['train']:6.1f} s {memory:6.0f} MB  rmse {error:.4f}"
            )
            if not arguments.no_peer:
                table = Table(shape, True, "y", [], data, test)
                peer = run_peer("catboost", table, len(os.sched_getaffinity(0)))
                line += f" | catboost {peer.seconds:6.1f} s  rmse {peer.error:.4f}"
            seconds = result["seconds"]
            added = seconds["total"] - seconds["train"] - seconds["read"]
            print(f"{line} | report {added:.1f} s, {page.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
