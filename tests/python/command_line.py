"""The standalone command, and tables for it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

COMMAND = Path(__file__).resolve().parents[2] / "build" / "tabmlp"


def run(*arguments, status=0):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def mixed_frame(rows, seed=0):
    """Every kind of feature but text, with missing values; y depends most on size, not on noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": random.normal(100, 20, rows).round(2),
            "fee": random.integers(0, 35, rows) * 25.0,
            "noise": random.lognormal(0, 2, rows).round(4),
            "colour": random.choice(["Red", "Green", "Blue"], rows, p=[0.6, 0.2, 0.2]),
            "lift": random.choice(["yes", "no"], rows),
            "town": random.choice([f"Town {i}" for i in range(14)], rows),
            "agent": random.choice([f"Ägent {i}" for i in range(11)], rows),
            "sold": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 20000, rows), "h"),
        }
    )
    signal = (frame["size"] - 100) / 20 + frame.fee / 700 + (frame.colour == "Red") / 2
    frame["y"] = np.exp(signal / 3 + random.normal(0, 0.05, rows)).round(4)
    for name in ("fee", "colour", "town", "sold"):
        frame[name] = frame[name].mask(random.random(rows) < 0.05)
    return frame


def with_classes(frame, count):
    return frame.assign(y=pd.qcut(frame.y, count, labels=[f"class {k}" for k in range(count)]))
