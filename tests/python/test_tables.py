"""Every kind of X, and the same model from Python as from the command."""

import datetime
import decimal
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tabmlp

QUICK = {"preset": "fast", "epochs": 3, "folds": 2}
QUICK_FLAGS = ["--preset", "fast", "--epochs", 3, "--folds", 2]


def in_slices(frame):
    table = pa.table(frame)
    return pa.concat_tables([table.slice(0, 101), table.slice(101, 0), table.slice(101)])


FORMS = {
    "pandas": lambda frame: frame,
    "another index": lambda frame: frame.set_index(frame.index[::-1] * 7),
    "nullable": lambda frame: frame.convert_dtypes(),
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype({"colour": "category", "new": "category"}),
    "sparse column": lambda frame: frame.astype({"size": pd.SparseDtype(float)}),
    "polars": lambda frame: pl.from_pandas(frame).cast({"colour": pl.Categorical}),
    "arrow slices": in_slices,
    "arrow reader": lambda frame: in_slices(frame).to_reader(),
}


@pytest.mark.parametrize("form", FORMS)
def test_python_and_the_command_give_the_same_model(form, shop, standalone):
    frame, price = shop
    frame.join(price).to_csv("shop.csv", index=False)
    standalone("train", "shop.csv", "--target", "price", "--seed", 5, *QUICK_FLAGS)
    ours = tabmlp.Regressor(seed=5, **QUICK).fit(FORMS[form](frame), price)
    assert_array_equal(ours.predict(FORMS[form](frame)), tabmlp.load("model.tabmlp").predict(frame))
    assert_array_equal(ours.predict(frame), ours.predict("shop.csv"))

    ours.save("ours.tabmlp")
    predicted = [
        standalone("predict", m, "shop.csv").stdout for m in ("ours.tabmlp", "model.tabmlp")
    ]
    assert predicted[0] == predicted[1]
    assert predicted[0].startswith("id,price\nA000,")


@pytest.mark.parametrize("labels", [["b", "A", "10"], [-1, 10, 2], [False, True, True]])
def test_classes_agree_with_the_commands(labels, shop, standalone):
    frame, price = shop
    y = pd.Series(np.take(labels, pd.qcut(price, 3, labels=False)), name="band")
    frame.join(y).to_csv("shop.csv", index=False)
    standalone("train", "shop.csv", "--target", "band", "--task", "classification", *QUICK_FLAGS)
    standalone("predict", "model.tabmlp", "shop.csv", "--proba", "-o", "bands.csv")
    ours = tabmlp.Classifier(**QUICK).fit(frame, y)
    assert ours.classes_.tolist() == sorted(set(labels))
    expected = pd.read_csv("bands.csv")[[f"band_{label}" for label in ours.classes_]]
    assert_allclose(ours.predict_proba(frame), expected, rtol=1e-5)
    from_file = tabmlp.Classifier(target="band", **QUICK).fit("shop.csv")
    for other in (tabmlp.load("model.tabmlp"), from_file):
        assert other.predict(frame).tolist() == ours.predict(frame).tolist()


def test_house_prices_give_the_commands_file(root, standalone):
    houses = root / "examples/ames.csv.gz"
    standalone("train", houses, "--target", "Sale_Price", "--task", "regression", *QUICK_FLAGS)
    tabmlp.Regressor(target="Sale_Price", **QUICK).fit(pyarrow.csv.read_csv(houses)).save("ours")
    assert Path("ours").read_bytes() == Path("model.tabmlp").read_bytes()


