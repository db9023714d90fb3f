"""Read the rows of a data file, whatever its format."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

from core.data.columns.shapes import expected_columns
from core.data.file_settings import FileSettings
from core.data.formats import columnar, delimited, documents, json_files
from core.data.formats.web_page import web_page_rows
from core.data.formats.word import word_rows
from core.data.formats.workbook import WORKBOOK_FORMATS, workbook_rows
from core.data.rows import DataFile, Row
from core.diagnosis import first_line
from core.files import open_bytes
from core.lazy import Lazy
from core.locale import phrase
from core.problems import UserError


def _txt_rows(data_file: DataFile) -> Iterator[Row]:
    if delimited.is_tab_separated(data_file):
        return delimited.csv_rows(data_file, "\t")
    return documents.text_rows(data_file)


WEB_FORMATS = (".html", ".htm")
RICH_TEXT_FORMATS = (".pdf", ".docx", *WEB_FORMATS)  # Their text has to be extracted.
READERS: dict[str, Callable[[DataFile], Iterator[Row]]] = {
    ".csv": delimited.csv_rows,
    ".tsv": delimited.csv_rows,
    **dict.fromkeys(WORKBOOK_FORMATS, workbook_rows),
    ".json": json_files.json_rows,
    ".jsonl": json_files.json_rows,
    ".parquet": columnar.columnar_rows,
    ".arrow": columnar.columnar_rows,
    ".txt": _txt_rows,
    ".md": documents.markdown_rows,
    ".markdown": documents.markdown_rows,
    ".pdf": Lazy(".data.formats.pdf.rows:pdf_rows"),  # PDFium is slow to import.
    ".docx": word_rows,
    **dict.fromkeys(WEB_FORMATS, web_page_rows),
}
FORMATS = (*READERS, ".zip")  # A zip is unpacked first, and read as a folder.
DOCUMENT_FORMATS = (".txt", ".md", ".markdown", *RICH_TEXT_FORMATS)
# What gzip, zipfile, openpyxl and pyarrow raise for a file that is cut short or is not what its name says.
DAMAGED_FILE_ERRORS = (EOFError, LookupError, ValueError, ParseError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error)
# Why a document among others is left out, by the code of the problem that it would be alone.
_REASONS = {
    "pdf_scan": "document_scanned",
    "pdf_garbled": "document_garbled",
    "password_protected": "document_locked",
    "old_word_file": "document_old_word",
    "document_has_no_text": "document_empty",
    "document_too_large": "document_too_large",
    "row_too_large": "document_too_large",
}
# What a download or a clone leaves under a data file's name, by the code of its problem.
_STAND_INS = {
    "lfs_pointer": re.compile(rb"version https://git-lfs\.github\.com/spec/"),
    "web_page": re.compile(
        rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html[\s>])", re.IGNORECASE
    ),
}


def format_of(path: Path) -> str:
    """A file's extension, in lower case and without .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def without_notes(files: dict[str, Path]) -> dict[str, Path]:
    """A folder's data files: not the prose that lies beside tables. A few .txt tables do not make notes of a corpus."""
    tables = {name: file for name, file in files.items() if format_of(file) not in DOCUMENT_FORMATS or _is_table(file)}
    are_all_txt = all(format_of(file) == ".txt" for file in tables.values())
    plain_files = sum(format_of(file) not in RICH_TEXT_FORMATS for file in files.values())
    is_corpus = not tables or (are_all_txt and plain_files > 3 * len(tables))
    return _without_frames(files) if is_corpus else tables


def _without_frames(files: dict[str, Path]) -> dict[str, Path]:
    """The files without those in `page_files`, where a browser saves the advertisements and frames of `page.html`."""
    pages = (file for file in files.values() if format_of(file) in WEB_FORMATS)
    folders = {page.with_name(f"{page.stem}_files") for page in pages}
    return {name: file for name, file in files.items() if folders.isdisjoint(file.parents)}


def _is_table(path: Path) -> bool:
    with suppress(UserError, OSError, *DAMAGED_FILE_ERRORS), open_bytes(path) as file:
        if format_of(path) == ".txt" and b"\t" in file.read(4096):
            any_encoding = FileSettings(encoding="latin-1")  # Tabs are the same in all.
            return delimited.is_tab_separated(DataFile(path, "dataset", expected_columns({}, None), any_encoding))
    return False


def refuse_stand_in(data_file: DataFile) -> None:
    """Refuse a Git LFS pointer or a web page that stands in the data's place."""
    with data_file.path.open("rb") as file:
        start = file.read(2048)
    is_web_page = format_of(data_file.path) in WEB_FORMATS
    for code, pattern in _STAND_INS.items():
        if pattern.match(start) and not (code == "web_page" and is_web_page):
            raise data_file.error(code)


def rows_or_reason(data_file: DataFile) -> Iterator[Row]:
    """The rows of one document among others. If it cannot be read, one row with the reason, so that they go on."""
    try:
        yield from [*read_rows(data_file)]
    except UserError as error:
        problem = error.problems[0]
        if problem.choices:
            raise
        yield Row(1, {}, phrase(f"reasons.{_REASONS.get(problem.code, 'document_damaged')}"))


def read_rows(data_file: DataFile) -> Iterator[Row]:
    refuse_stand_in(data_file)
    reader = READERS.get(format_of(data_file.path))
    if format_of(data_file.path) == ".doc":
        raise data_file.error("old_word_file")
    if reader is None:
        raise data_file.error("data_type", formats=", ".join(FORMATS))
    try:
        yield from reader(data_file)
    except (*DAMAGED_FILE_ERRORS, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise data_file.error("data_damaged", reason=first_line(error)) from None
