"""The formats that the Python package adds to the core's, in and out."""

import datetime
import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter

import tabmlp
from tabmlp import _core, _files

QUICK = ["--preset", "plain", "--hidden", 4, "--epochs", 3]
SALES = [["shop", "area", "price"]] + [
    [f"S{row % 5}", row * 7 % 31 + 0.125, 100.5 + row] for row in range(40)
]


def write_sheet(path, rows, first_row=0):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        formats = {
            datetime.datetime: "yyyy-mm-dd hh:mm",
            datetime.time: "hh:mm",
            datetime.timedelta: "[h]:mm",
        }
        for row, cells in enumerate(rows, first_row):
            for column, cell in enumerate(cells):
                if str(cell).startswith("#"):
                    sheet.write_formula(row, column, "=nothing()", None, cell)
                else:
                    style = book.add_format({"num_format": formats.get(type(cell), "General")})
                    sheet.write(row, column, cell, style)


def write_csv(path, rows):
    Path(path).write_text("".join(",".join(map(str, cells)) + "\n" for cells in rows))


def test_a_workbook_has_the_layout_rules_of_csv(installed):
    broken = [*SALES[:9], ["S1", "#NAME?", 7.5], *SALES[9:]]
    write_csv("clean.csv", broken)
    write_sheet("titled.xlsx", [["Sales in 2024"], [], *broken, [], ["Source: the tills"]], 2)
    installed("train", "clean.csv", "--target", "price", *QUICK)
    expected = installed("predict", "model.tabmlp", "clean.csv").stdout
    notices = installed("train", "titled.xlsx", "--target", "price", *QUICK).stderr
    assert "1 title row above line 5" in notices
    assert "1 note below the table, from line 48" in notices
    assert installed("predict", "model.tabmlp", "titled.xlsx").stdout == expected


@pytest.mark.parametrize("path", ["sales.xlsx", "sales.parquet", "sales.feather"])
def test_a_row_of_totals_is_not_data_in_any_format(path, installed):
    rows = [*SALES, ["Total", 600.5, 4800]]
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    write_sheet("sales.xlsx", rows)
    frame.to_parquet("sales.parquet")
    frame.to_feather("sales.feather")
    train = ["train", path, "--target", "price", *QUICK]
    assert "holds totals" in installed(*train, status=1).stderr
    installed(*train, "--skip-bad-rows")
    predicted = installed("predict", "model.tabmlp", path, "--skip-bad-rows").stdout
    assert len(predicted.splitlines()) == len(SALES)


def test_each_cell_of_a_workbook_keeps_its_type_and_digits():
    moment = datetime.datetime(2024, 1, 31, 8, 30)
    write_sheet(
        "cells.xlsx",
        [
            ["mixed", "when", "at", "took"],
            [1 / 3, moment, moment.time(), datetime.timedelta(hours=2)],
            [1e-12, moment.replace(hour=0, minute=0), datetime.time(0), datetime.timedelta(2)],
            ["007", "1.5", 1234567890123, True],
        ],
    )
    assert _files.read_sheet(b"cells.xlsx").decode().splitlines()[1:] == [
        '0.3333333333333333,"2024-01-31 08:30:00","1899-12-31 08:30:00",7200.0',
        '1e-12,"2024-01-31","1899-12-31 00:00:00",172800.0',
        '"007","1.5",1234567890123,"True"',
    ]


