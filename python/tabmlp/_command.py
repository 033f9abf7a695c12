"""The C++ command, given readers for the formats that Python has libraries for."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from tabmlp import _core


def read_other(encoded_path: bytes) -> _core.Table | None:
    """The table in a Parquet, Arrow or Excel file; None leaves the file to the core."""
    path = Path(os.fsdecode(encoded_path))
    match path.suffix.lower():
        case ".parquet" | ".pq":
            import pyarrow.parquet

            # A path, unlike a string, is never taken for the address of a remote store.
            data = pyarrow.parquet.read_table(path.resolve(strict=True))
        case ".arrow" | ".feather" | ".ipc" | ".arrows":
            import pyarrow.ipc

            contents = path.read_bytes()
            is_file = contents.startswith(b"ARROW1")
            data = (pyarrow.ipc.open_file if is_file else pyarrow.ipc.open_stream)(contents)
            data = data.read_all()
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            if find_spec("fastexcel") is None:
                raise ImportError("workbooks need an extra; run `pip install 'tabmlp[excel]'`")
            import fastexcel

            data = fastexcel.read_excel(path).load_sheet(0, schema_sample_rows=None).to_arrow()
        case _:
            return None
    return _core.Table.from_arrow(data, "its table", _core.Declared.nothing)


def main() -> int:
    return _core.run_command([os.fsencode(word) for word in sys.argv[1:]], read_other)
