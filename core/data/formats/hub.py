"""A dataset on the Hugging Face Hub, read through `datasets`, which caches or streams it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from core.data.formats.columnar import table_rows
from core.data.rows import Row
from core.diagnosis import find_shortage
from core.hub_errors import explain_hub_error, gated, not_found, offline, without_secrets
from core.problems import Failure, Problem, UserError


@dataclass(frozen=True)
class HubSet:
    id: str
    subset: str | None
    split: str
    folder: str | None = None

    def open(self, option: str, streaming: bool) -> Any:
        """`load_dataset`, with its errors turned into problems that name `option`."""
        import httpx2
        from datasets import config, exceptions, load_dataset

        config.HF_UPDATE_DOWNLOAD_COUNTS = config.USE_PARQUET_EXPORT = False  # Each would call a host beside the Hub.

        try:
            return load_dataset(self.id, self.subset, split=self.split, data_dir=self.folder, streaming=streaming)
        except (exceptions.DatasetsError, httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
            if find_shortage(error):
                raise
            raise self._explain(error, option) from None

    def _explain(self, error: Exception, option: str) -> Failure:
        """The failure to report for an error of `datasets`, which gives some causes only in its message."""
        from datasets import config, data_files, exceptions
        from huggingface_hub import get_token

        words = " ".join(str(error).split())
        if isinstance(error, exceptions.DatasetNotFoundError) and "is a gated dataset" in words:
            return gated(self.id, option, "dataset", "ask for access" in words, sent_token=bool(get_token()))
        if isinstance(error, ConnectionError) and config.HF_HUB_OFFLINE:
            return offline(self.id, option, "dataset")
        if not isinstance(error, exceptions.DataFilesNotFoundError | data_files.EmptyDatasetError):
            if failure := explain_hub_error(error, self.id, option, "dataset"):
                return failure
            if isinstance(error, FileNotFoundError):
                return not_found(self.id, option, "dataset")
        return UserError(Problem("hub_set_unusable", option, name=self.id, reason=without_secrets(words)[:400]))


def hub_rows(dataset: Any) -> Iterator[Row]:
    from datasets import ClassLabel

    kinds = {name: getattr(kind, "feature", kind) for name, kind in (dataset.features or {}).items()}
    names = {name: kind.names for name, kind in kinds.items() if isinstance(kind, ClassLabel)}
    return table_rows(dataset.with_format("arrow").iter(512), names)
