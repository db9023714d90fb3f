"""Find a model's files, in a folder or on a hub. Loads nothing."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core.config.options import Options
from core.files import digest
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.hubs import Progress, Repository
from core.nesting import load_json
from core.problems import Problem, UserError

MODEL_OPTION = "model_name_or_path"
_CONFIG_AND_TOKENIZER = ["*.json", "*.txt", "*.jinja", "*.model", "*.tiktoken"]
_PICKLED_WEIGHTS = "pytorch_model*.bin"
WEIGHT_PATTERNS = ("model*.safetensors", _PICKLED_WEIGHTS)  # in order of preference


@dataclass(frozen=True)
class ModelSource:
    """Where a model's files are."""

    name: str  # as `from_pretrained` takes it
    folder: Path
    commit: str | None  # on Hugging Face
    trust_remote_code: bool
    repository: Repository | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for `from_pretrained`."""
        if not (self.commit and self.repository):
            return {"trust_remote_code": self.trust_remote_code}
        pinned = {"revision": self.commit, "cache_dir": self.repository.cache_dir}
        return {"trust_remote_code": self.trust_remote_code, "local_files_only": not self.trust_remote_code, **pinned}

    @staticmethod
    def saved_in(folder: Path, options: Options) -> "ModelSource":
        return ModelSource(str(folder), folder, None, options.trust_remote_code)

    def fingerprint(self) -> str:
        """The weights as release 0.1 identified them: a Hub model's commit, or the hashes of a folder's files."""
        if self.commit:
            return self.commit
        return "".join(map(digest, _files_like_weights(self.folder)))


def read_model_config(options: Options) -> dict[str, Any]:
    """The model's `config.json`. Refuses a model that does not exist, or a folder without weights."""
    name = options.model_name_or_path
    if Path(name).is_absolute():
        return _check_folder(Path(name))
    return _read_config(_repository(options, MODEL_OPTION).config_file(), name)


def fetch_config_and_tokenizer(options: Options, field: str = MODEL_OPTION) -> ModelSource:
    """Download the config and the tokenizer of the model that the option `field` names, without the weights."""
    name = getattr(options, field)
    trusted = options.trust_remote_code
    if Path(name).is_absolute():
        if field == MODEL_OPTION:
            _check_folder(Path(name))
        return ModelSource(name, Path(name), None, trusted)
    repository = _repository(options, field)
    folder = repository.download([*_CONFIG_AND_TOKENIZER, "*.py"] if trusted else _CONFIG_AND_TOKENIZER)
    if options.model_hub == "modelscope":  # transformers knows only the other hub, so it is given the folder.
        return ModelSource(str(folder), folder, None, trusted, repository)
    return ModelSource(name, folder, folder.name, trusted, replace(repository, revision=folder.name))


def fetch_tokenizer(options: Options, model: ModelSource) -> ModelSource:
    return fetch_config_and_tokenizer(options, "tokenizer_name_or_path") if options.tokenizer_name_or_path else model


def fetch_weights(source: ModelSource, progress: Progress | None = None) -> None:
    if source.repository is None:
        return
    for pattern in WEIGHT_PATTERNS:
        source.repository.download([pattern], progress)
        if any(source.folder.glob(pattern)):
            return
    raise UserError(Problem("model_no_weights", MODEL_OPTION, model=source.name))


def _repository(options: Options, field: str) -> Repository:
    revision = options.model_revision if field == MODEL_OPTION else None
    return Repository(options.model_hub, getattr(options, field), revision, options.cache_dir, field)


def _files_like_weights(folder: Path) -> list[Path]:
    """By their names alone, loaded or not. Stored fingerprints are of these."""
    return sorted(folder.glob("*.safetensors")) or sorted(folder.glob(_PICKLED_WEIGHTS))


def _check_folder(folder: Path) -> dict[str, Any]:
    """Refuse a folder that holds no whole model. Returns its config."""
    if not folder.is_dir():
        raise UserError(Problem("model_folder_missing", MODEL_OPTION, path=folder))
    if (folder / ADAPTER_CONFIG).exists():
        raise UserError(Problem("model_is_adapter", MODEL_OPTION, path=folder))
    config = _read_config(folder / "config.json", folder)
    if not _files_like_weights(folder):
        raise UserError(Problem("model_no_weights", MODEL_OPTION, model=folder))
    return config


def _read_config(file: Path, model: object) -> dict[str, Any]:
    try:
        return dict(load_json(file.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        raise UserError(Problem("model_no_config", MODEL_OPTION, model=model)) from None
