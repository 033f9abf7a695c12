"""Training from partitions on a local Dask cluster: its error, and a table larger than memory."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import pandas as pd
from command import DEFAULT_DATA
from distributed import Client
from peers import Table
from scale import friedman
from suite import read_tables

import tabmlp
from tabmlp.dask import DaskClassifier, DaskRegressor

SEEDS = range(3)
PARTITIONS = 8
WORKER_MB = 600
COLUMNS = 40
ROWS_IN_A_FILE = 60_000


def local_cluster(workers: int, threads: int = 1, **settings: Any) -> Client:
    return Client(
        n_workers=workers, threads_per_worker=threads, dashboard_address="127.0.0.1:0", **settings
    )


def print_errors(table: Table, client: Client) -> None:
    train, test = pd.read_csv(table.train), pd.read_csv(table.test)
    options: dict[str, Any] = {"target": table.target, "categorical": table.categorical or None}
    alone, together = (
        (tabmlp.Regressor, DaskRegressor)
        if table.regression
        else (tabmlp.Classifier, DaskClassifier)
    )

    def error(kind: Any, frame: Any, **more: Any) -> float:
        models = [kind(seed=seed, **options, **more).fit(frame) for seed in SEEDS]
        metric = "rmse" if table.regression else "log_loss"
        return float(statistics.mean(model.evaluate(test)[metric] for model in models))

    local = error(alone, train)
    line = f"{table.name:12} local {local:.5f}"
    orders = {
        "shuffled": train.sample(frac=1, random_state=0),
        "sorted": train.sort_values(table.target),
    }
    for order, frame in orders.items():
        parts = dd.from_pandas(frame.reset_index(drop=True), npartitions=PARTITIONS)
        line += f"  {order} {error(together, parts, client=client) / local - 1:+.1%}"
    print(line, flush=True)


def print_averaging(table: Table) -> None:
    """`plain` has one member, so that further threads train copies of it."""
    train, test = pd.read_csv(table.train), pd.read_csv(table.test)
    parts = dd.from_pandas(train, npartitions=PARTITIONS)
    options: dict[str, Any] = {
        "target": table.target,
        "preset": "plain",
        "batch_size": 8,
        "epochs": 20,
    }
    models = [tabmlp.Regressor(seed=seed, **options).fit(train) for seed in SEEDS]
    local = statistics.mean(model.evaluate(test)["rmse"] for model in models)
    for threads in (1, 4):
        with local_cluster(2, threads) as client:
            models = [DaskRegressor(client, seed=seed, **options).fit(parts) for seed in SEEDS]
        error = statistics.mean(model.evaluate(test)["rmse"] for model in models)
        print(f"{table.name}, plain, averaged over {2 * threads} copies: {error / local - 1:+.1%}")


def peak_megabytes() -> tuple[str, float]:
    """The process's id, which shows a restart, and the most memory that it has had."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return status["Pid"], int(status["VmHWM"].split()[0]) * 1024 / 1e6


def print_large(preset: str) -> None:
    file_mb = ROWS_IN_A_FILE * (COLUMNS + 1) * 8 / 1e6
    files = int(3 * 2 * WORKER_MB / file_mb) + 1
    print(f"{files * ROWS_IN_A_FILE} rows in {files} files, {files * file_mb:.0f} MB in memory")
    test = friedman(20_000, COLUMNS, files)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(files):
            friedman(ROWS_IN_A_FILE, COLUMNS, seed).to_parquet(Path(folder) / f"{seed}.parquet")
        seconds = {}
        for workers in (2, 1):
            with local_cluster(workers, memory_limit=f"{WORKER_MB} MB") as client:
                before = client.run(peak_megabytes)
                start = time.perf_counter()
                model = DaskRegressor(client, target="y", preset=preset).fit(
                    dd.read_parquet(folder)
                )
                seconds[workers] = time.perf_counter() - start
                after = client.run(peak_megabytes)
            restarted = {pid for pid, _ in after.values()} - {pid for pid, _ in before.values()}
            peak = max(megabytes for _, megabytes in after.values())
            print(
                f"{workers} x {WORKER_MB} MB: {seconds[workers]:.1f} s,"
                f" peak {peak:.0f} MB, {len(restarted)} restarts,"
                f" rmse {model.evaluate(test)['rmse']:.4f} (the noise is 1)",
                flush=True,
            )
    print(f"two workers are {seconds[1] / seconds[2]:.2f} times as fast as one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--only", choices=["errors", "large"])
    parser.add_argument("--tables", nargs="+", default=["california", "adult", "letter"])
    parser.add_argument("--preset", default="fast", help="for the large table")
    arguments = parser.parse_args()
    if arguments.only != "large":
        tables = {table.name: table for table in read_tables(arguments.data / "suite")}
        with local_cluster(2) as client:
            for name in arguments.tables:
                print_errors(tables[name], client)
        print_averaging(tables["california"])
    if arguments.only != "errors":
        print_large(arguments.preset)


if __name__ == "__main__":
    main()
