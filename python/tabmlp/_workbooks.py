"""A workbook's cells, each with its own type.

fastexcel gives a column one type, and rounds numbers that it turns into text to nine places. So a
sheet is loaded once for each type, and every cell is taken from the load that keeps it whole.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import fastexcel
import pyarrow as pa

Cell: TypeAlias = str | int | float

# A spreadsheet stores a time of day as a timestamp on 1899-12-31, and a duration as one soon after.
_EARLY_MOMENT = re.compile(r"(1899|190\d)-\d\d-\d\d \d\d:\d\d:\d\d")
_MIDNIGHT = re.compile(r"(?!1899-12-31)\d{4}-\d\d-\d\d 00:00:00")


def _load(book: fastexcel.ExcelReader, skip_rows: int = 0, **options: Any) -> Any:
    return book.load_sheet(0, header_row=None, skip_rows=skip_rows, **options).to_arrow()


def _cell(text: str | None, number: float | None, is_typed: bool) -> Cell:
    """`text` is None for an empty cell or an error. `is_typed` is false for digits in text."""
    if text is None:
        return ""
    if is_typed and number is not None:
        if text in ("true", "false"):
            return text.title()
        return int(number) if number.is_integer() else number
    if _MIDNIGHT.fullmatch(text):
        return text[:10]
    # Without line breaks in cells, a line's number in a message is that of the sheet's row.
    return text.replace("\r", " ").replace("\n", " ")


def _holds_durations(book: fastexcel.ExcelReader, place: int, texts: list[str | None]) -> bool:
    """Whether a column's first early moment is formatted as a duration."""
    rows = (row for row, text in enumerate(texts) if text and _EARLY_MOMENT.match(text))
    row = next(rows, None)
    return row is not None and pa.types.is_duration(_load(book, row, n_rows=1)[place].type)


def sheet_rows(path: Path) -> Iterator[tuple[Cell, ...]]:
    """Every row of the first sheet from its very top, where those above the first cell are ()."""
    book = fastexcel.read_excel(path)
    loads = [_load(book, dtypes=kind).columns for kind in ("string", "float", "boolean")]
    durations = cache(lambda: _load(book, dtypes="duration"))
    columns = []
    for place, (strings, floats, booleans) in enumerate(zip(*loads, strict=True)):
        texts = strings.to_pylist()
        cells = list(map(_cell, texts, floats.to_pylist(), booleans.is_valid().to_pylist()))
        # OpenDocument has a type of its own for durations, which gives no text at all.
        if path.suffix.lower() == ".ods" or _holds_durations(book, place, texts):
            for row, duration in enumerate(durations()[place].to_pylist()):
                cells[row] = cells[row] if duration is None else duration.total_seconds()
        columns.append(cells)
    started = False
    for cells_in_row in zip(*columns, strict=True):
        started = started or any(cell != "" for cell in cells_in_row)
        yield cells_in_row if started else ()
