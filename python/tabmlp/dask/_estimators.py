"""The estimators, which send their work to a cluster and predict Dask collections lazily."""

import copy
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed
from distributed import Client, default_client
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from tabmlp import _core
from tabmlp._estimators import Classifier, Regressor
from tabmlp._inputs import Data
from tabmlp._monitor import Monitor
from tabmlp._tabular import Job, Rows, levels
from tabmlp._tuning import Tunable, Tuned
from tabmlp.dask._notices import TaskMonitor, WarningChannel, pass_on
from tabmlp.dask._partitions import Partitions
from tabmlp.dask._workers import WholeTable


def _as_frame(data: Data) -> Data:
    return dd.from_dask_array(data) if isinstance(data, da.Array) else data


def _predict_part(part: Any, estimator: Any, predict: Callable[[Any, Any], Any], shape: Any) -> Any:
    if len(part) == 0:
        return shape
    values = predict(estimator, part)
    if shape.ndim == 1:
        return pd.Series(values, part.index, shape.dtype, shape.name)
    return pd.DataFrame(values, part.index, shape.columns)


@dataclass(kw_only=True, eq=False, repr=False)
class OnCluster(Tunable):
    client: Client | None = field(default=None, kw_only=False)

    _not_options = (*Tunable._not_options, "client")

    # A connection can be neither copied nor saved.
    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"client": None}

    def __sklearn_clone__(self) -> Any:
        return BaseEstimator.__sklearn_clone__(copy.copy(self)).set_params(client=self.client)

    def _fit(self, rows: Rows, valid: Rows, monitor: Monitor) -> None:
        client = self.client or default_client()
        if not dask.is_dask_collection(rows.X):
            job = self._job(rows, valid, monitor)
            with closing(WholeTable(client, _core.Shard)) as workers:
                return self._adopt(_core.train_on(workers, *job.arguments(monitor)), job, monitor)

        rows = Rows(*map(_as_frame, rows))
        options = self._option_values([str(name) for name in rows.X.columns])
        _core.check_shardable(_core.Options(options))
        with closing(Partitions(client, self, rows, options)) as parts:
            sample, keys = parts.sample()
            job = self._job(sample, valid, monitor)
            fitted = _core.train_on(parts, *job.arguments(monitor), (keys, parts.rows))
        for text in parts.notices:
            monitor.notice(text)
        pass_on(parts.warnings, monitor)
        self._adopt(fitted, job, monitor)
        for name in [name for name in vars(self) if name.startswith("oof_")]:
            delattr(self, name)  # They would cover the sample alone.

    def _tune(self, job: Job, sweeps: list[str], monitor: Monitor) -> Tuned:
        with closing(WholeTable(self.client or default_client(), _core.TrialTables)) as workers:
            return _core.tune_on(workers, *job.arguments(monitor), sweeps)

    def _job(self, rows: Rows, valid: Rows, monitor: Monitor) -> Job:
        _require_local(*rows, *valid)
        return super()._job(rows, valid, monitor)

    def _table(self, X: Data, monitor: Monitor, source: str = "X") -> _core.Table:
        _require_local(X)
        return super()._table(X, monitor, source)

    def _predict(
        self,
        X: Data,
        interval: float | None = None,
        quantiles: ArrayLike = (),
        monitor: Monitor | None = None,
    ) -> _core.Predictions:
        channel: WarningChannel | None = getattr(self, "_channel", None)
        if channel is None:
            return super()._predict(X, interval, quantiles, monitor)
        monitor = TaskMonitor()
        predictions = super()._predict(X, interval, quantiles, monitor)
        for text in monitor.warnings:
            channel.send(text)
        return predictions

    def _lazily(self, X: Data, predict: Callable[[Any, Any], Any], shape: Any) -> Any:
        """`predict(self, X)`, at once or for each partition. `shape` is an empty result."""
        if not dask.is_dask_collection(X):
            return predict(self, X)
        frame = _as_frame(X)
        shape = shape.set_axis(frame._meta.index)
        on_worker = copy.copy(self).set_params(threads=1, verbose=False)
        on_worker._channel = WarningChannel.to(self.client)
        estimator = delayed(on_worker, traverse=False)
        return frame.map_partitions(_predict_part, estimator, predict, shape=shape, meta=shape)


def _require_local(*data: Data) -> None:
    if any(map(dask.is_dask_collection, data)):
        raise _core.UsageError(
            "this would gather a Dask collection on the client; only fit's training rows and "
            "predictions may be partitioned. Pass a part that fits, as X.sample(frac=0.1).compute()"
        )


@dataclass(kw_only=True, eq=False, repr=False)
class DaskRegressor(OnCluster, Regressor):
    """A Regressor that trains on the cluster of `client`, or else of the default client.

    X may be a table in memory, whose members and trials become tasks, or a Dask DataFrame, which
    stays on the workers. Predictions for a Dask DataFrame are lazy, and keep its index.
    """

    def predict(self, X: Data) -> Any:
        return self._lazily(X, Regressor.predict, self._no_predictions())

    def predict_interval(self, X: Data, coverage: float = 0.9) -> Any:
        if not dask.is_dask_collection(X):
            return super().predict_interval(X, coverage)
        targets = self._fitted().targets
        both = self._lazily(
            X,
            lambda model, part: np.column_stack(Regressor.predict_interval(model, part, coverage)),
            pd.DataFrame(
                columns=[f"{name}_{end}" for end in ("low", "high") for name in targets],
                dtype=float,
            ),
        )
        low, high = list(both.columns[: len(targets)]), list(both.columns[len(targets) :])
        return (both[low], both[high]) if len(targets) > 1 else (both[low[0]], both[high[0]])

    def predict_quantiles(self, X: Data, quantiles: ArrayLike) -> Any:
        if not dask.is_dask_collection(X):
            return super().predict_quantiles(X, quantiles)
        names = [f"{name}_q{q}" for name in self._fitted().targets for q in levels(quantiles)]
        return self._lazily(
            X,
            lambda model, part: Regressor.predict_quantiles(model, part, quantiles).reshape(
                len(part), -1
            ),
            pd.DataFrame(columns=names, dtype=float),
        )

    def _no_predictions(self) -> Any:
        frame = pd.DataFrame(columns=self._fitted().targets, dtype=float)
        return frame if frame.shape[1] > 1 else frame.iloc[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class DaskClassifier(OnCluster, Classifier):
    """A Classifier that trains on the cluster of `client`, or else of the default client.

    X may be a table in memory, whose members and trials become tasks, or a Dask DataFrame, which
    stays on the workers. Predictions for a Dask DataFrame are lazy, and keep its index.
    """

    def predict(self, X: Data) -> Any:
        name = self._fitted().targets[0]
        return self._lazily(X, Classifier.predict, pd.Series(self.classes_, name=name).iloc[:0])

    def predict_proba(self, X: Data) -> Any:
        self._fitted()
        return self._lazily(
            X, Classifier.predict_proba, pd.DataFrame(columns=self.classes_, dtype=float)
        )
