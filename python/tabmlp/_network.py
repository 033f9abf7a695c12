"""What MLPClassifier and MLPRegressor share: scikit-learn's arguments, fitting and attributes."""

import math
import operator
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import scipy.optimize
import scipy.sparse
import sklearn.neural_network
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from tabmlp import _core
from tabmlp._drop_in import DropIn, Rows, inputs_of, is_whole, pack, unpack
from tabmlp._inputs import Data, Floats, default_threads, has_validation

Self = TypeVar("Self", bound="Network")

_LOSSES = {
    "identity": "mse",
    "exp": "poisson",
    "logistic": "binary_cross_entropy",
    "softmax": "cross_entropy",
}


def _draw_seed(random: np.random.RandomState) -> int:
    return random.randint(2**31 - 1)


@lru_cache
def _first_seed(random_state: int) -> int:
    """Seeding NumPy's generator takes longer than a small call of partial_fit."""
    return _draw_seed(check_random_state(random_state))


def _print_epoch(point: _core.Progress) -> None:
    print(f"Iteration {point.epoch:.0f}, loss = {point.training_loss:.8f}")
    if not np.isnan(point.validation_metric):
        print(f"Validation score: {point.validation_metric:f}")


@dataclass(eq=False, repr=False)
class Network(DropIn):
    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: Literal["identity", "logistic", "tanh", "relu"] = "relu"
    _: KW_ONLY
    solver: Literal["lbfgs", "sgd", "adam"] = "adam"
    alpha: float = 0.0001
    batch_size: int | Literal["auto"] = "auto"
    learning_rate: Literal["constant", "invscaling", "adaptive"] = "constant"
    learning_rate_init: float = 0.001
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = None
    tol: float = 1e-4
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: float = 10
    max_fun: int = 15000
    dropout: float = 0.0
    n_jobs: int | None = None

    # Using scikit-learn's own constraints refuses the same values with the same messages.
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **sklearn.neural_network.MLPClassifier._parameter_constraints,
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "n_jobs": [Integral, None],
    }

    @abstractmethod
    def _targets(self, rows: Rows, fresh: bool, incremental: bool) -> NDArray[Any]:
        """Encodes y, and calls `_set_outputs`."""

    def _row_factors(self, rows: Rows, targets: NDArray[Any]) -> Floats | None:
        return None

    def fit(
        self: Self,
        X: Data,
        y: Data,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: Data = None,
        y_val: Data = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> Self:
        """Trains for up to `max_iter` epochs; under `warm_start`, from the present weights.

        X_val is scored after each epoch, and `early_stopping` then watches it in place of a
        `validation_fraction` of X.
        """
        self._validate_params()
        fresh = not (self.warm_start and hasattr(self, "coefs_"))
        validated = has_validation(X_val, y_val, sample_weight_val)
        if self.solver == "lbfgs" and (validated or self.dropout > 0):
            raise ValueError("X_val and dropout need the solver 'adam' or 'sgd'")
        validation = (X_val, y_val, sample_weight_val) if validated else None
        self._fit(self._rows(fresh, (X, y, sample_weight), validation), fresh, False)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def _threads(self) -> int:
        cores = default_threads()
        jobs = self.n_jobs or cores
        return jobs if jobs > 0 else max(1, cores + 1 + jobs)

    def _is_stochastic(self) -> bool:
        return self.solver != "lbfgs"

    def _partial_fit(self, X: Data, y: Data, sample_weight: ArrayLike | None) -> None:
        # Checking the arguments takes longer than a small step, so it waits until they change.
        arguments = [getattr(self, name) for name in self._parameter_constraints]
        checked = getattr(self, "_checked_arguments", None)
        if checked is None or not all(map(operator.is_, arguments, checked)):
            self._validate_params()
            self._checked_arguments = arguments
        if self.early_stopping:
            raise ValueError("partial_fit does not support early_stopping=True")
        fresh = not hasattr(self, "coefs_")
        self._fit(self._rows(fresh, (X, y, sample_weight)), fresh, True)

    def _checked(self, X: Data, y: Data, reset: bool) -> tuple[Data, NDArray[Any]]:
        if not reset and is_whole(y) and self._is_ready(X) and len(X) == len(y):
            return X.astype(np.float32), y
        X, y = validate_data(
            self, X, y, reset=reset, accept_sparse="csr", dtype=np.float32, multi_output=True
        )
        y = y.toarray() if scipy.sparse.issparse(y) else y
        return X, column_or_1d(y, warn=True) if y.shape[1:] == (1,) else y

    def _set_outputs(self, fresh: bool, outputs: int, activation: str) -> None:
        if fresh:
            self.n_outputs_, self.out_activation_ = outputs, activation
        elif (outputs, activation) != (self.n_outputs_, self.out_activation_):
            raise ValueError("y must have as many columns, and the same loss, as in the last fit")

    def _fit(self, rows: Rows, fresh: bool, incremental: bool) -> None:
        targets = self._targets(rows, fresh, incremental)
        if incremental and not fresh and type(self.random_state) is int:
            return self._descend(self._examples(rows, targets), 1, _first_seed(self.random_state))
        random = check_random_state(self.random_state)
        if fresh:
            self._initialise(rows.X.shape[1], random)
        if self.early_stopping and self._is_stochastic() and len(rows.valid) == 0:
            stratify = is_classifier(self) and self.n_outputs_ == 1
            rows.hold_out(self.validation_fraction, stratify, random)
        examples = self._examples(rows, targets)
        if not self._is_stochastic():
            return self._minimise(examples)
        if not incremental:
            self._memory = _core.Memory()
        self._descend(examples, 1 if incremental else self.max_iter, _draw_seed(random))
        if not (incremental or self._converged):
            self._warn_unconverged()

    def _examples(self, rows: Rows, targets: NDArray[Any]) -> _core.Examples:
        return rows.examples(inputs_of(rows.X), targets, self._row_factors(rows, targets))

    def _initialise(self, features: int, random: np.random.RandomState) -> None:
        """The same draws as scikit-learn's, so that a random_state keeps its first weights."""
        hidden = np.ravel(self.hidden_layer_sizes).tolist()
        if not all(isinstance(width, int) and width > 0 for width in hidden):
            raise ValueError(f"hidden_layer_sizes must be > 0, got {hidden}.")
        self.coefs_: list[Floats] = []
        self.intercepts_: list[Floats] = []
        for inputs, outputs in pairwise([features, *hidden, self.n_outputs_]):
            bound = np.sqrt((2 if self.activation == "logistic" else 6) / (inputs + outputs))
            self.coefs_.append(random.uniform(-bound, bound, (inputs, outputs)))
            self.intercepts_.append(random.uniform(-bound, bound, outputs))
        self.n_layers_ = len(hidden) + 2
        self.t_: int = 0
        self.loss_curve_: list[float] = []
        self.validation_scores_: list[float] | None = None
        self._memory = _core.Memory()

    def _units(self) -> list[int]:
        return [self.n_features_in_, *map(len, self.intercepts_)]

    def _shape(self) -> _core.Shape:
        activation = "sigmoid" if self.activation == "logistic" else self.activation
        return _core.Shape(self._units(), activation, _LOSSES[self.out_activation_])

    def _solver(self, epochs: int, seed: int) -> _core.Solver:
        solver = _core.Solver()
        solver.optimizer = self.solver
        solver.rate = self.learning_rate_init
        if self.solver == "sgd":
            solver.rate_rule, solver.power = self.learning_rate, self.power_t
            solver.beta1, solver.nesterov = self.momentum, bool(self.nesterovs_momentum)
        else:
            solver.beta1, solver.beta2, solver.epsilon = self.beta_1, self.beta_2, self.epsilon
        solver.alpha = self.alpha
        solver.dropout = self.dropout
        solver.batch_size = 200 if self.batch_size == "auto" else min(self.batch_size, 2**31 - 1)
        solver.shuffle = bool(self.shuffle)
        solver.seed = seed
        solver.epochs = epochs
        solver.early_stopping = bool(self.early_stopping)
        solver.tolerance = self.tol
        solver.patience = self.n_iter_no_change + 1
        return solver

    def _descend(self, examples: _core.Examples, epochs: int, seed: int) -> None:
        solver = self._solver(epochs, seed)
        self._memory.rows_seen = self.t_
        start = pack(self.coefs_, self.intercepts_)
        listener = _core.Listener(on_point=_print_epoch if self.verbose else None)
        fit = _core.fit_network(
            self._shape(), start, examples, solver, self._memory, self._threads(), listener
        )
        self.coefs_, self.intercepts_ = unpack(fit.parameters(), self._units())
        self._memory = fit.memory()
        self._converged: bool = fit.converged
        self.t_ = self._memory.rows_seen
        self.n_iter_ = len(fit.losses)
        self.loss_curve_ += fit.losses
        self.loss_ = self.loss_curve_[-1]
        earlier = (
            getattr(self, "best_loss_", None) if len(self.loss_curve_) > self.n_iter_ else None
        )
        losses = self.loss_curve_ if earlier is None else [earlier, *fit.losses]
        self.best_loss_: float | None = None if self.early_stopping else min(losses)
        if not all(map(math.isnan, fit.scores)):
            self.validation_scores_ = (self.validation_scores_ or []) + fit.scores
        self.best_validation_score_ = max(self.validation_scores_ or [], default=None)

    def _minimise(self, examples: _core.Examples) -> None:
        batch = _core.FullBatch(self._shape(), examples, self.alpha)
        result = scipy.optimize.minimize(
            lambda parameters: batch.evaluate(parameters.astype(np.float32))[:2],
            pack(self.coefs_, self.intercepts_).astype(np.float64),
            method="L-BFGS-B",
            jac=True,
            options={"maxfun": self.max_fun, "maxiter": self.max_iter, "gtol": self.tol},
        )
        self.loss_ = batch.evaluate(result.x.astype(np.float32))[2]
        if not np.isfinite(self.loss_):
            raise _core.Error("training diverged; scale X and y")
        self.coefs_, self.intercepts_ = unpack(result.x, self._units())
        self.n_iter_ = min(result.nit, self.max_iter)
        # A line search that fails has only reached the precision of 32-bit floats.
        if result.status == 1:
            self._warn_unconverged()

    def _warn_unconverged(self) -> None:
        message = (
            f"Maximum iterations ({self.max_iter}) reached and the optimization hasn't "
            "converged yet."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _outputs(self, X: Data) -> Floats:
        if hasattr(self, "coefs_") and self._is_ready(X):
            X = X.astype(np.float32)
        else:
            check_is_fitted(self)
            X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float32)
        parameters = pack(self.coefs_, self.intercepts_)
        outputs = _core.network_outputs(self._shape(), parameters, inputs_of(X), self._threads())
        return outputs.reshape(X.shape[0], -1).astype(np.float64)
