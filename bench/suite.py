"""Error and time of the tuned presets on the suite of public tables, beside other tools'.

Peers named with --peers run now, on the same cores. For the others, errors come from the suite's
peers.tsv; its times were taken elsewhere, so they are shown in brackets and give no ratio.
"""

import argparse
import csv
import os
import statistics
import tempfile
from pathlib import Path

from command import DEFAULT_DATA, tabmlp
from peers import Result, Table, run_peer

Results = dict[str, dict[str, Result]]  # by model, then by table


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_tables(suite: Path) -> list[Table]:
    return [
        Table(
            name=row["name"],
            regression=row["task"] == "regression",
            target=row["target"],
            categorical=row["categorical"].split(",") if row["categorical"] else [],
            train=suite / f"{row['name']}.train.csv.gz",
            test=suite / f"{row['name']}.test.csv.gz",
        )
        for row in read_tsv(suite / "manifest.tsv")
    ]


def train(table: Table, model: Path, *flags: object) -> float:
    """Returns the seconds of the whole fit: all but reading the file and saving the model."""
    task = "regression" if table.regression else "classification"
    roles = ["--target", table.target, "--task", task]
    if table.categorical:
        roles += ["--categorical", ",".join(table.categorical)]
    return float(tabmlp("train", table.train, *roles, "-o", model, *flags)["seconds"]["train"])


def run_preset(preset: str, table: Table, arguments: argparse.Namespace) -> Result:
    errors, seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.tabmlp"
        flags = ["--preset", preset, "--threads", arguments.threads, "--device", arguments.device]
        for seed in range(arguments.seeds):
            seconds.append(train(table, model, *flags, "--seed", seed))
            scores = tabmlp("evaluate", model, table.test)["metrics"]
            errors.append(scores["rmse" if table.regression else "log_loss"])
    return Result(statistics.mean(errors), statistics.mean(seconds))


def summarise(preset: str, ours: dict[str, Result], recorded: Results, live: Results) -> None:
    for peer in (f"tabmlp_0.1_{preset}", "catboost", "lightgbm", "realmlp", "realmlp_bag5", "tabm"):
        ratios = {
            t: ours[t].error / r.error for t, r in recorded.get(peer, {}).items() if t in ours
        }
        if not ratios:
            continue
        worst = max(ratios, key=lambda table: ratios[table])
        line = (
            f"{preset} / {peer:<13} error {statistics.geometric_mean(ratios.values()):.3f}"
            f"  median {statistics.median(ratios.values()):.3f}"
            f"  wins {sum(ratio < 1 for ratio in ratios.values()):2} of {len(ratios):2}"
            f"  worst {ratios[worst]:.3f} ({worst})"
        )
        if peer in live:
            speed = statistics.geometric_mean(
                r.seconds / ours[t].seconds for t, r in live[peer].items()
            )
            error = statistics.geometric_mean(
                ours[t].error / r.error for t, r in live[peer].items()
            )
            line += f"; in this run, error {error:.3f} and {speed:.2f}x as fast"
        print(line)
    print(
        f"{preset}: {statistics.geometric_mean(r.seconds for r in ours.values()):.3f} s a table\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--presets", nargs="+", default=["fast", "default"])
    parser.add_argument(
        "--peers", nargs="*", default=[], choices=["catboost", "lightgbm", "realmlp"]
    )
    parser.add_argument("--tables", nargs="+", help="all, if none is named")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()

    suite = arguments.data / "suite"
    recorded: Results = {}
    for row in read_tsv(suite / "peers.tsv"):
        result = Result(float(row["error"]), float(row["seconds"]))
        recorded.setdefault(row["model"], {})[row["table"]] = result

    models = [*arguments.presets, *arguments.peers]
    live: Results = {model: {} for model in models}
    print(f"{'':14}{'peers.tsv: catboost':>22}" + "".join(f"{model:>27}" for model in models))
    print(f"{'table':14}{'error':>12}{'seconds':>10}" + "      error  ratio  seconds" * len(models))
    for table in read_tables(suite):
        if arguments.tables and table.name not in arguments.tables:
            continue
        catboost = recorded["catboost"][table.name]
        line = f"{table.name:14}{catboost.error:12.5g}{f'({catboost.seconds:.2f})':>10}"
        for model in models:
            if model in arguments.peers:
                result = run_peer(model, table, arguments.threads)
            else:
                result = run_preset(model, table, arguments)
            live[model][table.name] = result
            line += f"{result.error:11.5g}{result.error / catboost.error:7.3f}{result.seconds:9.3f}"
        print(line, flush=True)
    print()
    for preset in arguments.presets:
        summarise(preset, live[preset], recorded, live)


if __name__ == "__main__":
    main()
