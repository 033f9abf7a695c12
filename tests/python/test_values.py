"""A value means the same in every container, and what is doubtful raises a warning."""

import decimal
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import r2_score

import tabmlp

QUICK = {"preset": "fast", "epochs": 3, "folds": 2}
ROWS = np.arange(120)
NOISE = np.random.default_rng(0).normal(size=len(ROWS))


def fitted(columns, **options):
    return tabmlp.Regressor(preset="plain", epochs=3, **options).fit(pd.DataFrame(columns), NOISE)


def test_a_large_file_is_read_alike_in_every_chunk(standalone):
    fitted({"amount": [f"{1000 + 80 * row:,}.00" for row in ROWS]}).save("model.tabmlp")
    row = '"8,876",' + "padding" * 100
    rows = ['"1,5",x', *[row] * 7000, '"1,5",x', *[row] * 7000]
    Path("rows.csv").write_text("\n".join(["amount,note", *rows]))
    done = standalone("predict", "model.tabmlp", "rows.csv")
    expected = tabmlp.load("model.tabmlp").predict(pd.DataFrame({"amount": [np.nan, 8876]}))
    assert_allclose(pd.read_csv(io.StringIO(done.stdout)).target, expected[([0] + [1] * 7000) * 2])
    assert "2 cells (line 2: '1,5'" in done.stderr


def test_a_time_zone_counts_as_an_offset():
    local = pd.Series(pd.date_range("2024-01-01", periods=len(ROWS), freq="5h"))
    zoned = pd.DataFrame({"time": local.dt.tz_localize("America/Phoenix")})
    model = fitted(zoned)
    assert_array_equal(model.predict(zoned.astype(str)), model.predict(zoned))
    assert not any("offset" in notice for notice in model.notices_)
    with pytest.warns(tabmlp.TabmlpWarning, match="'time'.*without an offset"):
        model.predict(pd.DataFrame({"time": local}))


@pytest.mark.parametrize(("trained", "given"), [(bool, int), (bool, float), (int, bool)])
def test_booleans_are_ones_and_zeros(trained, given):
    flags = pd.DataFrame({"flag": ROWS % 2})
    model = fitted(flags.astype(trained))
    assert_array_equal(model.predict(flags.astype(given)), model.predict(flags.astype(trained)))


def test_class_weights_may_name_booleans_by_number():
    x, y = NOISE.reshape(-1, 1), ROWS % 3 == 0
    by_number, by_name = (
        tabmlp.Classifier(class_weight=weights, **QUICK).fit(x, y).predict_proba(x)
        for weights in ({0: 1, 1: 5}, {False: 1, True: 5})
    )
    assert_array_equal(by_number, by_name)


@pytest.mark.parametrize(
    "labels",
    [
        [str(number) for number in range(12)],
        ["250.1", "250.10", "1", "1.0", "01"],
        ["True", "False"],
        ["True", "1", "0"],
        ["a", " a", "A", "a  b"],
        [10, 2, -1],
        [2**62, 2**62 + 1],
        [10.0, 2.0],
        [True, False],
    ],
    ids=str,
)
def test_labels_keep_their_type_spelling_and_order(labels):
    x = (ROWS % len(labels)).reshape(-1, 1)
    y = np.array(labels)[x.ravel()]
    model = tabmlp.Classifier(preset="fast", categorical=[0]).fit(x, y)
    model.save("model.tabmlp")
    loaded = tabmlp.load("model.tabmlp")
    assert repr(loaded.classes_.tolist()) == repr(sorted(labels))
    assert_array_equal(loaded.predict_proba(x), model.predict_proba(x))
    assert loaded.predict(x).tolist() == y.tolist()
    assert loaded.evaluate(x, y)["accuracy"] == 1


