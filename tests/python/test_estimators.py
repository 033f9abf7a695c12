"""What Regressor and Classifier offer, and all five classes inside scikit-learn's tools."""

import logging
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import BaggingRegressor, StackingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tabmlp

QUICK = {"preset": "fast", "epochs": 3}


def test_defaults_scale_features_and_targets():
    x = np.arange(1, 201).reshape(-1, 1)
    y = 500_000 + 1000 * x.ravel()
    model = tabmlp.Regressor().fit(x, y)
    assert model.score(x, y) > 0.99
    assert 495_000 < model.predict(x).min() < model.predict(x).max() < 705_000


def test_several_targets_keep_their_names_and_intervals_cover():
    x, y = make_regression(900, 3, n_targets=2, noise=30, random_state=0)
    model = tabmlp.Regressor(preset="fast").fit(x[:500], pd.DataFrame(y[:500], columns=["a", "b"]))
    assert {"a", "b"} < model.column_types_.keys()
    low, high = model.predict_interval(x[500:], 0.8)
    assert_allclose(((low <= y[500:]) & (y[500:] <= high)).mean(axis=0), 0.8, atol=0.1)


def test_validation_rows_are_encoded_and_weighed_like_training_rows(shop):
    frame, price = shop
    y, weights = np.where(price > price.median(), "yes", "no"), np.arange(40.0)
    model = tabmlp.Classifier(preset="plain", epochs=5)
    model.fit(frame[:200], y[:200], X_val=frame[200:], y_val=y[200:], sample_weight_val=weights)
    by_hand = metrics.log_loss(y[200:], model.predict_proba(frame[200:]), sample_weight=weights)
    assert model.history_["validation_loss"][-1] == pytest.approx(by_hand, rel=1e-5)
    assert model.validation_scores_["log_loss"] == pytest.approx(by_hand, rel=1e-5)
    accuracy = metrics.accuracy_score(y, model.predict(frame))
    assert model.evaluate(frame, y)["accuracy"] == pytest.approx(accuracy)


def test_groups_stay_together_and_rows_never_validated_stay_blank(shop):
    frame, price = shop
    groups = np.arange(len(frame)) % 12
    model = tabmlp.Regressor(holdout=0.25, **QUICK).fit(frame, price, groups=groups)
    validated = ~np.isnan(model.oof_prediction_)
    assert len(set(groups[validated])) == 3
    assert not set(groups[validated]) & set(groups[~validated])
    error = metrics.root_mean_squared_error(price[validated], model.oof_prediction_[validated])
    assert model.validation_scores_["rmse"] == pytest.approx(error)
    model.save("model.tabmlp")
    assert tabmlp.load("model.tabmlp").feature_names_in_.tolist() == list(frame)


def test_rows_of_no_weight_change_nothing():
    x, y = make_classification(120, random_state=0)
    weights = np.arange(120) < 100
    model = tabmlp.Classifier(**QUICK).fit(x, np.where(weights, y, 7), weights)
    expected = tabmlp.Classifier(**QUICK).fit(x[:100], y[:100]).predict_proba(x)
    assert_array_equal(model.predict_proba(x), np.column_stack([expected, np.zeros(120)]))


def test_with_a_full_batch_weights_equal_repeated_rows():
    x, y = make_regression(40, 3, random_state=0)
    counts = np.arange(40) % 4
    raw = {"scaling": "none", "target_scaling": "none", "holdout": 0, "batch_size": 0}
    weighted = tabmlp.Regressor(preset="plain", **raw).fit(x, y, counts)
    repeated = tabmlp.Regressor(preset="plain", **raw).fit(x.repeat(counts, 0), y.repeat(counts))
    assert_allclose(weighted.predict(x), repeated.predict(x), atol=0.05)


def test_pickles_and_files_hold_no_training_rows(shop):
    frame, price = shop
    frame["secret"] = [f"marker{row}" for row in range(len(frame))]
    model = tabmlp.Regressor(**QUICK).fit(frame, price)
    model.save("model.tabmlp")
    for data in (pickle.dumps(model), Path("model.tabmlp").read_bytes()):
        assert b"marker" not in data
        assert model.oof_prediction_[:2].tobytes() not in data
    copy = pickle.loads(pickle.dumps(model))
    assert hasattr(model, "oof_prediction_") and not hasattr(copy, "oof_prediction_")
    assert_array_equal(copy.predict(frame), model.predict(frame))


def test_the_callback_sees_each_epoch_and_can_stop_the_fit(shop):
    seen = []
    model = tabmlp.Regressor(preset="plain", epochs=7).fit(*shop, callback=seen.append)
    assert [point.epoch for point in seen] == [1, 2, 3, 4, 5, 6, 7]
    assert [point.training_loss for point in seen] == model.history_["training_loss"]
    with pytest.raises(ZeroDivisionError):
        model.set_params(epochs=10**9).fit(*shop, callback=lambda point: 1 / 0)


def test_arguments_override_a_recipe(shop):
    Path("recipe.toml").write_text('preset = "plain"\nepochs = 9\nfolds = 3\n')
    model = tabmlp.Regressor(recipe="recipe.toml", epochs=np.int64(2), hidden=np.array([4, 4]))
    history = pd.DataFrame(model.fit(*shop).history_)
    assert history.groupby("fold").epoch.max().to_dict() == {1: 2, 2: 2, 3: 2}


