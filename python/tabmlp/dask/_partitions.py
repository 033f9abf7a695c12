"""Training on a Dask DataFrame: a sample for the client, and random shards for the workers."""

import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import delayed
from distributed import Client, Future
from numpy.typing import NDArray
from pandas.util import hash_array, hash_pandas_object

from tabmlp import _core
from tabmlp._inputs import Floats
from tabmlp._tabular import Rows, Tabular
from tabmlp.dask._notices import TaskMonitor
from tabmlp.dask._workers import Workers, release

SAMPLE_ROWS = 50_000
SAMPLE_CELLS = 5_000_000
_ROWS_OF_EACH_CLASS = 5  # The sample has this many rows of even the rarest class.
_MOST_CLASSES = 10_001  # This is one more than the core takes, so that it reports the excess.
_FEWEST_ROWS_IN_A_SHARD = 1000
# Dask's usual shuffle keeps up to 1.1 GiB in buffers that it cannot spill, and a worker without
# room for them stalls. Its slower shuffle by tasks keeps none.
ROOM_FOR_BUFFERS = 2**31
_KEY = "key"

Serialized: TypeAlias = NDArray[np.uint8]


def _keys(frame: Any, seed: int, partition: int) -> Floats:
    """A uniform random number for each row, derived from its cells.

    Dask may order the rows differently each time that it reads them, so a row's place won't do.
    """
    cells = hash_pandas_object(frame, index=False, categorize=False)
    identity = {
        "cells": cells,
        "repeat": cells.groupby(cells).cumcount(),
        "in": partition,
        "seed": seed,
    }
    bits = hash_pandas_object(pd.DataFrame(identity), index=False)
    return np.asarray(hash_array(bits.to_numpy()) / 2.0**64)


@dataclass(frozen=True)
class Joining:
    """Puts fit's arguments side by side in one frame, with a random key for each row, and back."""

    shapes: dict[str, Any]  # An empty frame or series for each argument that was given.
    seed: int

    def join(self, *parts: Any, partition_info: dict[str, int] | None = None) -> Any:
        _return_memory()
        if not all(part.index.equals(parts[0].index) for part in parts):
            raise _core.Error(f"the partitions of {' and '.join(self.shapes)} hold different rows")
        frames = [
            pd.DataFrame(part).reset_index(drop=True).set_axis(self.columns(name), axis=1)
            for name, part in zip(self.shapes, parts, strict=True)
        ]
        frame = pd.concat(frames, axis=1)
        number = partition_info["number"] if partition_info else 0
        return frame.assign(**{_KEY: _keys(frame, self.seed, number)})

    def split(self, frame: Any) -> tuple[Rows, Floats]:
        parts = {}
        for name, shape in self.shapes.items():
            part = frame[self.columns(name)]
            is_series = shape.ndim == 1
            parts[name] = (
                part.iloc[:, 0].rename(shape.name)
                if is_series
                else part.set_axis(shape.columns, axis=1)
            )
        return Rows(**parts), frame[_KEY].to_numpy(copy=True)

    def columns(self, name: str) -> list[str]:
        return [f"{name}{place}" for place in range(pd.DataFrame(self.shapes[name]).shape[1])]


def _return_memory() -> None:
    """Arrow keeps several times the last partition that it read, which Dask cannot spill."""
    pa.default_memory_pool().release_unused()


def _sampled(frame: Any, fraction: float, label: str | None) -> Any:
    """The rows whose keys are below `fraction`, and those with the lowest keys of each class.

    Applied to the samples of several partitions together, it gives the sample of their union.
    """
    chosen = frame[_KEY] < fraction
    if label is not None:
        ranks = frame.groupby(label, observed=True)[_KEY].rank()
        leading = ranks <= _ROWS_OF_EACH_CLASS
        chosen |= leading & (leading.cumsum() <= _ROWS_OF_EACH_CLASS * _MOST_CLASSES)
    return frame[chosen]


class _Shard:
    """A shard that stays ready for training. It is serialized only when Dask moves or spills it."""

    def __init__(self, serialized: Serialized) -> None:
        self.rows = _core.Shard(serialized)
        self._bytes = serialized.nbytes

    def __sizeof__(self) -> int:
        return self._bytes

    def __reduce__(self) -> tuple[type["_Shard"], tuple[Serialized]]:
        return _Shard, (self.rows.serialize(),)


def _encode(
    frame: Any, joining: Joining, estimator: Tabular, encoder: Serialized
) -> tuple[_Shard, tuple[list[str], list[str]]]:
    _return_memory()
    rows, keys = joining.split(frame)
    monitor = TaskMonitor()
    table = copy.copy(estimator)._job(rows, Rows(), monitor).table
    shard = _core.ShardEncoder(encoder).encode(table, keys, monitor.listener())
    return _Shard(shard), (monitor.notices, monitor.warnings)


