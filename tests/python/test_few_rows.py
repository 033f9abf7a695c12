"""The quick ways for single rows give what the way for large tables does."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model

import tabmlp


@pytest.fixture
def frame(shop):
    X, _ = shop
    return X.assign(
        code=np.resize([7, 100000, 12], len(X)),
        ratio=np.resize(np.float32([0.1, 0.7, 0.3]), len(X)),
        share=np.resize(["5%", "40%", None], len(X)),
        kind=pd.Categorical(np.resize(["a", "b", None], len(X))),
    )


def test_a_record_and_a_small_frame_predict_as_a_large_one(frame, shop):
    model = tabmlp.Regressor(preset="fast", categorical=["code", "ratio"]).fit(frame, shop[1])
    for X in (frame, frame.astype({"sold": str, "ratio": str})):
        expected = model.predict(X)[:30]
        assert [model.predict(X[row : row + 1])[0] for row in range(30)] == expected.tolist()
    for X in (
        frame.astype({"ratio": str}),
        frame.astype({"sold": str, "ratio": str, "count": str}),
    ):
        assert [model.predict_one(row) for row in X[:30].to_dict("records")] == expected.tolist()
    assert pickle.loads(pickle.dumps(model)).predict_one(X.iloc[0].to_dict()) == expected[0]


def test_a_record_gets_the_class_and_probabilities_of_a_table(shop):
    X = shop[0].drop(columns="sold")
    y = pd.qcut(shop[1], 3, labels=False).map({0: 10, 1: 2, 2: 33})
    model = tabmlp.Classifier(preset="fast", costs={33: 4}).fit(X, y)
    records = X.to_dict("records")
    assert [model.predict_one(record) for record in records] == model.predict(X).tolist()
    assert (np.array([model.predict_proba_one(r) for r in records]) == model.predict_proba(X)).all()
    model.set_params(costs=None).fit(X, y == 2)
    assert model.predict_one(records[0]) == model.predict(X)[0]


def test_a_doubtful_record_gets_the_message_of_a_table(shop):
    X = shop[0].drop(columns="sold")
    model = tabmlp.Regressor(preset="fast").fit(X, shop[1])
    record = X.iloc[1].to_dict()
    with pytest.warns(tabmlp.TabmlpWarning, match="'many'"):
        assert model.predict_one(record | {"count": "many"}) == model.predict_one(
            record | {"count": None}
        )
    del record["count"]
    with pytest.raises(tabmlp.Error, match="lacks the column 'count'"):
        model.predict_one(record)


def test_a_record_may_have_places_for_names_and_a_number_for_a_word():
    numbered = pd.DataFrame({0: np.resize(["a 100000", "a 5"], 60), 1: np.arange(60.0)})
    model = tabmlp.Regressor(preset="fast", text=[0]).fit(numbered, np.resize([1.0, 0.0], 60))
    assert (
        model.predict_one({0: 100000, 1: 3.0}) == model.predict(pd.DataFrame([["100000", 3.0]]))[0]
    )


def test_the_perceptron_breaks_ties_of_large_values_as_scikit_learn_does():
    random = np.random.default_rng(0)
    X, y = random.integers(-1, 2, (300, 20)) * 112345.67, random.integers(0, 2, 300)
    options = {"shuffle": False, "max_iter": 5, "tol": None, "fit_intercept": False}
    theirs = sklearn.linear_model.Perceptron(**options).fit(X, y)
    assert (tabmlp.Perceptron(**options).fit(X, y).coef_ == theirs.coef_).all()


def test_compress_gives_what_the_command_does(shop, standalone):
    X, y = shop[0].drop(columns="note"), shop[1]
    model = tabmlp.Regressor(preset="fast").fit(X, y)
    record = X.iloc[0].to_dict()
    before = model.predict_one(record)
    small = model.compress(X)
    assert model.predict_one(record) == before != small.predict_one(record) == small.predict(X)[0]
    assert small.compression_["agreement"] > 0.98
    with pytest.warns(tabmlp.TabmlpWarning, match="values of 'colour', 'count'"):
        model.compress(X[(X.colour != "red") & (X["count"] < 20)])
    model.save("m.tabmlp")
    X.to_csv("rows.csv", index=False)
    assert "times as fast" in standalone("compress", "m.tabmlp", "rows.csv").stdout
    assert (tabmlp.load("small.tabmlp").predict(X) == small.predict(X)).all()


def test_small_calls_of_a_drop_in_are_still_checked():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(32, 4)), np.arange(32) % 3
    quick, checked = (tabmlp.MLPClassifier(random_state=1) for _ in range(2))
    for _ in range(3):
        quick.partial_fit(X, y, classes=[0, 1, 2])
        checked.partial_fit(X.tolist(), y.astype(float), classes=[0, 1, 2])
    assert quick.loss_curve_ == checked.loss_curve_
    assert quick.best_loss_ == min(quick.loss_curve_)
    assert (quick.predict_proba(X[:1]) == checked.predict_proba(X[:1].tolist())).all()
    with pytest.raises(ValueError, match="NaN"):
        quick.predict(np.full((1, 4), np.nan))
    with pytest.raises(ValueError, match="not among"):
        quick.partial_fit(X, y + 1)
    with pytest.raises(ValueError, match="alpha"):
        quick.set_params(alpha=-1).partial_fit(X, y)
