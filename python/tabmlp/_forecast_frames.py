"""Converts a forecaster's frames to Arrow and back, so that a forecast has its history's types."""

import sys
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tabmlp import _core, _tables
from tabmlp._inputs import Data

_SECONDS_PER_HOUR = 3600


class Frame:
    """A user's frame, with its forms in Arrow and in the core."""

    def __init__(self, given: Data, source: str) -> None:
        self.given = given
        if _tables.is_pandas(given):
            # The times, and perhaps the series, are often the index.
            names = [name for name in given.index.names if name and name not in given.columns]
            given = given.reset_index(names) if names else given
        elif not _tables.is_named(given):
            raise _core.UsageError(f"{source} must be a pandas, polars or pyarrow table")
        self.arrow = local = pa.table(_tables.arrow_stream(given))
        for place, field in enumerate(local.schema):
            # The core knows no time zones, but it reads offsets, and then keeps to the local clock.
            if pa.types.is_timestamp(field.type) and field.type.tz:
                texts = pc.strftime(local.column(place), "%Y-%m-%dT%H:%M:%S%z")
                local = local.set_column(place, field.name, texts)
        self.table = _tables.from_frame(local, source)


def _times(forecast: _core.Forecast, model: _core.Forecaster, name: str, kind: Any) -> Any:
    """The forecast's times, in the Arrow type `kind` if that is one of dates."""
    numbers = pa.array(forecast.times())
    if pa.types.is_duration(kind):
        return pc.round(pc.multiply(numbers, 1e6)).cast(pa.int64()).cast(pa.duration("us"))
    if not model.has_dates:
        is_whole = pa.types.is_integer(kind) and model.step_length.is_integer()
        return pc.round(numbers).cast(pa.int64()) if is_whole else numbers
    local = pc.round(numbers).cast(pa.int64()).cast(pa.timestamp("s"))
    zone = getattr(kind, "tz", None)
    if zone and model.step_length > _SECONDS_PER_HOUR and model.local_clock:
        return pc.assume_timezone(local, zone, ambiguous="earliest", nonexistent="latest").cast(
            kind
        )
    if zone and model.local_clock:
        # If the clocks skip or repeat one of these times, the offsets must decide.
        with suppress(pa.ArrowInvalid):
            return pc.assume_timezone(local, zone).cast(kind)
    if zone or model.has_offsets:
        local = pa.array(forecast.texts(name)).cast(pa.timestamp("s", "UTC"))
    is_temporal = pa.types.is_timestamp(kind) or pa.types.is_date(kind)
    return local.cast(kind if is_temporal else pa.timestamp("us", local.type.tz))


def forecast_frame(forecast: _core.Forecast, model: _core.Forecaster, history: Frame) -> Data:
    """The forecast as a frame of the history's library."""
    values = [forecast.values(), forecast.low(), forecast.high()]
    numbers = [*filter(len, values), *forecast.quantiles().reshape(forecast.rows, -1).T]
    *series, time = forecast.names[: -len(numbers)]
    own = {name: history.arrow.column(history.table.place_of(name)) for name in [*series, time]}
    columns = [own[name].take(forecast.history_rows()) for name in series]
    columns.append(_times(forecast, model, time, own[time].type))
    result = pa.table([*columns, *numbers], names=forecast.names)
    if _tables.is_pandas(history.given):
        frame = result.to_pandas()
        if frequency := getattr(own[time].type, "freq", None):
            frame[time] = frame[time].dt.to_period(frequency)
        return frame
    polars = sys.modules.get("polars")
    return (
        polars.from_arrow(result)
        if polars and isinstance(history.given, polars.DataFrame)
        else result
    )
