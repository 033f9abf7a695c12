"""MLPClassifier, MLPRegressor and Perceptron against scikit-learn's own."""

import inspect
import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, neural_network
from sklearn.exceptions import ConvergenceWarning

import tabmlp

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(230, 7)) * (RANDOM.random((230, 7)) < 0.7)
SIGNALS = np.tanh(X @ RANDOM.normal(size=(7, 3))) + 0.2 * RANDOM.normal(size=(230, 3))
TASKS = {
    "binary": ("MLPClassifier", np.where(SIGNALS[:, 0] > 0, "yes", "no"), {}),
    "multi-class": ("MLPClassifier", 10 * SIGNALS.argmax(axis=1), {}),
    "multi-label": ("MLPClassifier", (SIGNALS > 0).astype(int), {}),
    "regression": ("MLPRegressor", SIGNALS[:, 0], {}),
    "multi-output": ("MLPRegressor", SIGNALS, {}),
    "poisson": ("MLPRegressor", np.exp(SIGNALS[:, :2]).round(), {"loss": "poisson"}),
}
CLASSES = TASKS["multi-class"][1]


def pair(task, **arguments):
    name, y, own = TASKS[task]
    common = {"hidden_layer_sizes": (12, 5), "batch_size": 50, "max_iter": 25, "shuffle": False}
    arguments = common | {"random_state": 1, "learning_rate_init": 0.01} | own | arguments
    return getattr(tabmlp, name)(**arguments), getattr(neural_network, name)(**arguments), y


def assert_alike(ours, theirs, tolerance=2e-3):
    assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=tolerance / 4)
    for mine, reference in zip(ours.coefs_, theirs.coefs_, strict=True):
        assert_allclose(mine, reference, atol=tolerance)
    for name in ("n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_"):
        assert getattr(ours, name) == getattr(theirs, name), name
    method = "predict_proba" if hasattr(theirs, "classes_") else "predict"
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=tolerance)


@pytest.mark.parametrize(
    "theirs", [neural_network.MLPClassifier, neural_network.MLPRegressor, linear_model.Perceptron]
)
def test_arguments_have_the_same_defaults_and_places(theirs):
    def arguments(kind):
        return [(p.name, p.default, p.kind) for p in inspect.signature(kind).parameters.values()]

    expected = arguments(theirs)
    assert arguments(getattr(tabmlp, theirs.__name__))[: len(expected)] == expected


@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("task", TASKS)
def test_follows_the_loss_curve(task, solver):
    ours, theirs, y = pair(task, solver=solver)
    assert_alike(ours.fit(X, y), theirs.fit(X, y))
    if hasattr(theirs, "classes_"):
        assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize(
    "arguments",
    [
        {"activation": "logistic", "hidden_layer_sizes": 9},
        {"activation": "identity", "hidden_layer_sizes": ()},
        {"activation": "tanh", "alpha": 2.0, "batch_size": 230},
        {"alpha": 0.1, "beta_1": 0.5, "beta_2": 0.9, "epsilon": 1e-3},
        {"tol": 0.05, "n_iter_no_change": 2},
        {"solver": "sgd", "nesterovs_momentum": False, "momentum": 0.5},
        {"solver": "sgd", "learning_rate": "invscaling", "power_t": 0.2},
        {"solver": "sgd", "learning_rate": "adaptive", "tol": 0.05, "n_iter_no_change": 1},
    ],
    ids=str,
)
def test_arguments_mean_the_same(arguments):
    ours, theirs, y = pair("multi-class", **arguments)
    assert_alike(ours.fit(X, y), theirs.fit(X, y))


@pytest.mark.parametrize("task", TASKS)
def test_early_stopping_scores_and_restores_alike(task):
    ours, theirs, y = pair(task, early_stopping=True, n_iter_no_change=3, tol=0.01)
    assert_alike(ours.fit(X, y), theirs.fit(X, y))
    assert_allclose(ours.validation_scores_, theirs.validation_scores_, atol=1e-4)
    assert ours.best_validation_score_ == pytest.approx(theirs.best_validation_score_, abs=1e-4)


@pytest.mark.parametrize("arguments", [{}, {"solver": "sgd", "learning_rate": "invscaling"}])
def test_partial_fit_keeps_the_optimiser_across_batches_formats_and_pickles(arguments):
    ours, theirs, y = pair("multi-class", **arguments)
    chunks = [
        (X[:120], y[:120]),
        (scipy.sparse.csr_array(X[120:]), y[120:]),
        (X[y == 0], y[y == 0]),
    ]
    for rows, labels in chunks * 2:
        ours = pickle.loads(pickle.dumps(ours.partial_fit(rows, labels, classes=[0, 10, 20])))
        theirs.partial_fit(rows, labels, classes=[0, 10, 20])
    assert_alike(ours, theirs)
    with pytest.raises(ValueError, match="not among"):
        ours.partial_fit(X[:2], [0, 5])


def test_warm_start_runs_more_epochs_from_the_present_weights():
    ours, theirs, y = pair("binary", warm_start=True, max_iter=3)
    for model in (ours, theirs):
        model.fit(X, y).coefs_[0] *= 0.5
        model.fit(X, y)
    assert (len(ours.loss_curve_), ours.n_iter_) == (6, 3)
    assert_alike(ours, theirs)


