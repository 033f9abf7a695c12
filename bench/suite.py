"""Error and time of the tuned presets on the suite of public tables, beside other tools'.

Peers named with --peers run now, on the same cores. For the others, errors come from the suite's
peers.tsv; its times were taken elsewhere, so they are shown in brackets and give no ratio.
"""

import argparse
import csv
import math
import os
import statistics
import tempfile
from pathlib import Path
from typing import Any

from command import DEFAULT_DATA, PROGRAM, tabmlp
from peers import Result, Table, run_peer

Results = dict[str, dict[str, Result]]  # by model, then by table

# The presets' constants were chosen on these tables, so only the others confirm them.
DEVELOPMENT = set(
    [
        "house",
        "spambase",
        "wine_quality",
        "insurance",
        "kin8nm",
        "telco_churn",
        "magic",
        "amazon_access",
        "segment",
        "eucalyptus",
        "fish_toxicity",
        "pol",
        "communities_crime",
        "work_hours",
        "hr_job_change",
        "polish_bankruptcy",
        "mlc_churn",
        "pima",
        "maternal_risk",
        "mfeat_factors",
        "yeast",
        "letter",
        "california",
        "concrete",
        "hpc_jobs",
    ]
)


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


def train(table: Table, model: Path, *flags: object, program: Path = PROGRAM) -> Any:
    """Returns what the command prints with --json."""
    task = "regression" if table.regression else "classification"
    roles = ["--target", table.target, "--task", task]
    if table.categorical:
        roles += ["--categorical", ",".join(table.categorical)]
    return tabmlp("train", table.train, *roles, "-o", model, *flags, program=program)


def run_preset(preset: str, table: Table, flags: list[object], seeds: int, program: Path) -> Result:
    """The time is that of the whole fit: all but reading the file and saving the model."""
    metric = "rmse" if table.regression else "log_loss"
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.tabmlp"
        for seed in range(seeds):
            fit = train(table, model, "--preset", preset, "--seed", seed, *flags, program=program)
            error = tabmlp("evaluate", model, table.test, program=program)["metrics"][metric]
            runs.append((error, fit["seconds"]["train"], fit["validation"][metric]))
    return Result(*map(statistics.mean, zip(*runs, strict=True)))


def released_name(preset: str) -> str:
    """The model of release 0.1 that a preset is measured against."""
    return "tabmlp_0.1_fast" if preset == "fast" else "tabmlp_0.1_default"


def print_targets(presets: list[str], recorded: Results, live: Results) -> None:
    print(f"{'over release 0.1':22}   mean  median   worst    time  printed/test: median, mean")
    for preset in presets:
        released = released_name(preset)
        for part, tables in (
            ("all tables", list(live[preset])),
            ("confirming", [t for t in live[preset] if t not in DEVELOPMENT]),
        ):
            if not tables:
                continue
            ours = live[preset]
            errors = [ours[t].error / recorded[released][t].error for t in tables]
            printed = [ours[t].printed / ours[t].error for t in tables]
            time = math.nan
            if released in live:
                time = statistics.geometric_mean(
                    ours[t].seconds / live[released][t].seconds for t in tables
                )
            print(
                f"{preset:9}{part:13}{statistics.geometric_mean(errors):7.3f}"
                f"{statistics.median(errors):8.3f}{max(errors):8.3f}{time:8.2f}"
                f"{statistics.median(printed):22.3f}{statistics.geometric_mean(printed):6.3f}"
            )


def summarise(preset: str, ours: dict[str, Result], recorded: Results, live: Results) -> None:
    for peer in (released_name(preset), "catboost", "lightgbm", "realmlp", "realmlp_bag5", "tabm"):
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
    parser.add_argument("--release", type=Path, help="the command of release 0.1, to time against")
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

    releases = sorted({released_name(preset) for preset in arguments.presets if arguments.release})
    models = [*arguments.presets, *releases, *arguments.peers]
    flags = ["--threads", arguments.threads, "--device", arguments.device]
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
            elif model in releases:
                result = run_preset(model.split("_")[-1], table, flags, 1, arguments.release)
            else:
                result = run_preset(model, table, flags, arguments.seeds, PROGRAM)
            live[model][table.name] = result
            line += f"{result.error:11.5g}{result.error / catboost.error:7.3f}{result.seconds:9.3f}"
        print(line, flush=True)
    print()
    for preset in arguments.presets:
        summarise(preset, live[preset], recorded, live)
    print_targets(arguments.presets, recorded, live)


if __name__ == "__main__":
    main()