@pytest.mark.parametrize("labels", [[("a", "x"), ("a", "y"), ("b", "x")], [3, 1, 7], [2, 0, 1]])
def test_any_column_labels_but_the_default_ones_are_names(labels):
    frame = pd.DataFrame(dict(zip(labels, [ROWS % 7, NOISE, ROWS % 5], strict=True)))
    model = fitted(frame)
    model.save("model.tabmlp")
    for other in (frame.iloc[:, ::-1], frame.sort_index(axis=1), frame.to_numpy()):
        assert_array_equal(tabmlp.load("model.tabmlp").predict(other), model.predict(frame))


def test_default_column_labels_in_another_order():
    frame = pd.DataFrame(np.column_stack([ROWS % 7, ROWS % 5]))
    model = fitted(frame)
    assert_array_equal(model.predict(frame[[1, 0]]), model.predict(frame))
    with pytest.warns(tabmlp.TabmlpWarning, match="matched by place"):
        model.fit(frame.to_numpy(), NOISE).predict(frame[[1, 0]])


def test_float32_is_read_as_its_csv_twin():
    frame = pd.DataFrame(
        {"dose": (1 + ROWS % 3) / 10, "depth": np.where(ROWS % 9, ROWS / 10, -999.9)}
    )
    model = fitted(frame, categorical="dose", na_values=["-999.9"])
    assert_array_equal(model.predict(frame.astype("float32")), model.predict(frame))


@pytest.mark.parametrize("cell", [[1.5], b"1.5", {"a": 1.5}])
@pytest.mark.parametrize("cells", [ROWS / 2, np.where(ROWS % 2, "a", "b")])
def test_a_column_without_cells_is_refused_at_prediction(cells, cell):
    with pytest.raises(tabmlp.Error, match="column 'x' holds neither"):
        fitted({"x": cells}).predict(pa.table({"x": [cell]}))