def test_dtypes_decide_how_columns_are_read(shop):
    frame, price = shop
    frame["floor"] = frame["count"].astype("category")
    frame["postcode"] = (1000 + frame["count"]).astype(str)
    frame["band"] = pd.cut(frame["count"], 3)
    frame["zoned"] = frame["sold"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    frame["mixed"] = frame["size"].astype(object).where(frame.index != 3, "?")
    assert tabmlp.Regressor(**QUICK).fit(frame, price).column_types_ == {
        **dict.fromkeys(["size", "count", "mixed", "price"], "numeric"),
        **dict.fromkeys(["colour", "new", "floor", "postcode", "band"], "categorical"),
        **{"id": "id", "sold": "date", "zoned": "date", "note": "text"},
    }


def moments(days):
    return [datetime.datetime(1969, 11, 1, 1, 2, 3) + datetime.timedelta(day) for day in days]


@pytest.mark.parametrize(
    ("kind", "make", "spell"),
    [
        *[(kind, list, str) for kind in (pa.int8(), pa.uint16(), pa.int32(), pa.uint64())],
        (pa.float16(), lambda days: [np.float16(-day / 8) for day in days], float),
        (pa.decimal128(9, 2), lambda days: [decimal.Decimal(-day) / 100 for day in days], str),
        (pa.decimal256(50, 2), lambda days: [decimal.Decimal(-day) / 100 for day in days], str),
        (pa.float32(), lambda days: [day / 10 for day in days], str),
        (pa.time64("us"), lambda days: [datetime.time(day % 24, 30) for day in days], str),
        (pa.date32(), lambda days: [moment.date() for moment in moments(days)], str),
        (pa.date64(), lambda days: [moment.date() for moment in moments(days)], str),
        *[(pa.timestamp(unit), moments, str) for unit in ("s", "ms", "us", "ns")],
        (pa.duration("ms"), lambda days: [day * 1000 for day in days], lambda ms: ms / 1000),
        (pa.time32("s"), list, str),
        (pa.string_view(), lambda days: ["level" * (1 + day % 5) for day in days], str),
        (pa.int64(), lambda days: [2**62 + day % 5 for day in days], str),
    ],
    ids=lambda value: str(value) if isinstance(value, pa.DataType) else "",
)
def test_arrow_values_are_those_of_their_text(kind, make, spell):
    days = list(range(100))
    values = make(days)
    lines = [f"{spell(value)},{day}" for value, day in zip(values, days, strict=True)]
    Path("rows.csv").write_text("\n".join(["x,y", *lines, ",7"]))
    table = pa.table({"x": pa.array([*values, None], kind)})
    codes = {"categorical": "x"} if kind == pa.int64() else {}
    model = tabmlp.Regressor(target="y", **codes, **QUICK).fit("rows.csv")
    assert_array_equal(model.predict(table), model.predict("rows.csv"))
    assert len(set(model.predict(table))) > 4


@pytest.mark.parametrize(
    "form", [np.asarray, pd.DataFrame, lambda x: x.astype(object), np.ndarray.tolist]
)
def test_an_arrays_columns_are_never_ids_or_dates(form):
    rows = np.arange(28)
    x = np.column_stack([rows, 20240101 + rows, 1700000000 + rows, 0 * rows])
    model = tabmlp.Regressor(**QUICK).fit(form(x), rows)
    assert set(model.column_types_.values()) == {"numeric"}
    words = np.column_stack(
        [[f"A{row}" for row in rows], [f"2024-01-{1 + r:02}" for r in rows], rows]
    )
    kinds = tabmlp.Regressor(**QUICK).fit(words, rows).column_types_
    assert list(kinds.values()) == ["categorical", "categorical", "numeric", "numeric"]


def test_an_arrays_columns_go_by_place():
    x = np.random.default_rng(0).integers(0, 4, (50, 3))
    model = tabmlp.Regressor(categorical=[0, np.int64(-1)], **QUICK).fit(x, x[:, 0])
    assert list(model.column_types_.values())[:3] == ["categorical", "numeric", "categorical"]
    model.save("model.tabmlp")
    assert_array_equal(tabmlp.load("model.tabmlp").predict(x), model.predict(x))


def test_columns_go_by_name(shop):
    frame, price = shop
    model = tabmlp.Regressor(**QUICK).fit(frame, price)
    shuffled = frame[frame.columns[::-1]].assign(extra=[[1]] * len(frame))
    assert_array_equal(model.predict(shuffled), model.predict(frame))
    with pytest.raises(tabmlp.Error, match="lacks the column 'count'"):
        model.predict(frame.drop(columns="count"))
    assert model.predict(frame[:0]).shape == (0,)


def test_levels_go_by_value_and_not_by_code():
    frame = pd.DataFrame({"level": pd.Categorical(list("abc") * 30)})
    model = tabmlp.Regressor(preset="fast").fit(frame, [1, 2, 3] * 30)
    assert model.predict(pd.DataFrame({"level": pd.Categorical(["c"])})) == pytest.approx(3, 0.05)


def test_a_column_of_lists_is_refused_unless_ignored(shop):
    frame, price = shop
    frame["tags"] = [[1, 2]] * len(frame)
    with pytest.raises(tabmlp.Error, match=r"'tags' holds neither.*`ignore`"):
        tabmlp.Regressor(**QUICK).fit(frame, price)
    assert tabmlp.Regressor(ignore="tags", **QUICK).fit(frame, price).n_features_in_ == 8


def test_labels_are_never_missing_or_misspellings():
    y = np.array(["NA", "None", "yes", "Yes"] * 30)
    x = np.arange(120).reshape(-1, 1) % 4
    assert tabmlp.Classifier(preset="fast").fit(x, y).predict(x).tolist() == y.tolist()
    with pytest.raises(ValueError, match="labels are blank"):
        tabmlp.Classifier(**QUICK).fit(x, ["1", "", "2", "2"] * 30)


@pytest.mark.parametrize("preset", ["fast", "plain", "perceptron"])
def test_a_sparse_matrix_is_never_made_dense(preset, monkeypatch):
    rows, columns = np.arange(600), np.arange(600) % 30
    x = scipy.sparse.csr_array((columns + 1.0, (rows, columns * 100)), shape=(600, 3000))
    monkeypatch.setattr(scipy.sparse.csr_array, "toarray", None)
    model = tabmlp.Classifier(preset=preset, epochs=30).fit(x, columns % 3)
    model.save("model.tabmlp")
    assert tabmlp.load("model.tabmlp").score(x.tocsc(), columns % 3) > 0.95
    with pytest.raises(ValueError, match="expecting 3000 features"):
        model.predict(x[:, :5])


WRITERS = {
    "shop.parquet": pd.DataFrame.to_parquet,
    "shop.feather": pd.DataFrame.to_feather,
    "shop.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.mark.parametrize("path", WRITERS)
def test_the_installed_command_reads_other_formats(path, shop, installed, standalone):
    labelled = shop[0].join(shop[1])
    labelled.to_csv("shop.csv", index=False)
    WRITERS[path](labelled, path)
    flags = ["--target", "price", "--preset", "fast", "--epochs", 3, "--json"]
    ours = json.loads(installed("train", path, "--valid", path, *flags).stdout)
    theirs = json.loads(standalone("train", "shop.csv", "--valid", "shop.csv", *flags).stdout)
    assert ours["validation"] == theirs["validation"]
    expected = standalone("predict", "model.tabmlp", "shop.csv").stdout
    assert installed("predict", "model.tabmlp", path).stdout == expected
    model = tabmlp.Regressor(target="price", **QUICK).fit(Path(path))
    assert_array_equal(model.predict(path), model.predict("shop.csv"))
    assert "pip install" in standalone("inspect", path, status=1).stderr

    Path(path).write_text("cut short")
    assert installed("inspect", path, status=1).stderr.startswith(f"error: cannot read {path}: ")
