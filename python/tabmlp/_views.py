"""Importances, layer outputs, reports and exports of a fitted Regressor or Classifier."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabmlp import _core
from tabmlp._inputs import Data, FilePath
from tabmlp._monitor import Monitor
from tabmlp._tabular import Tabular, levels


@dataclass(frozen=True)
class Report:
    """A page that needs no network, and that a notebook shows inline."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        page = html.escape(self.html)
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 800px; border: 0"></iframe>'


class Viewable(Tabular):
    def importances(self, X: Data, y: Data = None) -> dict[str, list[Any]]:
        """How much worse the metric gets when each column is shuffled, the largest first.

        The result has the keys "column", "mean" and "deviation", as columns for a data frame.
        """
        monitor = Monitor(self.verbose)
        table = self._labelled(X, y, monitor)
        rows = _core.explain(self._model, table, self._threads(), monitor.listener())
        return {
            key: [row[i] for row in rows] for i, key in enumerate(["column", "mean", "deviation"])
        }

    def embed(
        self, X: Data, layer: int | None = None, *, tsne: bool = False
    ) -> NDArray[np.float32]:
        """Each row's outputs of one layer, counted from 1, or else of the last hidden one.

        They come from the ensemble member of most weight. `tsne` maps them to two dimensions.
        """
        model = self._fitted()
        monitor = Monitor(self.verbose)
        table = self._table(X, monitor)
        values, width = _core.embed(model, table, layer, tsne, self._threads(), monitor.listener())
        return values.reshape(-1, width)

    def report(self, path: FilePath | None = None, X: Data = None, y: Data = None) -> Report:
        """Results on labelled rows or, without X, the model's own scores and curves."""
        model = self._fitted()
        if path is not None:
            _core.check_output(os.fspath(path), _core.Output.report)
        if self._sparse and X is not None:
            raise _core.UsageError("a sparse matrix has no columns to report on; leave X out")
        monitor = Monitor(self.verbose)
        table = None if X is None else self._labelled(X, y, monitor)
        page = _core.report(model, table, self._threads(), monitor.listener())
        if path is not None:
            _core.write_file(os.fspath(path), page.encode())
        return Report(page)

    def write_predictions(
        self,
        path: FilePath,
        X: Data,
        *,
        proba: bool | None = None,
        interval: float | None = None,
        quantiles: ArrayLike = (),
        keep: str | Sequence[str] = (),
        sample_submission: FilePath | None = None,
    ) -> None:
        """Writes the table that `tabmlp predict` would, given the flags of these names."""
        model = self._fitted()
        monitor = Monitor(self.verbose)
        if isinstance(X, str | os.PathLike) and os.path.exists(path) and os.path.samefile(X, path):
            raise _core.UsageError(f"{path} is also the input; choose another name for the output")
        _core.write_predictions(
            model,
            self._table(X, monitor),
            os.fspath(path),
            interval,
            levels(quantiles),
            proba,
            [keep] if isinstance(keep, str) else list(keep),
            None if sample_submission is None else os.fspath(sample_submission),
            self._threads(),
            monitor.listener(),
        )

    def to_onnx(
        self, path: FilePath, *, interval: float | None = None, quantiles: ArrayLike = ()
    ) -> None:
        """Writes one graph from raw columns to predictions, and to any interval or quantiles."""
        _core.check_output(os.fspath(path), _core.Output.onnx)
        _core.write_file(
            os.fspath(path), _core.to_onnx(self._fitted(), interval, levels(quantiles))
        )

    def to_npz(self, path: FilePath) -> None:
        """Writes a plain network's weights, as the state_dict of a torch.nn.Sequential."""
        _core.check_output(os.fspath(path), _core.Output.npz)
        _core.write_file(os.fspath(path), _core.to_npz(self._fitted()))
