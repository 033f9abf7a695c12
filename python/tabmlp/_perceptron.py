"""A replacement for scikit-learn's Perceptron."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import scipy.sparse
import sklearn.linear_model
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tabmlp import _core
from tabmlp._drop_in import (
    ClassWeight,
    DropIn,
    Rows,
    class_codes,
    class_weights,
    stream_classes,
)
from tabmlp._inputs import Data, Floats, has_validation
from tabmlp._monitor import Monitor

# As in scikit-learn, the intercept learns more slowly on sparse input, because it is updated on
# every mistake while each weight is updated only rarely.
_SPARSE_INTERCEPT_RATE = 0.01


def _entries(X: Data) -> tuple[Floats, NDArray[np.int64], NDArray[np.int64]]:
    """X's values, row starts and column indices; a dense X needs only the first."""
    if not scipy.sparse.issparse(X):
        return X.ravel(), np.empty(0, np.int64), np.empty(0, np.int64)
    X.check_format()  # SciPy lets a matrix be built from indices that are out of range
    return X.data, X.indptr.astype(np.int64), X.indices.astype(np.int64)


@dataclass(kw_only=True, eq=False, repr=False)
class Perceptron(ClassifierMixin, DropIn):
    """`sklearn.linear_model.Perceptron`, with its arguments and attributes."""

    penalty: Literal["l2", "l1", "elasticnet"] | None = None
    alpha: float = 0.0001
    l1_ratio: float = 0.15
    fit_intercept: bool = True
    max_iter: int = 1000
    tol: float | None = 1e-3
    shuffle: bool = True
    verbose: int = 0
    eta0: float = 1.0
    n_jobs: int | None = None
    random_state: int | np.random.RandomState | None = 0
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    class_weight: ClassWeight = None
    warm_start: bool = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = (
        sklearn.linear_model.Perceptron._parameter_constraints
    )

    def fit(
        self,
        X: Data,
        y: Data,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: Data = None,
        y_val: Data = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> "Perceptron":
        """Trains for up to `max_iter` epochs. `early_stopping` watches X_val, if it is given."""
        self._validate_params()
        validated = has_validation(X_val, y_val, sample_weight_val)
        if validated and not self.early_stopping:
            raise ValueError("X_val has no effect without early_stopping")
        validation = (X_val, y_val, sample_weight_val) if validated else None
        rows = self._rows(True, (X, y, sample_weight), validation)
        check_classification_targets(rows.y)
        self.classes_ = np.unique(rows.y)
        if self.warm_start and hasattr(self, "coef_"):
            coef_init = self.coef_ if coef_init is None else coef_init
            intercept_init = self.intercept_ if intercept_init is None else intercept_init
        self._initialise(coef_init, intercept_init)
        if not self._descend(rows, self.max_iter) and self.tol is not None:
            message = "Maximum number of iteration reached before convergence; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(
        self,
        X: Data,
        y: Data,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "Perceptron":
        """One more epoch, on these rows. The first call must name all the `classes`."""
        self._validate_params()
        if self.early_stopping:
            raise ValueError("early_stopping should be False with partial_fit")
        fresh = not hasattr(self, "coef_")
        rows = self._rows(fresh, (X, y, sample_weight))
        check_classification_targets(rows.y)
        self.classes_ = stream_classes(self, classes)
        if fresh:
            self._initialise(None, None)
        self._descend(rows, 1)
        return self

    def decision_function(self, X: Data) -> Floats:
        """Each row's margin for each class; with two classes, for the second alone."""
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, reset=False, accept_sparse="csr")
        margins: Floats = X @ self.coef_.T + self.intercept_
        return margins if margins.shape[1] > 1 else margins.ravel()

    def predict(self, X: Data) -> NDArray[Any]:
        margins = self.decision_function(X)
        return np.take(self.classes_, margins > 0 if margins.ndim == 1 else margins.argmax(axis=1))

    def _checked(self, X: Data, y: Data, reset: bool) -> tuple[Data, NDArray[Any]]:
        X, y = validate_data(self, X, y, reset=reset, accept_sparse="csr", dtype=np.float64)
        return X, y

    def _initialise(self, coef: ArrayLike | None, intercept: ArrayLike | None) -> None:
        if len(self.classes_) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        units = 1 if len(self.classes_) == 2 else len(self.classes_)

        def start(given: ArrayLike | None, *shape: int) -> Floats:
            return np.zeros(shape) if given is None else np.array(given, float).reshape(shape)

        self.coef_ = start(coef, units, self.n_features_in_)
        self.intercept_ = start(intercept, units)
        self.t_ = 1.0

    def _descend(self, rows: Rows, epochs: int) -> bool:
        """Trains one-vs-rest, and returns whether every class converged."""
        codes = class_codes(self.classes_, rows.y)
        weights = class_weights(self.class_weight, self.classes_, codes[rows.train])
        random = check_random_state(self.random_state)
        if self.early_stopping and len(rows.valid) == 0:
            rows.hold_out(self.validation_fraction, True, random)
        entries = _entries(rows.X)
        solver = self._solver(epochs, scipy.sparse.issparse(rows.X))
        binary = len(self.classes_) == 2

        fits = []
        for unit, code in enumerate([1] if binary else range(len(self.classes_))):
            factors = np.where(codes == code, weights[code], weights[0] if binary else 1)
            solver.seed = random.randint(2**31 - 1)
            parameters, count, converged = _core.fit_perceptron(
                np.append(self.coef_[unit], self.intercept_[unit]),
                *entries,
                np.where(codes == code, 1.0, -1.0),
                rows.weighted(factors),
                np.sort(rows.train),
                rows.valid,
                solver,
                Monitor(self.verbose > 0).listener(),
            )
            self.coef_[unit], self.intercept_[unit] = parameters[:-1], parameters[-1]
            fits.append((count, converged))
        self.n_iter_ = max(count for count, _ in fits)
        self.t_ += self.n_iter_ * len(codes)
        return all(converged for _, converged in fits)

    def _solver(self, epochs: int, sparse: bool) -> _core.Solver:
        solver = _core.Solver()
        solver.rate = self.eta0
        solver.bias_rate = (_SPARSE_INTERCEPT_RATE if sparse else 1) if self.fit_intercept else 0
        solver.alpha = 0 if self.penalty is None else self.alpha
        solver.l1_ratio = self.l1_ratio if self.penalty == "elasticnet" else self.penalty == "l1"
        solver.shuffle = bool(self.shuffle)
        solver.epochs = epochs
        solver.early_stopping = bool(self.early_stopping)
        solver.tolerance = -np.inf if self.tol is None else self.tol
        solver.patience = self.n_iter_no_change
        return solver
