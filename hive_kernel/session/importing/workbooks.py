"""Excel and OpenDocument workbooks."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from hive_kernel.core.wording import first_few
from hive_kernel.session.importing.grid import GRID_OPTIONS, Grid
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Source, require_few_columns

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(path: Path, options: Options) -> Source:
    options.require_only("a workbook", "sheet", *GRID_OPTIONS)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _sheet(workbook, options.sheet)
            is_guessed = options.sheet is None and len(workbook.sheet_names) > 1
            require_few_columns(sheet.width)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        hint = "If it is a zip archive, unpack it. If it has a password, save a copy without one."
        raise FileImportError(f"The file cannot be read as a workbook: {error}", hint=hint) from None
    decimal_mark = "," if options.decimal == "comma" else "."
    columns = [
        pa.array([_text(cell, decimal_mark) for cell in cells], pa.string()) for cells in zip(*rows, strict=True)
    ]
    source = Grid(columns, options).source()
    notices = [f"The rows are from the sheet {sheet.name!r}. --sheet names another."] if is_guessed else []
    return replace(source, obstacle="Hive cannot read a workbook", notices=[*notices, *source.notices])


def _sheet(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        if wanted not in (names := [each.name for each in sheets]):
            raise FileImportError(f"No sheet is named {wanted!r}", hint=f"The sheets are {_listed(names)}.")
        return workbook.get_sheet_by_name(wanted, load_merged_cells=False)
    shown = (
        workbook.get_sheet_by_name(each.name, load_merged_cells=False)
        for each in sheets
        if each.visible == SheetVisibleEnum.Visible
    )
    filled = [sheet for sheet in shown if sheet.height]
    if not filled:
        raise FileImportError("The file is empty")
    if len(tables := [sheet for sheet in filled if sheet.width > 1] or filled) > 1:  # One column is likely a note.
        largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
        raise FileImportError(
            f"The workbook has the sheets {_listed([sheet.name for sheet in filled])}",
            hint=f"Choose one, as with --sheet {largest.name!r}.",
        )
    return tables[0]


def _listed(names: list[str]) -> str:
    return first_few(list(map(repr, names)), 20)


def _text(cell: object, decimal_mark: str) -> str:
    """A cell as a CSV file would hold it, so that both get their types in one way."""
    match cell:
        case float() if cell.is_integer() and abs(cell) < 2**63:
            return str(int(cell))
        case float():
            return f"{cell:.15g}".replace(".", decimal_mark)  # the digits that a spreadsheet shows
        case CellError():
            return cell.value
    return str(cell)
