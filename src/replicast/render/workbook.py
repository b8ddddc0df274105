"""A table as an Excel workbook, built a column at a time. Text stays text."""

import zipfile
from collections.abc import Iterable
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from replicast.errors import InputError

_MOST_ROWS = 1_048_575
_LONGEST_CELL = 32_767
_CELLS_AT_ONCE = 100_000
_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_KINDS}/{{}}" Target="{{}}"/></Relationships>'
)
_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        '<Override PartName="/xl/workbook.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.sheet.main+xml"/>'
        '<Override PartName="/xl/worksheets/sheet1.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": (
        f'<workbook {_MAIN} xmlns:r="{_KINDS}">'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
}
# Excel reads _x000D_ as a character, and XML cannot hold control characters.
_ESCAPES = (
    ("&", "&amp;"),
    ("<", "&lt;"),
    (">", "&gt;"),
    ("\r", "&#13;"),
    ("_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1"),
    (r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "\ufffd"),
)


def write_workbook(frames: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, part in _PARTS.items():
            book.writestr(name, _HEAD + part)
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f"{_HEAD}<worksheet {_MAIN}><sheetData>".encode())
            count = 0
            for index, frame in enumerate(frames):
                if (count := count + len(frame)) > _MOST_ROWS:
                    raise InputError(f"A sheet holds {_MOST_ROWS:,} rows. Write .csv or .parquet.")
                if index == 0:
                    sheet.write(_rows(pd.DataFrame([list(map(str, frame))])))
                step = 1 + _CELLS_AT_ONCE // frame.shape[1]
                for start in range(0, len(frame), step):
                    sheet.write(_rows(frame.iloc[start : start + step]))
            sheet.write(b"</sheetData></worksheet>")


def _rows(frame: pd.DataFrame) -> bytes:
    cells = (_cells(column).fill_null("<c/>") for _, column in frame.items())
    return "".join(_joined("<row>", *cells, "</row>").to_pylist()).encode()


def _cells(column: "pd.Series[Any]") -> Any:
    column = column.infer_objects()
    if pd.api.types.is_bool_dtype(column):
        flags = pa.array(column, from_pandas=True).cast(pa.int8())
        return _joined('<c t="b"><v>', flags.cast(pa.string()), "</v></c>")
    if not pd.api.types.is_numeric_dtype(column):
        return _text_cells(pa.array(column.astype("string"), from_pandas=True).cast(pa.string()))
    numbers = pa.array(column, from_pandas=True)
    printed = numbers.cast(pa.string())
    cells = _joined("<c><v>", printed, "</v></c>")
    # A sheet has no infinity, and would round an identifier of more than 15 digits.
    most = 1e15 if pa.types.is_integer(numbers.type) else float("inf")
    fits = pc.less(pc.abs(numbers.cast(pa.float64(), safe=False)), most)
    return cells if pc.all(fits).as_py() else pc.if_else(fits, cells, _text_cells(printed))


def _text_cells(texts: Any) -> Any:
    texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_CELL)
    for pattern, replacement in _ESCAPES:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    cells = _joined('<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")
    return pc.if_else(pc.equal(texts, ""), "<c/>", cells)


def _joined(*parts: Any) -> Any:
    return pc.binary_join_element_wise(*parts, "")
