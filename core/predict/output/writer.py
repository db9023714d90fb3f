"""Choose how a file is written again, from its own format and the output's."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.read import format_of
from core.data.rows import DataFile
from core.predict.answers import Answer
from core.predict.input_file import ARROW_FORMATS
from core.predict.output import delimited, json_files, new_workbook, parquet, same_workbook
from core.predict.output.added import AddedColumns, free_names
from core.predict.output.table import Table, table_of


class Writer:
    """Writes `data_file`, whose start has been read, in the format of `suffix`."""

    def __init__(self, data_file: DataFile, suffix: str) -> None:
        self._data_file = data_file
        self._suffix = suffix
        self._format = format_of(data_file.path)

    @cached_property
    def _table(self) -> Table:
        return table_of(self._data_file)

    @cached_property
    def keeps_workbook(self) -> bool:
        return self._format in WORKBOOK_FORMATS and same_workbook.own_suffix(self._data_file) == self._suffix

    def check(self) -> None:
        """Refuse a file that the output's format cannot hold, before any row is answered."""
        if self._suffix == ".xlsx" and not self.keeps_workbook:
            new_workbook.check_fits_sheet(self._data_file, self._table)

    def added_names(self, fields: Sequence[str]) -> list[str]:
        return free_names([*self._table.header, *self._table.unique_names], fields)

    def write(self, answers: Iterable[Answer], fields: Sequence[str], target: Path) -> None:
        """Write the file with the answers, and with a column for each of their `fields`."""
        data_file = self._data_file
        table = self._table
        added = AddedColumns(self.added_names(fields), answers, fields)
        separator = "\t" if self._suffix == ".tsv" else ","
        match self._suffix:
            case _ if self.keeps_workbook:
                same_workbook.append_to_workbook(data_file, added, target)
            case ".xlsx":
                new_workbook.write_workbook(table, added, target)
            case ".csv" | ".tsv" if table.is_grid and self._format not in WORKBOOK_FORMATS:
                delimited.append_to_delimited(data_file, table, added, target, separator)
            case ".csv" | ".tsv":
                delimited.write_delimited(table, added, target, separator)
            case ".jsonl":
                json_files.write_jsonl(data_file, table, added, target)
            case ".json":
                json_files.write_json(data_file, table, added, target)
            case ".parquet" if self._format in ARROW_FORMATS:
                parquet.append_to_arrow(data_file, added, target)
            case _:
                parquet.write_parquet(table, added, target)
