"""Replacements for scikit-learn's MLPClassifier and MLPRegressor."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import scipy.special
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, unique_labels

from tabmlp._drop_in import ClassWeight, Rows, class_codes, class_weights, is_whole, stream_classes
from tabmlp._inputs import Data, Floats
from tabmlp._network import Network


@dataclass(eq=False, repr=False)
class MLPClassifier(ClassifierMixin, Network):
    """`sklearn.neural_network.MLPClassifier`, with its arguments and attributes, and these.

    Parameters
    ----------
    class_weight : dict or "balanced", optional
        Multiplies `sample_weight` in the training loss, but not in validation scores.
    dropout : float, default 0
        The fraction of hidden units dropped in training.
    n_jobs : int, optional
        The most threads to use; by default, all cores. It changes no result.
    """

    _: KW_ONLY
    class_weight: ClassWeight = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Network._parameter_constraints,
        "class_weight": [StrOptions({"balanced"}), dict, None],
    }

    @available_if(Network._is_stochastic)
    def partial_fit(
        self,
        X: Data,
        y: Data,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> "MLPClassifier":
        """One more epoch, on these rows. The first call must name all the `classes`."""
        self.classes_ = stream_classes(self, classes)
        self._partial_fit(X, y, sample_weight)
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        outputs = self._outputs(X)
        if self.out_activation_ == "softmax":
            return np.asarray(self.classes_[outputs.argmax(axis=1)])
        if self.n_outputs_ > 1:
            return (outputs > 0).astype(int)
        return np.take(self.classes_, outputs[:, 0] > 0, mode="clip")  # there may be one class

    def predict_proba(self, X: Data) -> Floats:
        """A probability for each row and class, or for each row and label."""
        outputs = self._outputs(X)
        if self.out_activation_ == "softmax":
            return np.asarray(scipy.special.softmax(outputs, axis=1))
        logits = outputs if self.n_outputs_ > 1 else np.hstack([-outputs, outputs])
        return np.asarray(scipy.special.expit(logits))

    def predict_log_proba(self, X: Data) -> Floats:
        return np.log(self.predict_proba(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _targets(self, rows: Rows, fresh: bool, incremental: bool) -> NDArray[Any]:
        if not (incremental and is_whole(rows.y)):
            check_classification_targets(rows.y)
        if not incremental:
            classes = unique_labels(rows.y) if rows.y.ndim == 2 else np.unique(rows.y)
            if not fresh and not np.array_equal(classes, self.classes_):
                raise ValueError(
                    "warm_start can only be used where `y` has the same classes as in the previous "
                    f"call to fit. Previously got {self.classes_}, `y` has {classes}"
                )
            self.classes_ = classes
        exclusive = rows.y.ndim == 1 and len(self.classes_) > 2
        outputs = len(self.classes_) if exclusive else rows.y[0:1].size
        activation = "softmax" if exclusive else "logistic"
        self._set_outputs(fresh, outputs, activation)
        return rows.y > 0 if rows.y.ndim == 2 else class_codes(self.classes_, rows.y)

    def _row_factors(self, rows: Rows, targets: NDArray[Any]) -> Floats | None:
        if self.class_weight is None:
            return None
        if targets.ndim == 2:
            raise ValueError("class_weight does not apply to multi-label targets")
        counted = rows.train[rows.weights[rows.train] > 0]
        weights = class_weights(self.class_weight, self.classes_, targets[counted])
        return np.take(weights, targets)


@dataclass(eq=False, repr=False)
class _LossFirst:
    """Makes `loss` the first argument, as in scikit-learn: the last base's fields come first."""

    loss: Literal["squared_error", "poisson"] = "squared_error"


@dataclass(eq=False, repr=False)
class MLPRegressor(RegressorMixin, Network, _LossFirst):
    """`sklearn.neural_network.MLPRegressor`, with its arguments and attributes, and these.

    Parameters
    ----------
    dropout : float, default 0
        The fraction of hidden units dropped in training.
    n_jobs : int, optional
        The most threads to use; by default, all cores. It changes no result.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Network._parameter_constraints,
        "loss": [StrOptions({"squared_error", "poisson"})],
    }

    @available_if(Network._is_stochastic)
    def partial_fit(
        self, X: Data, y: Data, sample_weight: ArrayLike | None = None
    ) -> "MLPRegressor":
        """One more epoch, on these rows."""
        self._partial_fit(X, y, sample_weight)
        return self

    def predict(self, X: Data) -> Floats:
        outputs = self._outputs(X)
        outputs = np.exp(outputs) if self.out_activation_ == "exp" else outputs
        return outputs if outputs.shape[1] > 1 else outputs.ravel()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _checked(self, X: Data, y: Data, reset: bool) -> tuple[Data, NDArray[Any]]:
        X, y = super()._checked(X, y, reset)
        return X, check_array(y, ensure_2d=False, dtype=np.float32, input_name="y")

    def _targets(self, rows: Rows, fresh: bool, incremental: bool) -> NDArray[Any]:
        poisson = self.loss == "poisson"
        if poisson and rows.y.min() < 0:
            raise ValueError("the loss 'poisson' needs targets of 0 or more")
        self._set_outputs(fresh, rows.y[0].size, "exp" if poisson else "identity")
        return rows.y
