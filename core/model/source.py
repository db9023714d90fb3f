"""Find a model's files, in a folder or on the Hub, and say why when they cannot be had. Loads nothing."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.config.options import Options
from core.diagnosis import causes, find_shortage, first_line
from core.files import digest
from core.problems import Failure, Problem, UserError

FIELD = "model_name_or_path"
_DESCRIPTION = ["*.json", "*.txt", "*.jinja", "*.model", "*.tiktoken"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


@dataclass(frozen=True)
class ModelSource:
    name: str
    folder: Path
    commit: str | None  # None for a local folder
    trust_remote_code: bool

    @property
    def arguments(self) -> dict[str, Any]:
        """For `from_pretrained`, beside `name`."""
        pinned = {"revision": self.commit, "local_files_only": not self.trust_remote_code} if self.commit else {}
        return {"trust_remote_code": self.trust_remote_code, **pinned}

    @staticmethod
    def saved_in(folder: Path, options: Options) -> "ModelSource":
        return ModelSource(str(folder), folder, None, options.trust_remote_code)

    def fingerprint(self) -> str:
        """Of the weights: a Hub model's commit, or the hashes of a folder's files."""
        if self.commit:
            return self.commit
        return "".join(map(digest, sorted(self.folder.glob("*.safetensors")) or sorted(self.folder.glob(_WEIGHTS[1]))))


def read_model_config(options: Options) -> dict[str, Any]:
    """`config.json`. This refuses a model that is plainly not there."""
    name = options.model_name_or_path
    if Path(name).is_absolute():
        return _check_folder(Path(name))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _explained(options):
        file = try_to_load_from_cache(name, "config.json", revision=options.model_revision)
        if not isinstance(file, str):
            file = hf_hub_download(name, "config.json", revision=options.model_revision)
    return _config_in(Path(file), name)


def fetch_description(options: Options) -> ModelSource:
    """The config and the tokenizer, without the weights."""
    name, trusted = options.model_name_or_path, options.trust_remote_code
    if Path(name).is_absolute():
        _check_folder(Path(name))
        return ModelSource(name, Path(name), None, trusted)
    from huggingface_hub import snapshot_download

    patterns = _DESCRIPTION + ["*.py"] * trusted
    with _explained(options):
        folder = snapshot_download(
            name, revision=options.model_revision, allow_patterns=patterns, ignore_patterns="*/*"
        )
    return ModelSource(name, Path(folder), Path(folder).name, trusted)


def fetch_weights(source: ModelSource, options: Options, progress: Callable[[int, int], None]) -> None:
    if source.commit is None:
        return
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    class Reporter(tqdm):
        """The Hub client makes one bar that counts files and two that count bytes: received, and written."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self.counts_written = str(kwargs.get("desc")).startswith("Reconstructing")
            self.written = 0

        def update(self, n: float | None = 1) -> None:
            self.written += int(n or 0)
            if self.counts_written and self.total:
                progress(self.written, int(self.total))

    for pattern in _WEIGHTS:
        with _explained(options):
            snapshot_download(
                source.name, revision=source.commit, allow_patterns=pattern, ignore_patterns="*/*", tqdm_class=Reporter
            )
        if any(source.folder.glob(pattern)):
            return
    raise UserError(Problem("model_no_weights", FIELD, model=source.name))


def _check_folder(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise UserError(Problem("model_folder_missing", FIELD, path=folder))
    if (folder / "adapter_config.json").exists():
        raise UserError(Problem("model_is_adapter", FIELD, path=folder))
    config = _config_in(folder / "config.json", folder)
    if not any(folder.glob("*.safetensors")) and not any(folder.glob(_WEIGHTS[1])):
        raise UserError(Problem("model_no_weights", FIELD, model=folder))
    return config


def _config_in(file: Path, model: object) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        raise UserError(Problem("model_no_config", FIELD, model=model)) from None


@contextmanager
def _explained(options: Options) -> Iterator[None]:
    """Turn the Hub client's errors into a cause and a remedy."""
    from huggingface_hub import errors

    # In this order: a gated repository is also a missing one, and every HTTP error also a refusal.
    faults: dict[type[Exception], str] = {
        errors.GatedRepoError: "model_gated",
        errors.RevisionNotFoundError: "model_no_revision",
        errors.RepositoryNotFoundError: "model_unknown",
        errors.HFValidationError: "model_unknown",
        errors.RemoteEntryNotFoundError: "model_no_config",
        errors.OfflineModeIsEnabled: "model_offline",
    }
    try:
        yield
    except (OSError, errors.HFValidationError) as error:
        if find_shortage(error) or isinstance(error, PermissionError):
            raise
        chain = list(causes(error))
        code = next((code for kind, code in faults.items() if any(isinstance(link, kind) for link in chain)), None)
        statuses = {link.response.status_code for link in chain if isinstance(link, errors.HfHubHTTPError)}
        if code is None and statuses & {401, 403, 404}:
            code = "model_unknown"
        values = {"model": options.model_name_or_path, "revision": options.model_revision}
        if code:
            raise UserError(
                Problem(code, "model_revision" if code == "model_no_revision" else FIELD, **values)
            ) from None
        reason = first_line(chain[-1]).replace(os.environ.get("HF_TOKEN") or "\0", "…")
        raise Failure(Problem("hub_unreachable", FIELD, reason=reason, **values)) from None
