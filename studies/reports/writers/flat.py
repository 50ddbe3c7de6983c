"""A table as bare values for CSV and XLSX: unrounded, with an interval's bounds in columns of their own."""

from collections.abc import Mapping

from studies.reports.outline import Cell, Column, Table, remark_on

Value = str | int | float | None


def flatten(table: Table) -> tuple[list[Column], list[list[Value]]]:
    columns: list[Column] = []
    values: list[list[Value]] = []
    for place, column in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        columns.append(column)
        values.append([cell["value"] if isinstance(cell, Mapping) else cell for cell in cells])
        for part, title in [("low", "95% low"), ("high", "95% high"), ("note", "note")]:
            found = [_part(cell, part) for cell in cells]
            if any(value is not None for value in found):
                kind = "text" if part == "note" else column.kind
                columns.append(Column(f"{column.title}, {title}", kind, column.digits))
                values.append(found)
    return columns, [list(row) for row in zip(*values, strict=True)]


def _part(cell: Cell, part: str) -> Value:
    if not isinstance(cell, Mapping):
        return None
    return remark_on(cell) if part == "note" else cell.get(part)
