"""Input checks and array conversions for the drop-in replacements of scikit-learn's classes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.model_selection import train_test_split
from sklearn.utils import Tags, compute_class_weight

from tabmlp import _core
from tabmlp._inputs import Data, Floats, row_weights, sparse_matrix

ClassWeight = Mapping[Any, float] | str | None
Indices = NDArray[np.intp]


@dataclass
class Rows:
    """Training rows, followed by those of X_val."""

    X: Data
    y: NDArray[Any]
    weights: Floats
    train: Indices
    valid: Indices

    def hold_out(self, fraction: float, stratify: bool, random: np.random.RandomState) -> None:
        strata = self.y[self.train] if stratify else None
        self.train, self.valid = train_test_split(
            self.train, test_size=fraction, stratify=strata, random_state=random
        )
        if len(self.valid) < 2:
            raise ValueError("The validation set is too small; raise validation_fraction")
        if not self.weights[self.valid].any():
            raise ValueError("every validation row has the weight 0; raise validation_fraction")

    def weighted(self, factors: Floats | None) -> Floats:
        """Each row's weight. `factors` weigh the training rows alone."""
        weights = self.weights.copy()
        if factors is not None:
            weights[self.train] *= factors[self.train]
        if not weights[self.train].any():
            raise ValueError("no training row is left with a weight above zero")
        return weights

    def examples(
        self, inputs: _core.Inputs, targets: NDArray[Any], factors: Floats | None
    ) -> _core.Examples:
        weights = self.weighted(factors).astype(np.float32)
        columns = targets.reshape(len(targets), -1).astype(np.float32)
        unequal = weights if (weights != 1).any() else weights[:0]
        return _core.Examples(inputs, columns, unequal, self.train, self.valid)


class DropIn(BaseEstimator, ABC):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _checked(self, X: Data, y: Data, reset: bool) -> tuple[Data, NDArray[Any]]:
        """X and y as arrays, after scikit-learn's checks."""

    def _is_ready(self, X: Data) -> bool:
        """Whether X needs none of scikit-learn's checks, which take longer than a small call."""
        return (
            type(X) is np.ndarray
            and X.dtype.char in "fd"
            and X.shape[1:] == (getattr(self, "n_features_in_", 0),)
            and 0 < X.size < 100_000
            and not hasattr(self, "feature_names_in_")
            and bool(np.abs(X).max() < 1e38)
        )

    def _rows(
        self,
        reset: bool,
        training: tuple[Data, Data, ArrayLike | None],
        validation: tuple[Data, Data, ArrayLike | None] | None = None,
    ) -> Rows:
        X, y = self._checked(training[0], training[1], reset)
        count = len(y)
        weights = row_weights(training[2], count)
        if validation is not None:
            X_val, y_val = self._checked(validation[0], validation[1], False)
            sparse = scipy.sparse.issparse(X) or scipy.sparse.issparse(X_val)
            stack = _stack_sparse if sparse else np.vstack
            X, y = stack([X, X_val]), np.concatenate([y, y_val])
            weights = np.concatenate([weights, row_weights(validation[2], len(y_val))])
        return Rows(X, y, weights, np.arange(count), np.arange(count, len(y)))


def _stack_sparse(parts: Sequence[Data]) -> Data:
    return scipy.sparse.vstack([scipy.sparse.csr_array(part) for part in parts], format="csr")


def inputs_of(X: Data) -> _core.Inputs:
    if scipy.sparse.issparse(X):
        return _core.Inputs.sparse(sparse_matrix(X))
    return _core.Inputs.dense(np.ascontiguousarray(X))


def is_whole(y: Data) -> bool:
    """Whether y is a column of integers, which are classes without further checks."""
    return type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iu"


def class_codes(classes: NDArray[Any], y: NDArray[Any]) -> Indices:
    if is_whole(y) and is_whole(classes):
        codes = classes.searchsorted(y)
        if (classes.take(codes, mode="clip") == y).all():
            return codes
    present, codes = np.unique(y, return_inverse=True)
    if unknown := set(present.tolist()) - set(classes.tolist()):
        raise ValueError(f"y has classes that are not among {classes}: {sorted(unknown)}")
    return np.take(np.searchsorted(classes, present), codes)


def class_weights(class_weight: ClassWeight, classes: NDArray[Any], codes: Indices) -> Floats:
    if class_weight == "balanced":
        counts = np.maximum(np.bincount(codes, minlength=len(classes)), 1)
        return len(codes) / (len(classes) * counts.astype(np.float64))
    return np.asarray(compute_class_weight(class_weight, classes=classes, y=classes))


def stream_classes(estimator: Any, classes: ArrayLike | None) -> NDArray[Any]:
    """The classes of a call of partial_fit, which the first call must name."""
    if estimator.class_weight == "balanced":
        raise ValueError("class_weight 'balanced' is not supported for partial_fit; pass a dict")
    known = getattr(estimator, "classes_", None)
    if classes is None and known is None:
        raise ValueError("classes must be passed on the first call to partial_fit.")
    if known is not None and (classes is None or np.array_equal(classes, known)):
        return np.asarray(known)
    named = np.unique(np.asarray(classes))
    if known is not None and not np.array_equal(named, known):
        raise ValueError(f"classes={named} is not the same as on the last call, {known}")
    return named


def pack(coefs: Sequence[Floats], intercepts: Sequence[Floats]) -> NDArray[np.float32]:
    """Flattens the layers into one vector: each (inputs, outputs) matrix, then its bias."""
    parts = [part for layer in zip(coefs, intercepts, strict=True) for part in layer]
    return np.concatenate(parts, axis=None, dtype=np.float32)


def unpack(packed: NDArray[Any], units: Sequence[int]) -> tuple[list[Floats], list[Floats]]:
    """The inverse of `pack`, where `units` has the width of every layer from the input on."""
    rest, layers = packed.astype(np.float64), []
    for inputs, width in pairwise(units):
        size = (inputs + 1) * width
        layers.append(rest[:size].reshape(-1, width))
        rest = rest[size:]
    return [layer[:-1] for layer in layers], [layer[-1] for layer in layers]
