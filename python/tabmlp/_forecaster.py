"""The command's `forecast`, for data frames."""

import os
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from tabmlp import _core
from tabmlp._forecast_frames import Frame, forecast_frame
from tabmlp._inputs import Data, FilePath, default_threads
from tabmlp._monitor import Monitor
from tabmlp._options import ForecastOptions
from tabmlp._tabular import levels, plain
from tabmlp._views import Report


def _read(frame: Data, source: str) -> _core.Table | None:
    return None if frame is None else Frame(frame, source).table


@dataclass(kw_only=True, eq=False, repr=False)
class Forecaster(ForecastOptions, BaseEstimator):
    __doc__ = f"""Forecasts one series or many, from a table with a row for each series and time.

    Parameters
    ----------
    verbose : bool, default False
        Print notices.{ForecastOptions.__doc__}"""

    verbose: bool = False

    def fit(self, history: Data, future: Data = None) -> "Forecaster":
        """Trains and backtests on a pandas, polars or pyarrow table.

        Those other columns of the history that `future` has too are taken as known in advance.
        """
        for name in ("_model", "_backtested", "notices_"):
            if hasattr(self, name):
                delattr(self, name)
        monitor = Monitor(self.verbose)
        table = Frame(history, "history").table
        self._model, self._backtested = self._train(table, _read(future, "future"), monitor)
        self.notices_ = monitor.notices
        return self

    def predict(
        self,
        history: Data,
        future: Data = None,
        *,
        interval: float | None = None,
        quantiles: ArrayLike = (),
    ) -> Data:
        """Forecasts the steps after the end of each series, as a table of the history's kind.

        The history may be newer than fit's, and needs no training. `future` gives the columns that
        are known in advance. If it has some that fit was not given, a model is trained for them
        and then discarded, so pass it to fit as well. `interval`, such as 0.9, adds the columns
        `<target>_low` and `<target>_high`, and `quantiles` add `<target>_q0.1` and so on.
        """
        monitor = Monitor(self.verbose)
        frame, known = Frame(history, "history"), _read(future, "future")
        model, _ = self._model_for(frame.table, known, monitor)
        forecast = model.predict(
            frame.table, known, interval, levels(quantiles), self._threads(), monitor.listener()
        )
        return forecast_frame(forecast, model, frame)

    def report(
        self, path: FilePath | None, history: Data, future: Data = None, *, interval: float = 0.9
    ) -> Report:
        """A page of the history, its forecast and the backtests. `path` may be None."""
        if path is not None:
            _core.check_output(os.fspath(path), _core.Output.report)
        table, known = Frame(history, "history").table, _read(future, "future")
        model, backtested = self._model_for(table, known, Monitor(self.verbose))
        page = model.report(table, known, backtested, interval, self._threads())
        if path is not None:
            _core.write_file(os.fspath(path), page.encode())
        return Report(page)

    def save(self, path: FilePath) -> None:
        """Writes the file that `tabmlp.load` and the command's --model read."""
        _core.check_output(os.fspath(path), _core.Output.model)
        _core.write_file(os.fspath(path), self._fitted().to_bytes())

    @property
    def step_(self) -> str:
        """The time from one period to the next, such as "1 hour"."""
        return self._fitted().step

    @property
    def seasons_(self) -> list[int]:
        """The length of each season, in steps."""
        return self._fitted().seasons

    @property
    def known_columns_(self) -> list[str]:
        """The columns that `future` must give."""
        return self._fitted().known_columns

    @property
    def backtest_scores_(self) -> dict[str, float]:
        return self._fitted().backtest

    @property
    def seasonal_naive_scores_(self) -> dict[str, float]:
        """The scores, in the same backtests, of repeating the season before."""
        return self._fitted().seasonal_naive

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __getstate__(self) -> dict[str, Any]:
        # These hold values of the history, which a saved forecaster must not.
        private = ("_backtested", "notices_")
        return {k: v for k, v in super().__getstate__().items() if k not in private}

    def _fitted(self) -> _core.Forecaster:
        check_is_fitted(self)
        return self._model

    def _threads(self) -> int:
        return self.threads or default_threads()

    def _train(
        self, history: _core.Table, future: _core.Table | None, monitor: Monitor
    ) -> tuple[_core.Forecaster, _core.Backtested]:
        given = {
            name: plain(value) for name, value in self.get_params().items() if value is not None
        }
        del given["verbose"]
        if given.get("season") == "none":
            given["season"] = []
        options = _core.Options(given | {"threads": self._threads()})
        return _core.train_forecaster(history, options, future, monitor.listener())

    def _model_for(
        self, history: _core.Table, future: _core.Table | None, monitor: Monitor
    ) -> tuple[_core.Forecaster, _core.Backtested | None]:
        model = self._fitted()
        if future is not None and (unused := model.unused_columns(history, future)):
            monitor.notice(
                f"training anew for {', '.join(unused)}, since fit was given no such future"
            )
            return self._train(history, future, Monitor(False))
        return model.with_horizon(self.horizon or 0), getattr(self, "_backtested", None)


def load_forecaster(contents: bytes) -> Forecaster:
    model = _core.Forecaster.from_bytes(contents)
    options: dict[str, Any] = model.options.values()
    forecaster = Forecaster(**options | {"target": options["target"][0]})
    forecaster._model = model
    return forecaster