def test_run_end_encoding_is_read():
    plain = pa.array([None, *(ROWS[1:] // 7).tolist()])
    model = fitted({"x": ROWS // 7})
    encoded = pa.table({"x": pyarrow.compute.run_end_encode(plain)})
    assert_array_equal(model.predict(encoded[3:]), model.predict(pa.table({"x": plain}))[3:])
    assert_array_equal(model.predict(encoded), model.predict(pa.table({"x": plain})))


@pytest.mark.parametrize(
    "frequency", ["Y", "Y-JUN", "Q", "Q-FEB", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ms"]
)
def test_periods_are_the_dates_on_which_they_start(frequency):
    periods = pd.period_range("1969-12-20", periods=len(ROWS), freq=frequency)
    model = fitted({"period": periods})
    assert model.column_types_["period"] == "date"
    starts = pd.DataFrame({"period": periods.start_time})
    assert_array_equal(model.predict(pd.DataFrame({"period": periods})), model.predict(starts))


def test_digit_strings_are_called_strings():
    notices = fitted({"code": (ROWS % 30).astype(str)}).notices_
    assert any("its numbers are stored as strings" in notice for notice in notices)


@pytest.mark.parametrize("index", [None, ["key"], ["key", "part"]])
def test_the_index_of_a_pandas_frame_is_an_id(index, standalone):
    frame = pd.DataFrame({"key": ROWS // 2 * 7, "part": ROWS % 2, "x": ROWS % 5, "y": NOISE})
    frame = (frame.set_index(index) if index else frame).sample(frac=1, random_state=0)
    model = tabmlp.Regressor(target="y", **QUICK).fit(pa.table(frame))
    names = index or ["__index_level_0__"]
    assert [name for name, kind in model.column_types_.items() if kind == "id"] == names
    assert_array_equal(model.predict(frame), model.predict(pa.table(frame)))
    model.save("model.tabmlp")
    pa.table(frame).to_pandas(ignore_metadata=True).to_csv("rows.csv", index=False)
    assert standalone("predict", "model.tabmlp", "rows.csv").stdout.startswith(
        ",".join([*names, "y"])
    )


@pytest.mark.parametrize("kind", [pa.decimal128(19, 0), pa.decimal128(38, 9), pa.decimal256(50, 0)])
def test_long_decimal_ids_keep_every_digit(kind, installed):
    ids = [1234567890123456700 + row for row in ROWS.tolist()]
    table = pa.table({"id": pa.array(map(decimal.Decimal, ids), kind), "x": ROWS % 5, "y": NOISE})
    tabmlp.Regressor(target="y", **QUICK).fit(table).save("model.tabmlp")
    pyarrow.parquet.write_table(table, "rows.parquet")
    lines = installed("predict", "model.tabmlp", "rows.parquet").stdout.splitlines()
    assert [line.partition(",")[0] for line in lines[1:]] == list(map(str, ids))


def test_x_may_hold_the_target_beside_y(shop):
    frame, price = shop
    whole = frame.assign(price=0)
    model = tabmlp.Regressor(preset="fast", epochs=3).fit(frame, price, X_val=whole, y_val=price)
    assert model.evaluate(whole, price) == model.evaluate(frame, price)
    assert model.validation_scores_ == pytest.approx(model.evaluate(frame, price))
    assert model.importances(whole, price) == model.importances(frame, price)
    assert "<html" in model.report(None, whole, price).html
    model.set_params(target="price").fit(whole, price)
    assert model.predict(frame).std() > 0


def test_several_targets_go_by_name():
    x, y = NOISE.reshape(-1, 1), pd.DataFrame({"a": ROWS, "b": -100 * ROWS})
    model = tabmlp.Regressor(**QUICK).fit(x, y)
    assert model.evaluate(x, y[["b", "a"]]) == model.evaluate(x, y)


def test_only_one_of_several_targets_may_be_missing():
    x, y = NOISE.reshape(-1, 1), np.column_stack([np.where(ROWS % 3, ROWS, np.nan), ROWS % 4])
    assert np.isfinite(tabmlp.Regressor(**QUICK).fit(x, y).predict(x)).all()
    with pytest.raises(ValueError, match="NaN"):
        tabmlp.Regressor(**QUICK).fit(x, y[:, 0])


@pytest.mark.parametrize("name", ["y", "sample_weight", "groups", "y_val", "sample_weight_val"])
def test_an_index_in_another_order_is_a_warning(name, shop):
    frame, price = shop
    arguments = {"y": price, "X_val": frame, "y_val": price}
    arguments[name] = price.abs().sort_values()
    if name == "groups":
        del arguments["X_val"], arguments["y_val"]
    with pytest.warns(tabmlp.TabmlpWarning, match=f"^{name} has the index labels of X"):
        tabmlp.Regressor(preset="fast", epochs=3).fit(frame, **arguments)


def test_scoring_checks_the_index_too(shop, recwarn):
    frame, price = shop
    model = tabmlp.Regressor(**QUICK).fit(frame, price.set_axis(price.index + 1))
    assert not any("index labels" in str(warning.message) for warning in recwarn)
    for method in (model.evaluate, model.importances, model.score):
        with pytest.warns(tabmlp.TabmlpWarning, match="in another order"):
            method(frame.sort_values("count"), price)


@pytest.mark.parametrize("name", ["regressor", "classifier"])
def test_pickles_of_release_0_1_predict_what_they_did(name, root):
    saved = pickle.loads((root / f"tests/fixtures/v1_{name}.pickle").read_bytes())
    model, table = saved["model"], pa.ipc.open_stream(saved["rows"]).read_all()
    predict = getattr(model, "predict_proba", model.predict)
    # Another instruction set rounds differently.
    assert_allclose(predict(table), saved["predictions"], rtol=1e-5, atol=1e-6)
    assert_array_equal(predict(table.to_pandas()), predict(table))


def test_each_target_is_scored_on_the_rows_that_have_it():
    X = pd.DataFrame({"x": NOISE})
    y = np.column_stack([NOISE, np.where(ROWS < 20, np.nan, NOISE**2)])
    model = tabmlp.Regressor(**QUICK).fit(X, y)
    predicted = model.predict(X)
    first = r2_score(y[:, 0], predicted[:, 0], sample_weight=ROWS)
    second = r2_score(y[20:, 1], predicted[20:, 1], sample_weight=ROWS[20:])
    assert_allclose(model.score(X, y, ROWS), (first + second) / 2)