def test_random_state_is_the_seed(shop):
    seeds = [{"seed": 4}, {"random_state": 4}, {}]
    first, second, third = (
        tabmlp.Regressor(**s, **QUICK).fit(*shop).predict(shop[0]) for s in seeds
    )
    assert_array_equal(first, second)
    assert (first != third).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lr": 0.1}, "`lr` does not apply.*`lr_scale`"),
        ({"epochs": 0}, "`epochs` must be in"),
        ({"epochs": "many"}, "`epochs` cannot be 'many'"),
        ({"preset": "plan"}, "did you mean plain"),
        ({"categorical": "color"}, "did you mean 'colour'"),
        ({"ignore": [7]}, "no column at place 7"),
    ],
)
def test_bad_options_are_named_as_in_python(arguments, message, shop):
    with pytest.raises(tabmlp.UsageError, match=message):
        tabmlp.Regressor(**arguments).fit(*shop)


def test_unseen_levels_and_missing_values_are_counted_in_the_log(shop, caplog):
    frame, price = shop
    model = tabmlp.Regressor(**QUICK).fit(frame, price)
    with caplog.at_level(logging.INFO, "tabmlp"):
        assert np.isfinite(model.predict(frame[:1].assign(colour="teal", count=None))).all()
    assert "unseen in training, taken as unknown: 1 in colour" in caplog.text
    assert "1 in count" in caplog.text


@pytest.mark.parametrize(("y", "converges"), [([0, 0, 0, 1], True), ([0, 1, 1, 0], False)])
def test_a_perceptron_says_when_it_did_not_converge(y, converges):
    model = tabmlp.Classifier(preset="perceptron").fit([[0, 0], [0, 1], [1, 0], [1, 1]], y)
    assert any("did not converge" in notice for notice in model.notices_) != converges


def test_grid_search_over_a_pipeline_in_two_processes():
    x, y = make_classification(200, class_sep=2, random_state=0)
    pipeline = make_pipeline(StandardScaler(), tabmlp.MLPClassifier(random_state=0))
    rates = {"mlpclassifier__learning_rate_init": [1e-9, 1e-2]}
    search = GridSearchCV(pipeline, rates, n_jobs=2, cv=2).fit(x, y)
    assert search.best_index_ == 1 and search.best_score_ > 0.85
    search = GridSearchCV(tabmlp.Classifier(preset="fast"), {"lr_scale": [1e-9, 1]}, n_jobs=2, cv=2)
    assert search.fit(x, y).best_index_ == 1


def test_stacking_and_bagging():
    x, y = make_regression(120, 2, random_state=0)
    members = [("a", tabmlp.Regressor(preset="fast")), ("b", tabmlp.MLPRegressor(solver="lbfgs"))]
    assert StackingRegressor(members, cv=2).fit(x, y).score(x, y) > 0.95
    bag = BaggingRegressor(members[0][1], 2, random_state=0).fit(x, y.astype(int))
    assert bag.predict(x).shape == y.shape and bag.score(x, y) > 0.9


def test_tfidf_into_a_network(shop):
    notes = shop[0]["note"]
    rare = notes.str.contains("rare")
    model = make_pipeline(TfidfVectorizer(), tabmlp.MLPClassifier(max_iter=500, random_state=0))
    assert model.fit(notes[:180], rare[:180]).score(notes[180:], rare[180:]) > 0.95


def test_tune_ranks_a_sweep_and_keeps_the_model_that_its_best_options_train(shop):
    options = {"preset": "plain", "epochs": 10}
    sweep = {"lr": np.array([1e-7, 0.01]), "hidden": [[], (8, 8)], "shuffle": [True]}
    model = tabmlp.Regressor(**options).tune(*shop, sweep=sweep)
    assert [params["lr"] for params in model.trials_["params"]] == [0.01, 0.01, 1e-7, 1e-7]
    again = tabmlp.Regressor(**options, **model.best_params_).fit(*shop)
    np.testing.assert_array_equal(again.predict(shop[0]), model.predict(shop[0]))
    assert not hasattr(model.fit(*shop), "trials_")
    with pytest.raises(tabmlp.UsageError, match="list of values"):
        model.tune(*shop, sweep={"activation": "relu"})


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["b", "A"], [10, 9]])
def test_a_classifier_decides_by_its_threshold_and_scores_as_scikit_learn_does(labels, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3))
    y = np.array(labels)[(x[:, 0] + random.normal(size=400) > 1.5).astype(int)]
    rare = labels[1]
    model = tabmlp.Classifier(preset="fast", costs={rare: 9}, positive=rare).fit(x, y)
    assert model.threshold_ == pytest.approx(0.1)
    chances = model.predict_proba(x)[:, list(model.classes_).index(rare)]
    called = model.predict(x)
    assert list(called == rare) == list(chances >= 0.1)

    scores = model.evaluate(x, y)
    assert scores["f1"] == pytest.approx(metrics.f1_score(y, called, pos_label=rare))
    assert scores["mcc"] == pytest.approx(metrics.matthews_corrcoef(y, called))
    expected = metrics.average_precision_score(y == rare, chances)
    assert scores["average_precision"] == pytest.approx(expected)
    model.save(tmp_path / "model.tabmlp")
    assert list(tabmlp.load(tmp_path / "model.tabmlp").predict(x)) == list(called)
