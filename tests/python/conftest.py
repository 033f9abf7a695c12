import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def runner(program):
    def run(*arguments, status=0):
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def standalone():
    return runner(ROOT / "build/tabmlp")


@pytest.fixture
def installed():
    return runner(Path(sys.executable).with_name("tabmlp"))


@pytest.fixture
def shop():
    """A table with a column of each kind, and prices that depend on them."""
    random = np.random.default_rng(0)
    rows = 240
    words = np.array(["cheap", "sturdy", "old", "red", "fine", "heavy", "rare", "plain"])
    frame = pd.DataFrame(
        {
            "id": [f"A{row:03}" for row in range(rows)],
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(3)),
            "count": random.integers(0, 50, rows),
            "colour": random.choice(["red", "green", "blue"], rows),
            "new": random.random(rows) < 0.5,
            "sold": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 9e7, rows), "s"),
            "note": [" ".join(random.choice(words, 6)) + " with a lid" for _ in range(rows)],
        }
    )
    worth = frame["size"].fillna(0) + frame["count"] / 10 + (frame.colour == "red") + frame.new
    return frame, (100 * worth).round(2).rename("price")
