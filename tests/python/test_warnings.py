"""Warnings reach Python, the command and the report alike."""

import html
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from command_line import mixed_frame, run, run_json

import tabmlp


def tiles_of(page):
    """The titles and scores at the top of a report, in order."""
    tiles = page[page.index('class="tiles"') :]
    words = [
        html.unescape(word) for word in re.findall(r">([^<>\n]+)<", tiles[: tiles.index("<p")])
    ]
    return dict(zip(words[::3], (float(word.split()[0]) for word in words[1::3]), strict=True))


def test_a_clean_fit_is_silent_and_a_leak_warns_at_the_callers_line():
    frame = mixed_frame(400)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model = tabmlp.Regressor(preset="fast").fit(frame.drop(columns="y"), frame.y)
        model.predict(mixed_frame(100, seed=1))
    with pytest.warns(tabmlp.TabmlpWarning, match="'y' alone almost gives") as caught:
        model.fit(frame, frame.y)
    assert [warning.filename for warning in caught] == [__file__]
    assert "alone almost gives" in model.report().html


def test_predicting_without_a_columns_values_warns():
    frame = mixed_frame(200)
    model = tabmlp.Regressor(preset="fast", target="y").fit(frame)
    with pytest.warns(tabmlp.TabmlpWarning, match="missing or unreadable.*'size'"):
        model.predict(frame.assign(size=np.nan))


def test_the_command_its_json_and_its_report_give_the_same_warnings(tmp_path):
    frame = mixed_frame(300)
    frame.assign(y=frame.y.mask(frame.index == 3, 1e9)).to_csv("data.csv", index=False)
    arguments = ["data.csv", "--target", "y", "--preset", "fast"]
    found = run_json("tune", *arguments, "--sweep", "epochs=1/2", "--report", "r.html")["warnings"]
    assert "'y' holds 1000000000" in found[0]
    said = run("tune", *arguments, "--sweep", "epochs=1/2").stderr.splitlines()
    assert [line.removeprefix("warning: ") for line in said if line.startswith("warning")] == found
    page = html.unescape((tmp_path / "r.html").read_text())
    assert [page.count(warning[1:]) for warning in found] == [1] * len(found)


def test_a_report_on_the_training_rows_leads_with_the_validation_score():
    frame = mixed_frame(200)
    model = tabmlp.Regressor(preset="plain", lr=0.01, target="y").fit(frame)
    tiles = tiles_of(model.report(X=frame).html)
    validated, fitted = model.validation_scores_["rmse"], model.evaluate(frame)["rmse"]
    assert fitted < validated * 0.7
    assert list(tiles.values())[:2] == pytest.approx([validated, fitted], rel=1e-3)


def test_a_training_report_shows_the_test_score(tmp_path):
    mixed_frame(200).to_csv("data.csv", index=False)
    mixed_frame(80, seed=1).to_csv("test.csv", index=False)
    flags = ["--target", "y", "--preset", "fast", "--test", "test.csv", "--report", "r.html"]
    result = run_json("train", "data.csv", *flags)
    tiles = tiles_of((tmp_path / "r.html").read_text())
    assert tiles["On the test rows"] == pytest.approx(result["test"]["rmse"], rel=1e-3)


def test_a_text_model_is_compared_with_a_linear_model_as_good_as_itself(tmp_path):
    random = np.random.default_rng(0)
    effects = random.normal(size=150)
    words = random.integers(0, 150, (1500, 8))
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    labels = effects[words].sum(axis=1) + random.logistic(size=1500) > 0
    pd.DataFrame({"text": texts, "y": labels}).to_csv("data.csv", index=False)
    run("train", "data.csv", "--target", "y", "--report", "r.html")
    tiles = tiles_of((tmp_path / "r.html").read_text())
    assert tiles["A linear model's"] == pytest.approx(tiles["This model's log_loss"], rel=0.05)
