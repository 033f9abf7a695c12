"""Importances, layer outputs, exports and the report."""

import html
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import tabmlp

X = np.random.default_rng(0).normal(size=(200, 3))
Y = 3 * X[:, 2] + X[:, 0]


def test_importances_rank_the_columns_that_matter():
    ranking = tabmlp.Regressor(preset="fast").fit(X, Y).importances(X, Y)
    assert ranking["column"] == ["x2", "x0", "x1"]
    assert ranking["mean"][0] == pytest.approx(3 * np.sqrt(2), rel=0.2)


def test_layer_outputs_follow_from_the_exported_weights():
    model = tabmlp.Regressor(preset="plain", hidden=[5, 4], scaling="none", epochs=2).fit(X, Y)
    model.to_npz("weights.npz")
    weights = np.load("weights.npz")
    first = np.maximum(X @ weights["0.weight"].T + weights["0.bias"], 0)
    assert_allclose(model.embed(X, layer=1), first, atol=1e-5)
    assert model.embed(X).shape == (200, 4)
    assert model.embed(X[:40], tsne=True).shape == (40, 2)


def test_onnx_agrees_on_missing_values_and_unseen_levels(shop):
    frame, price = shop
    model = tabmlp.Classifier(preset="fast").fit(frame[["size", "colour"]], price > 300)
    model.to_onnx("model.onnx")
    rows = {"size": np.array([0.5, np.nan, 1]), "colour": np.array(["red", "teal", ""], object)}
    (probabilities,) = onnxruntime.InferenceSession("model.onnx").run(["probabilities"], rows)
    assert_allclose(probabilities, model.predict_proba(pd.DataFrame(rows)), atol=1e-5)


def test_the_report_is_written_and_shown_inline(shop):
    model = tabmlp.Regressor(preset="fast", epochs=3).fit(*shop)
    report = model.report("report.html", *shop)
    page = Path("report.html").read_bytes().decode()
    assert "Predicting price" in page
    assert html.unescape(report._repr_html_().split('"')[1]) == page
    assert "Predicting price" not in model.report().html


def test_what_a_sparse_model_can_and_cannot_show():
    x = scipy.sparse.csr_array(X)
    model = tabmlp.Regressor(preset="fast").fit(x, Y)
    assert model.importances(x, Y)["mean"][0] > Y.std()
    assert len(model.embed(x)) == len(Y)
    with pytest.raises(tabmlp.Error, match="sparse matrix"):
        model.to_onnx("model.onnx")
    with pytest.raises(tabmlp.Error, match="sparse matrix"):
        model.report(None, x, Y)
