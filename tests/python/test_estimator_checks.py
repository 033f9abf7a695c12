"""scikit-learn's own checks, which scripts/check-install.sh also runs on its oldest release."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import tabmlp

# test_drop_ins.py shows that they hold with a full batch.
REPEATED_ROWS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "repeated rows make other batches and folds"
    for kind in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        tabmlp.Regressor(preset="fast"),
        tabmlp.Classifier(preset="fast"),
        tabmlp.MLPRegressor(),
        tabmlp.MLPClassifier(),
        tabmlp.Perceptron(),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    results = check_estimator(estimator, expected_failed_checks=REPEATED_ROWS, on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failures == {}
    assert sum(result["status"] == "passed" for result in results) > 40