@pytest.mark.parametrize("task", ["binary", "multi-class", "multi-label", "regression", "poisson"])
def test_lbfgs_takes_the_same_path(task):
    ours, theirs, y = pair(task, solver="lbfgs", activation="tanh", alpha=1.0, max_iter=10)
    with pytest.warns(ConvergenceWarning):
        ours.fit(X, y)
    theirs.fit(X, y)
    assert ours.loss_ == pytest.approx(theirs.loss_, rel=1e-4)
    assert_allclose(ours.coefs_[0], theirs.coefs_[0], atol=1e-3)
    assert not hasattr(ours, "partial_fit")


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("task", ["multi-class", "multi-output"])
def test_with_a_full_batch_weights_equal_repeated_rows(task, form):
    counts = np.arange(len(X)) % 4
    weighted, theirs, y = pair(task, batch_size=1000, alpha=0.5)
    repeated = pair(task, batch_size=1000, alpha=0.5)[0]
    weighted.fit(form(X), y, sample_weight=counts)
    repeated.fit(form(X.repeat(counts, axis=0)), y.repeat(counts, axis=0))
    theirs.set_params(batch_size=len(X)).fit(X, y, sample_weight=counts)
    assert_allclose(weighted.loss_curve_, repeated.loss_curve_, rtol=1e-4)
    assert_allclose(weighted.loss_curve_, theirs.loss_curve_, rtol=1e-4)


@pytest.mark.parametrize("task", ["multi-class", "regression"])
def test_rows_of_weight_zero_keep_their_places_in_the_batches(task):
    ours, theirs, y = pair(task)
    weights = np.arange(len(X)) % 2 * 3.0  # every batch has the same mean
    assert_alike(ours.fit(X, y, weights), theirs.fit(X, y, weights))


@pytest.mark.parametrize("kind", [tabmlp.MLPClassifier, tabmlp.Classifier])
def test_balanced_classes_raise_the_recall_of_the_rare_one(kind):
    y = np.repeat(["a", "b"], [190, 10])
    x = np.random.default_rng(0).normal(y == "b").reshape(-1, 1)
    new_b = np.random.default_rng(1).normal(1, size=(500, 1))
    plain, balanced = (
        np.mean(kind(class_weight=weight, random_state=0).fit(x, y).predict(new_b) == "b")
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.2


def test_class_weights_multiply_row_weights():
    weights = 1 + np.arange(len(X)) % 3
    by_class = pair("multi-class")[0].set_params(class_weight={10: 4}).fit(X, CLASSES, weights)
    by_row = pair("multi-class")[0].fit(X, CLASSES, weights * np.where(CLASSES == 10, 4, 1))
    assert by_class.loss_curve_ == by_row.loss_curve_


def test_own_validation_rows_are_scored_and_never_learned():
    ours, alone, y = pair("binary", early_stopping=True, n_iter_no_change=99)
    weights = np.arange(80.0)
    ours.fit(X[:150], y[:150], X_val=X[150:], y_val=y[150:], sample_weight_val=weights)
    alone.set_params(early_stopping=False).fit(X[:150], y[:150])
    assert_allclose(ours.loss_curve_, alone.loss_curve_, rtol=1e-4)
    assert ours.best_validation_score_ == pytest.approx(ours.score(X[150:], y[150:], weights))


def test_weights_of_another_shape_are_refused():
    model, _, y = pair("regression")
    model.fit(X, y).coefs_[0] = np.zeros((9, 12))
    with pytest.raises(tabmlp.Error, match="parameters"):
        model.predict(X)


def test_dropout_hinders_training_and_leaves_prediction_steady():
    plain, _, y = pair("regression")
    dropped = pair("regression")[0].set_params(dropout=0.5).fit(X, y)
    assert dropped.loss_ > 1.5 * plain.fit(X, y).loss_
    assert_array_equal(dropped.predict(X)[:1], dropped.predict(X[:1]))


def test_divergence_is_an_error_that_says_when_and_what_to_lower():
    x = np.arange(1.0, 51).reshape(-1, 1)
    model = tabmlp.MLPRegressor(
        activation="identity", solver="sgd", learning_rate_init=1000, early_stopping=True
    )
    with pytest.raises(tabmlp.Error, match=r"diverged by epoch \d+: .* Lower the learning rate"):
        model.fit(x, 1e6 * x.ravel())


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("task", ["binary", "multi-class"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"fit_intercept": False, "eta0": 0.5},
        {"class_weight": "balanced"},
        {"penalty": "l2", "alpha": 0.01},
        {"penalty": "l2", "alpha": 0.5},
        {"penalty": "l1", "alpha": 0.001},
        {"penalty": "elasticnet", "alpha": 0.002},
        {"early_stopping": True, "validation_fraction": 0.3},
    ],
    ids=str,
)
@pytest.mark.parametrize("weights", [None, np.arange(len(X)) % 4 * 0.7])
def test_perceptron_learns_the_same_weights(weights, arguments, task, form):
    y, rows = TASKS[task][1], form(X)
    ours = tabmlp.Perceptron(shuffle=False, **arguments).fit(rows, y, sample_weight=weights)
    theirs = linear_model.Perceptron(shuffle=False, **arguments).fit(rows, y, sample_weight=weights)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)
    for model in (ours, theirs):
        if model.class_weight is None and not model.early_stopping:
            model.partial_fit(rows[:50], y[:50], sample_weight=np.arange(50) / 25 + 1)
    assert_allclose(ours.decision_function(rows), theirs.decision_function(rows), atol=1e-9)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)
