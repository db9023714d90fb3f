"""Resolve the paths in a config to absolute ones, and refuse those outside the folders that the user may access."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from core.config.declaration import OptionSet, declared, paths_of_kind
from core.config.devices import accelerate_settings, deepspeed_config
from core.config.options import Options
from core.config.paths import PathKind
from core.endpoints import Endpoint
from core.files import read_text
from core.private import private_places
from core.problems import Problem, UserError

OptionsT = TypeVar("OptionsT", bound=OptionSet)
_NAMES_AT_AWS = ("image_uri", "iam_role_name")  # settings of accelerate that hold a slash and are no path


@dataclass(frozen=True)
class Access:
    """What a user may read, write and run, and how their paths are resolved.

    A relative path starts from the first of `bases` that has it. With `roots`, any path outside those is refused.
    """

    bases: tuple[Path, ...]
    roots: tuple[Path, ...] | None = None
    remote_code: bool = True
    find_run: Callable[[str], Path | None] = lambda name: None
    user: str | None = None  # who has logged in; otherwise it is the account that this process runs as
    endpoints: tuple[Endpoint, ...] = ()  # With `roots`, any other is refused.

    @property
    def who(self) -> str:
        return self.user or own_account()

    def path(self, typed: str | Path, field: str | None, *extra_bases: Path) -> Path:
        """Resolve a path to read, which need not exist. `field` is the option that a refusal names."""
        if "\0" in str(typed) or any(len(os.fsencode(part)) > 255 for part in Path(typed).parts):
            raise UserError(Problem("bad_path", field))
        given = os.path.expanduser(typed)  # noqa: PTH111 - Path.expanduser raises for an unknown user
        candidates = [Path(os.path.normpath(base / given)) for base in (*self.bases, *extra_bases)]
        allowed = [path for path in candidates if self.allows(path)]
        if existing := next((path for path in allowed if path.exists()), None):
            return existing
        roots = self.roots or ()
        refused = [path for path in candidates if path not in allowed]
        symlink_escapes = any(path.is_relative_to(root) for path in refused for root in roots)
        if not allowed or symlink_escapes:
            raise UserError(Problem("path_outside", field, path=typed, roots=", ".join(map(str, roots))))
        return allowed[0]

    def target(self, typed: str | Path, field: str) -> Path:
        """Resolve a path to write to. A relative one always starts from the first base."""
        return Access(self.bases[:1], self.roots).path(typed, field)

    def allows(self, path: Path) -> bool:
        """Whether a path lies within the roots, once its symlinks are followed. The private folder never does."""
        if self.roots is None:
            return True
        real = Path(os.path.realpath(path))
        is_private = any(real.is_relative_to(os.path.realpath(place)) for place in private_places())
        return not is_private and any(real.is_relative_to(root.resolve()) for root in self.roots)

    def model(self, name: str, field: str = "model_name_or_path") -> str:
        """Resolve a model's name. An existing folder wins over a run's name, and that over a Hub id."""
        name = name.strip()
        path = self.path(name, field)
        if path.exists():
            return str(path)
        if name.startswith(("/", ".", "~")):
            raise UserError(Problem("model_folder_missing", field, path=path))
        run = self.find_run(name)
        return str(self.path(run, field)) if run else name

    def endpoint(self, url: str, field: str) -> Endpoint:
        endpoint = Endpoint.parse(url, field)
        if self.roots is not None and endpoint not in self.endpoints:
            raise UserError(Problem("endpoint_not_named", field, url=endpoint.url))
        return endpoint

    def check_endpoints(self, options: OptionSet) -> None:
        """Refuse stored options that name an endpoint which this user may not reach."""
        for key in paths_of_kind(type(options), PathKind.ENDPOINT):
            if url := getattr(options, key):
                self.endpoint(url, key)

    def check_model_code(self, options: OptionSet) -> None:
        """Refuse to use a model or a run that brings its own code, where that is forbidden."""
        if not self.remote_code and getattr(options, "trust_remote_code", False):
            raise UserError(Problem("remote_code_forbidden", "trust_remote_code"))

    def check_code(self, options: OptionSet) -> None:
        """Refuse options that would run code or other programs, where that is forbidden."""
        if self.remote_code:
            return
        self.check_model_code(options)
        for key in getattr(options, "extra_args", ()):
            if key.endswith(("_host", "_url", "_port")):  # such as a vLLM server's, which is sent the weights
                raise UserError(Problem("option_forbidden", "extra_args", key=key))
        for key, option in declared(type(options)).items():
            names_code = option.path_rule is not None and option.path_rule.kind is PathKind.CODE
            if (option.metadata.runs_code or names_code) and getattr(options, key):
                raise UserError(Problem("option_forbidden", key, key=key))

    def locate(self, options: OptionsT) -> OptionsT:
        """The same options, with every path absolute and allowed. Data paths are left to `core.data.sets.resolve`."""
        self.check_code(options)
        self.check_endpoints(options)
        located = {}
        for key, option in declared(type(options)).items():
            if not option.path_rule or not option.path_kind(vars(options)):
                continue
            # Another program's arguments are checked even where they do not apply.
            value = getattr(options, key) if option.path_rule.kind is PathKind.OPAQUE else options.effective(key)
            suffixes = option.path_rule.suffixes
            is_keyword = value in option.literals  # such as auto
            if value and not is_keyword and (not suffixes or str(value).endswith(suffixes)):
                located[key] = self._resolve(value, key, option.path_rule.kind)
        if self.roots is not None and (file := located.get("deepspeed")):
            _refuse_paths(deepspeed_config(file), "deepspeed")
        options = options.model_copy(update=located)
        if self.roots is not None and isinstance(options, Options):
            _refuse_accelerates_paths(options)
        return options

    def _resolve(self, value: Any, key: str, kind: PathKind) -> Any:
        match kind:
            case PathKind.MODEL:
                return self.model(value, key)
            case PathKind.FILE:
                file = self._existing_file(value, key, "file_missing")
                return str(file) if isinstance(value, str) else file
            case PathKind.INLINED:
                return read_text(self._existing_file(value, key, "template_missing"))
            case PathKind.FOLDER:
                return self.path(value, key)
            case PathKind.OUTPUT:
                return self.target(value, key)
            case PathKind.CODE:
                return [self._resolve_class(entry, key) for entry in value]
            case PathKind.ENDPOINT:
                return self.endpoint(value, key).url
            case PathKind.URL if self.roots is not None:
                raise UserError(Problem("address_from_page", key))
            case PathKind.OPAQUE if self.roots is not None:
                _refuse_paths(value, key)  # Bare names stay in the run folder, where the worker runs.
        return value

    def _existing_file(self, typed: str | Path, key: str, code_if_missing: str) -> Path:
        file = self.path(typed, key)
        if not file.is_file():
            raise UserError(Problem(code_if_missing, key, path=file))
        return file

    def _resolve_class(self, entry: str, key: str) -> str:
        """Resolve `module:Class`. A module in the user's folder becomes its file, since a worker cannot import it."""
        module, name = callback_parts(entry)
        file = self.path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py", key)
        if module.endswith(".py") and not file.is_file():
            raise UserError(Problem("file_missing", key, path=file))
        return f"{file if file.is_file() else module}:{name}"


def callback_parts(entry: str) -> tuple[str, str]:
    """Split `module:Class`, `module.Class` or `file.py:Class` into the module and the class."""
    module, _, name = entry.rpartition(":" if ":" in entry else ".")
    if not module or not name.isidentifier() or entry.endswith(".py"):
        raise UserError(Problem("bad_callback", "callbacks", entry=entry))
    return module, name


def _refuse_accelerates_paths(options: Options) -> None:
    settings = accelerate_settings(options)
    _refuse_paths([value for key, value in settings.items() if key not in _NAMES_AT_AWS], "accelerate_config_file")


def _refuse_paths(settings: object, key: str) -> None:
    """Refuse another program's settings if anything in them looks like a path."""
    if any(mark in repr(settings) for mark in ("/", "..", "~")):
        raise UserError(Problem("extra_has_path", key, key=key))


def own_account() -> str:
    """The name of the account that this process runs as."""
    return psutil.Process().username()
