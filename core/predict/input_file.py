"""The file to predict on, read with the readers of training data, but with no row left out."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from core.config.job_options import PredictOptions
from core.data.audit.dropped_file import as_before_download
from core.data.columns.shapes import columns_of, expected_columns
from core.data.file_settings import FileSettings
from core.data.platforms.table import converted_rows
from core.data.read import format_of, read_rows
from core.data.rows import DataFile, Row
from core.data.sets.archive import is_archive
from core.data.sets.resolve import find_entries, split_entry
from core.data.sets.split_selector import ALL
from core.data.source import HEAD_ROWS
from core.problems import Problem, UserError

OPTION = "file"
ARROW_FORMATS = (".parquet", ".arrow")


class InputFile:
    """The file's rows. A table's header is found by `named`, the keys of the columns that the run or the user named."""

    def __init__(self, options: PredictOptions, named: Collection[str]) -> None:
        try:
            "".encode(options.dataset_encoding or "utf-8")
        except (LookupError, ValueError):
            raise UserError(
                Problem("unknown_encoding", "dataset_encoding", encoding=options.dataset_encoding)
            ) from None
        settings = FileSettings(options.sheet, options.header_row, options.dataset_encoding, read_hidden_rows=True)
        self.data_file = DataFile(data_path(options.file), OPTION, {*expected_columns({}, None), *named}, settings)
        self.repeated: set[str] = set()  # known names that more than one column has
        self.warnings: list[Problem] = []
        self._named = named

    @property
    def name(self) -> str:
        return self.data_file.path.name

    @cached_property
    def head(self) -> list[Row]:
        """The first rows. Reading them raises the questions about the file, and fills in `data_file.table`."""
        while True:
            self.data_file.warnings.clear()
            try:
                head = list(islice(self.rows(), HEAD_ROWS))
                break
            except UserError as error:
                if error.problems[0].code != "column_repeats":
                    raise
                # Training refuses that. Here it matters only if the prompt is in that column.
                self.repeated.add(error.problems[0].values["column"])
                expected = {*self.data_file.expected_columns} - self.repeated
                self.data_file = replace(self.data_file, expected_columns=expected)
        self.warnings = [*self.data_file.warnings]
        if not columns_of(head):
            if head and head[0].parse_error:
                raise self.data_file.error("data_unreadable", row=head[0].number, reason=head[0].parse_error)
            raise self.data_file.error("data_empty")
        return head

    def rows(self) -> Iterator[Row]:
        """The rows as training would read them, so those of another platform in OpenAI's form."""
        is_arrow = format_of(self.data_file.path) in ARROW_FORMATS
        return converted_rows(map(as_before_download, read_rows(self.data_file)), self._named, is_arrow)


def data_path(file: Path) -> Path:
    """The file itself; or, of a zip, the one data file in it, unpacked beside its images."""
    if not is_archive(file):
        return file
    [dataset] = find_entries([split_entry(str(file), ALL)], OPTION, None, None, names_sheet=True)
    if len(dataset.files) != 1:
        raise UserError(Problem("predict_several_files", OPTION, file=file.name, count=len(dataset.files)))
    return next(iter(dataset.files.values()))
