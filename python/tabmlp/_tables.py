"""Converts frames and arrays (through Arrow) and sparse matrices into the core's tables."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse
from sklearn.utils import check_array

from tabmlp import _core
from tabmlp._inputs import Data, sparse_matrix
from tabmlp._monitor import Monitor

SPARSE_COLUMN = "matrix"
FEW_ROWS = 16


def is_pandas(X: Data) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def is_numbered(X: Data) -> bool:
    """Whether X is a frame with pandas' default column labels, 0 to n-1."""
    return is_pandas(X) and list(X.columns) == list(range(X.shape[1]))


def is_renumbered(X: Data) -> bool:
    """Whether X is a frame with the column labels 0 to n-1 in another order."""
    return is_pandas(X) and set(X.columns) == set(range(X.shape[1])) and not is_numbered(X)


def is_named(X: Data) -> bool:
    if is_pandas(X):
        return not is_numbered(X)
    return hasattr(X, "__arrow_c_stream__") and getattr(X, "ndim", 2) == 2


def array_names(width: int) -> list[str]:
    return [f"x{place}" for place in range(width)]


def goes_by_name(X: Data, names: Sequence[str]) -> bool:
    """Whether X's columns are matched by name to a training table that had these names."""
    if not is_pandas(X):
        return is_named(X)
    if is_numbered(X):
        return set(map(str, X.columns)) == set(names)
    # A model trained on an array has the names x0, x1, ..., and so may one trained on a frame.
    is_array = list(names) == array_names(len(names))
    return not is_array or any(isinstance(label, str) for label in X.columns)


def check_row_order(monitor: Monitor, **arguments: Data) -> None:
    """Warns if pandas indexes differ only in order, since rows are paired by position."""
    pandas = sys.modules.get("pandas")
    kinds = (pandas.DataFrame, pandas.Series) if pandas else ()
    indexes = [(name, data.index) for name, data in arguments.items() if isinstance(data, kinds)]
    for name, index in indexes[1:]:
        first, expected = indexes[0]
        if (
            len(index) != len(expected)
            or index.nlevels != expected.nlevels
            or index.equals(expected)
        ):
            continue
        if index.isin(expected).all() and expected.isin(index).all():
            monitor.warn(
                f"{name} has the index labels of {first} in another order, and rows are paired by "
                f"place; pass {name}.loc[{first}.index] to pair them by label, or "
                f"{name}.to_numpy() if they are in order"
            )


def _arrow_column(values: Any) -> Any:
    if hasattr(values, "sparse"):
        values = values.sparse.to_dense()
    elif hasattr(values, "iloc") and values.dtype == "category":
        levels = values.cat.categories
        if levels.dtype.kind == "O":  # such as the intervals of pandas.cut
            values = values.cat.rename_categories(levels.map(str))
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
        # Cells of mixed types become text, which is then parsed as in a CSV file.
        return pa.array([None if cell is None else str(cell) for cell in values])


def from_columns(columns: Mapping[str, Any], declared: _core.Declared) -> _core.Table:
    arrays = {name: _arrow_column(values) for name, values in columns.items()}
    return _core.Table.from_arrow(pa.table(arrays), "X", declared)


def arrow_stream(X: Data) -> Any:
    if not is_pandas(X):
        return X
    # pandas' own export would add the index as a column, and refuse mixed ones.
    arrays = [_arrow_column(values) for _, values in X.items()]
    return pa.table(arrays, names=[str(name) for name in X.columns])


def from_frame(X: Data, source: str) -> _core.Table:
    return _core.Table.from_arrow(arrow_stream(X), source, _core.Declared.nothing)


def _is_plain(dtype: Any) -> bool:
    if (categories := getattr(dtype, "categories", None)) is not None:
        dtype = categories.dtype
    return dtype.type in (np.float64, np.int64, np.int32, np.bool_, np.object_, str)


def from_few_rows(X: Data, names: Sequence[str]) -> _core.Table | None:
    """A quicker way to rows to predict, for a model with these names. None if it does not apply."""
    if type(X) is np.ndarray:
        if X.dtype != np.float64 or X.shape[1:] != (len(names),) or not 0 < len(X) <= FEW_ROWS:
            return None
        return _core.table_of_rows(names, X.tolist(), "X")
    if not is_pandas(X) or not 0 < len(X) <= FEW_ROWS:
        return None
    labels = X.columns.tolist()
    if not all(type(label) is str for label in labels):
        return None
    # A float32, for one, is read as its shortest decimal, which a Python float no longer shows.
    if not all(map(_is_plain, set(X.dtypes.to_numpy()))):
        return None
    return _core.table_of_rows(labels, X.to_numpy(dtype=object).tolist(), "X")


def checked_array(X: Data, least_rows: int = 1) -> Data:
    """X as a dense or CSR matrix. A pandas frame stays as it is, to keep its dtypes."""
    if is_pandas(X):
        return X
    return check_array(
        X, accept_sparse="csr", dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows
    )


def from_array(X: Data, names: Sequence[str], source: str) -> _core.Table:
    if is_pandas(X):
        columns = [values for _, values in X.items()]
    else:
        columns = list(X.toarray().T if scipy.sparse.issparse(X) else np.asarray(X).T)
    table = pa.table([_arrow_column(column) for column in columns], names=list(names))
    return _core.Table.from_arrow(table, source, _core.Declared.feature)


def from_sparse(X: Data, source: str) -> _core.Table:
    return _core.Table.from_sparse(sparse_matrix(scipy.sparse.csr_array(X)), SPARSE_COLUMN, source)


def unused_name(wanted: str, taken: Sequence[str]) -> str:
    while wanted in taken:
        wanted += "_"
    return wanted