def test_an_opendocument_duration_is_its_seconds():
    cells = [
        '<table:table-cell office:value-type="string"><text:p>took</text:p></table:table-cell>',
        '<table:table-cell office:value-type="time" office:time-value="PT08H30M00S"/>',
    ]
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in cells)
    with zipfile.ZipFile("took.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="first">{rows}</table:table>')
    assert _files.read_sheet(b"took.ods").split() == [b'"took"', b"30600.0"]


def test_a_decimal_comma_in_text_does_not_change_a_workbooks_numbers(installed):
    write_sheet("comma.xlsx", [["typed", "number"], ["1,5", 1.125], ["2,25", 2.375]])
    for flags in ([], ["--decimal", ","]):
        assert '"max":2.375' in "".join(
            installed("inspect", "comma.xlsx", "--json", *flags).stdout.split()
        )


def test_a_folder_of_parquet_is_read_in_the_order_of_its_parts(installed):
    frame = pd.DataFrame(SALES[1:], columns=SALES[0]).assign(id=range(40))
    frame.loc[:1, "shop"] = None
    frame.to_csv("sales.csv", index=False)
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for part in range(20):
        rows = frame[2 * part : 2 * part + 2].astype({"shop": object})
        rows.to_parquet(f"parts/part.{part}.parquet", index=False)
    installed("train", "parts", "--target", "price", *QUICK)
    expected = installed("predict", "model.tabmlp", "sales.csv").stdout
    assert installed("predict", "model.tabmlp", "parts").stdout == expected

    frame.to_parquet("by_id", partition_cols=["id"], index=False)
    assert installed("predict", "model.tabmlp", "by_id").stdout == expected
    frame.drop(columns="area").to_parquet("parts/part.20.parquet", index=False)
    assert "has the column 'area'" in installed("inspect", "parts", status=1).stderr
    Path("empty").mkdir()
    assert "no Parquet files" in installed("inspect", "empty", status=1).stderr


READERS = {
    "parquet": pd.read_parquet,
    "feather": pd.read_feather,
    "arrows": lambda path: pa.ipc.open_stream(Path(path).read_bytes()).read_pandas(),
    "tsv.gz": lambda path: pd.read_csv(path, sep="\t"),
}


@pytest.mark.parametrize("extension", READERS)
def test_the_installed_command_writes_each_table_as_its_csv_twin(extension, installed):
    write_csv("sales.csv", [[*SALES[0], "id"], *([*row, i] for i, row in enumerate(SALES[1:]))])
    for end in ("csv", extension):
        outputs = [f"--{name}={name}.{end}" for name in ("predictions", "oof", "history")]
        installed(
            "train", "sales.csv", "--target=shop", "--test=sales.csv", "--proba", *outputs, *QUICK
        )
        installed("embed", "model.tabmlp", "sales.csv", "-o", f"embed.{end}")
    for name in ("predictions", "oof", "history", "embed"):
        written = READERS[extension](f"{name}.{extension}")
        twin = pd.read_csv(f"{name}.csv")
        pd.testing.assert_frame_equal(written, twin, rtol=1e-6, check_dtype=name != "history")


def test_ids_in_parquet_stay_as_typed(installed):
    ids = ["007", "=A1", *map(str, range(38))]
    pd.DataFrame(SALES[1:], columns=SALES[0]).assign(id=ids).to_csv("sales.csv", index=False)
    installed("train", "sales.csv", "--target", "price", *QUICK)
    installed("predict", "model.tabmlp", "sales.csv", "-o", "p.parquet")
    assert list(pd.read_parquet("p.parquet").id) == ids

    digits = [str(row) for row in range(40)]
    pd.read_csv("sales.csv").assign(id=digits).set_index("id").to_parquet("sales.parquet")
    installed("predict", "model.tabmlp", "sales.parquet", "-o", "p.parquet")
    assert list(pd.read_parquet("p.parquet").id) == digits


@pytest.fixture
def fitted():
    frame = pd.DataFrame(SALES[1:], columns=SALES[0])
    return tabmlp.Regressor(target="price", preset="plain", epochs=2).fit(frame), frame


def test_python_compresses_under_a_name_that_says_so(fitted):
    model, _ = fitted
    model.save("m.tabmlp")
    model.save("m.tabmlp.gz")
    contents = Path("m.tabmlp.gz").read_bytes()
    assert gzip.decompress(contents) == Path("m.tabmlp").read_bytes()
    assert _files.read_saved("m.tabmlp.gz") == Path("m.tabmlp").read_bytes()
    Path("m.tabmlp.gz").write_bytes(contents[:-9])
    with pytest.raises(tabmlp.Error, match="incomplete gzip"):
        _files.read_saved("m.tabmlp.gz")


def test_python_outputs_keep_their_names_promise(fitted):
    model, frame = fitted
    for write in (model.save, model.report, model.to_onnx, model.to_npz):
        with pytest.raises(tabmlp.UsageError, match="the name promises"):
            write("out.pkl")
    assert not Path("out.pkl").exists()
    with pytest.raises(tabmlp.UsageError, match="the name promises"):
        model.set_params(oof="o.xlsx").fit(frame, callback=lambda _: pytest.fail("it trained"))
    model.set_params(oof="o.parquet").fit(frame)
    np.testing.assert_array_equal(pd.read_parquet("o.parquet").price, model.oof_prediction_)


def test_a_damaged_model_raises_the_packages_error(fitted):
    contents = fitted[0]._model.to_bytes()
    for place in range(8, 1200, 3):
        with pytest.raises(tabmlp.Error):
            _core.Model.from_bytes(contents[:place] + b"\xe9" + contents[place + 1 :])


def test_reading_a_file_does_not_import_scikit_learn():
    pd.DataFrame(SALES[1:], columns=SALES[0]).to_parquet("sales.parquet")
    script = (
        "import sys; from tabmlp import _core, _files\n"
        "table = _files.read_table('sales.parquet', _core.Options({}), _core.Listener())\n"
        "print(table.rows, 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "40 False\n"
