"""Short ways to read a table, and to answer its questions."""

import zipfile

import openpyxl
import pytest

from core.config.yaml_text import apply_overrides
from core.problems import UserError, choices_of
from tests.core.data.using import source_of

TICKETS = [("Where is my parcel?", "Shipping"), ("I want a refund.", "Billing"), ("I cannot log in.", "Accounts")]


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(path, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(path)
    return path


def rows_of(dataset, **values):
    """The cells of all files' rows, by column."""
    source = source_of(dataset, **values)
    return [row.cells for name in source.names for row in source.rows(name)]


def cells_of(dataset, *columns, **values):
    return [tuple(row[column] for column in columns or ("prompt", "response")) for row in rows_of(dataset, **values)]


def problem_of(dataset, **values):
    with pytest.raises(UserError) as refusal:
        rows_of(dataset, **values)
    return refusal.value.problems[0]


def answered(problem, index, **values):
    """The options after one of a problem's choices."""
    return apply_overrides(values, choices_of(problem)[index].overrides)


def open_document(path, body, manifest=""):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", f"<manifest>{manifest}</manifest>")
        archive.writestr("content.xml", f"<office:document-content {names}>{body}</office:document-content>")
    return path
