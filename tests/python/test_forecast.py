"""Forecasts through the package and the command."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from test_report import open_in_chromium

import tabmlp

FLAGS = ["--time", "day", "--target", "sold", "--series", "shop", "--horizon", "7"]


@pytest.fixture
def sales():
    """Three shops over 120 days. Offers add 30, and the last week is the future."""
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=127)
    frame = pd.DataFrame({"shop": np.repeat([3, 20, 100], 127), "day": np.tile(days, 3)})
    frame["offer"] = random.random(len(frame)) < 0.2
    frame["sold"] = 50 + frame.shop + 9 * (frame.day.dt.day_of_week > 4) + 30 * frame.offer
    frame["sold"] += random.normal(size=len(frame)).round(2)
    return frame[frame.day < days[120]], frame[frame.day >= days[120]].reset_index(drop=True)


def forecaster(**options):
    return tabmlp.Forecaster(time="day", target="sold", series="shop", horizon=7).set_params(
        **options
    )


def test_the_package_gives_what_the_command_writes(sales, standalone):
    history, later = sales
    future = later.drop(columns="sold")
    history.to_csv("history.csv", index=False)
    future.to_csv("future.csv", index=False)
    levels = ["--future", "future.csv", "--interval", 0.9, "--quantiles", 0.25]
    done = standalone(
        "forecast", "history.csv", *FLAGS, *levels, "-o", "next.csv", "--save", "m.tabmlp", "--json"
    )
    written = pd.read_csv("next.csv", parse_dates=["day"])
    model = forecaster().fit(history, future)
    for each in (model, tabmlp.load("m.tabmlp"), pickle.loads(pickle.dumps(model))):
        result = each.predict(history, future, interval=0.9, quantiles=[0.25])
        pd.testing.assert_frame_equal(result, written, check_dtype=False)
    assert list(result) == ["shop", "day", "sold", "sold_low", "sold_high", "sold_q0.25"]
    pd.testing.assert_frame_equal(result[["shop", "day"]], later[["shop", "day"]])
    assert (result.sold - later.sold).abs().mean() < 1.5

    summary = json.loads(done.stdout)
    assert (summary["step"], summary["seasons"]) == (model.step_, model.seasons_) == ("1 day", [7])
    assert summary["backtest"] == model.backtest_scores_
    assert summary["seasonal_naive"] == model.seasonal_naive_scores_
    again = standalone("forecast", "history.csv", "--model", "m.tabmlp", *levels)
    assert again.stdout == Path("next.csv").read_text()
    assert "Backtest mae" in again.stderr


def test_a_future_that_fit_lacked_is_used_all_the_same(sales):
    history, later = sales
    model = forecaster().fit(history)
    assert (model.predict(history).sold - later.sold).abs().mean() > 3
    assert (model.predict(history, later.drop(columns="sold")).sold - later.sold).abs().mean() < 1.5
    assert model.known_columns_ == []
    with pytest.raises(tabmlp.UsageError, match="`future`"):
        clone(model).fit(history, later).predict(history)


def test_polars_gets_polars(sales):
    history = pl.from_pandas(sales[0]).with_columns(pl.col("day").cast(pl.Date))
    result = forecaster().fit(history).predict(history)
    assert result.schema == history.drop("offer").schema
    assert result["day"].to_list() == sales[1].day.dt.date.tolist()


@pytest.mark.parametrize(
    "times",
    [
        pd.period_range("2001Q1", periods=37, freq="Q"),
        pd.date_range("2020-01-31", periods=37, freq="BME"),
        pd.date_range("2024-02-26", periods=37, tz="Europe/Berlin"),
        pd.date_range("2024-03-29 17:00", periods=37, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-10-25 17:00", periods=37, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-03-29", periods=37, freq="3h", tz="Europe/Berlin"),
        pd.timedelta_range("0s", periods=37, freq="5min"),
        pd.RangeIndex(37),
    ],
)
def test_times_go_on_as_pandas_would_have_them(times):
    history = pd.DataFrame({"sold": np.arange(30.0)}, index=times[:30].rename("day"))
    result = forecaster(series=None).fit(history).predict(history)
    assert result.day.tolist() == times[30:].tolist()


def test_a_pickle_holds_no_history(sales):
    history = sales[0].assign(shop=sales[0].shop.map("shop {}".format)).drop(index=5)
    model = forecaster().fit(history)
    assert "shop 3" in str(model.notices_)
    assert b"shop 3" not in pickle.dumps(model)


def test_the_report_draws_and_keeps_names_as_text(sales, tmp_path):
    history = sales[0].assign(shop=sales[0].shop.map("<img src=x>{}".format))
    forecaster().fit(history).report("report.html", history)
    page = open_in_chromium(tmp_path / "report.html")
    assert page.count("js-plotly-plot") == page.count("<figure") > 6
    for title in ("Error by step", "Error by series", "90% interval", "the latest backtests"):
        assert title in page
    assert "<img src" not in Path("report.html").read_text()


def test_the_command_refuses_before_it_reads_or_overwrites(sales, standalone):
    assert "--horizon" in standalone("forecast", "none.csv", *FLAGS[:-1], 10**9, status=2).stderr
    sales[0].to_csv("history.csv", index=False)
    done = standalone("forecast", "history.csv", *FLAGS, "-o", "history.csv", status=2)
    assert "would overwrite" in done.stderr
    standalone("forecast", "history.csv", *FLAGS, "--save", "m.tabmlp")
    done = standalone("forecast", "history.csv", "--model", "m.tabmlp", "--seed", 3, status=2)
    assert "not trained with this --seed" in done.stderr
    assert (
        "is a tabmlp forecaster"
        in standalone("predict", "m.tabmlp", "history.csv", status=1).stderr
    )


def test_a_saved_forecaster_forecasts_what_it_did(root):
    history = pd.read_csv(root / "examples/traffic.csv.gz")
    future = pd.read_csv(root / "examples/holidays.csv")
    model = tabmlp.load(root / "tests/fixtures/v1_forecaster.tabmlp.gz")
    expected = pd.read_csv(root / "tests/fixtures/v1_forecast.csv", parse_dates=["time"])
    result = model.predict(history, future, interval=0.9)
    pd.testing.assert_frame_equal(result, expected, check_dtype=False, rtol=1e-4)