def _run_task(shard: _Shard, state: bytes, task: bytes) -> bytes:
    return shard.rows.run_task(state, task)


def _score(shard: _Shard, model: bytes) -> bytes:
    return shard.rows.score(model)


def _targets_in(rows: Rows, options: dict[str, Any]) -> list[Any]:
    """The columns of X that hold the targets, if y does not."""
    if rows.y is not None:
        return []
    columns = {str(name): name for name in rows.X.columns}
    if not set(options.get("target", [None])) <= columns.keys():
        raise _core.UsageError(f"pass y, or name as `target` one of X's columns: {list(columns)}")
    return [columns[name] for name in options["target"]]


class Partitions(Workers):
    """Each worker holds some shards, and a member's state is sent to them in turn."""

    def __init__(
        self, client: Client, estimator: Tabular, rows: Rows, options: dict[str, Any]
    ) -> None:
        super().__init__(client)
        targets = _targets_in(rows, options)
        given = {name: part for name, part in rows._asdict().items() if part is not None}
        for name, part in given.items():
            if (
                not isinstance(part, dd.DataFrame | dd.Series)
                or part.npartitions != rows.X.npartitions
            ):
                raise _core.UsageError(f"{name} must be a Dask collection with the partitions of X")
        self._estimator = copy.copy(estimator)
        self.joining = Joining(
            {name: part._meta for name, part in given.items()}, options.get("seed", 0)
        )
        shape = self.joining.join(*self.joining.shapes.values())
        self._frame = dd.map_partitions(
            self.joining.join, *given.values(), meta=shape, enforce_metadata=False
        )
        counts = [
            rows.X.index.size,
            rows.X[targets].dropna(how="all").index.size if targets else rows.X.index.size,
        ]
        all_rows, self.rows = map(int, self.gather(counts))
        if self.rows == 0:
            raise _core.Error("X has no rows with a target" if all_rows else "X has no rows")
        self.notices: list[str] = []
        self.warnings: list[str] = []
        places = [f"X{list(rows.X.columns).index(name)}" for name in targets]
        if self.rows < all_rows:
            self.notices.append(f"X: left out {all_rows - self.rows} rows with no target")
            self._frame = self._frame.dropna(how="all", subset=places)
        self._label = [*places, "y0"][0] if estimator._task == "classification" else None
        self.shards = max(1, min(rows.X.npartitions, self.rows // _FEWEST_ROWS_IN_A_SHARD))
        self._held: list[Future] = []

    def sample(self) -> tuple[Rows, Floats]:
        """A uniform sample, with every class."""
        fraction = min(SAMPLE_ROWS, SAMPLE_CELLS / len(self._frame.columns)) / self.rows
        choose = partial(_sampled, fraction=fraction, label=self._label)
        sample = self._frame.reduction(choose, meta=self._frame._meta, split_every=8)
        return self.joining.split(self.gather([sample])[0].sort_values(_KEY))

    def broadcast(self, serialized: bytes) -> None:
        # The keys are random, so each shard is a uniform sample, however the rows were ordered.
        workers = self._workers()
        tight = any(0 < (each["memory_limit"] or 0) < ROOM_FOR_BUFFERS for each in workers)
        # The usual shuffle also gives every worker some shards, and would wait for a paused one.
        paused = any(each["status"] == "paused" for each in workers)
        method = "tasks" if tight or paused else None
        shuffled = self._frame.shuffle(
            _KEY, npartitions=self.shards, ignore_index=True, shuffle_method=method
        )
        encoder = np.frombuffer(serialized, np.uint8)
        fixed = [
            delayed(value, traverse=False) for value in (self.joining, self._estimator, encoder)
        ]
        results = [delayed(_encode, nout=2)(part, *fixed) for part in shuffled.to_delayed()]
        futures = self._submit([item for result in results for item in result])
        self._held = futures[::2]
        messages = self.gather(futures[1::2])
        self.notices += next((notices for notices, _ in messages if notices), [])
        self.warnings += [text for _, warnings in messages for text in warnings]

    def score(self, model: bytes) -> list[bytes]:
        shared = delayed(model)
        return self.gather([delayed(_score)(shard, shared) for shard in self._held])

    def close(self) -> None:
        super().close()
        release(self._held)

    def _shard_task(self, shard: int, state: Any, task: bytes) -> Any:
        return delayed(_run_task)(self._held[shard], state, task)
