"""Checks and converts the arguments that all the estimators take."""

import os
import time
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from tabmlp import _core

# A data frame, an Arrow table, an array or a sparse matrix, which have no type in common.
Data: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | os.PathLike[str]


@lru_cache(maxsize=1)
def _cores(second: int) -> int:
    """Reading the system's limits takes longer than a small call, so it is done once a second."""
    return _core.available_threads()


def default_threads() -> int:
    """The available cores, capped by OMP_NUM_THREADS, which joblib and Dask set for workers."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    cores = _cores(int(time.monotonic()))
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores


def row_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    if isinstance(sample_weight, int | float):
        sample_weight = np.full(rows, sample_weight)
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and X has {rows} rows")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("no sample_weight may be negative, and at least one must be above zero")
    return weights


def sparse_matrix(csr: Data) -> _core.SparseMatrix:
    return _core.SparseMatrix(csr.shape[1], csr.indptr, csr.indices, csr.data.astype(np.float32))


def has_validation(X_val: Data, y_val: Data, sample_weight_val: Data) -> bool:
    if X_val is None and (y_val is not None or sample_weight_val is not None):
        raise ValueError("y_val and sample_weight_val need X_val")
    return X_val is not None
