"""Turn the paths in a config into absolute ones, within what the person asking may reach."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

from core.config.devices import deepspeed_config
from core.config.options import TEMPLATE_SUFFIXES, Options
from core.files import read_text
from core.problems import Problem, UserError

_FAR_REACHING = ("accelerate_launch_args", "accelerate_config_file", "slurm_args")  # They can start other programs.


@dataclass(frozen=True)
class Access:
    """Relative paths start from the first of `bases` that has them. With `roots`, nothing outside those is reached."""

    bases: tuple[Path, ...]
    roots: tuple[Path, ...] | None = None
    remote_code: bool = True
    find_run: Callable[[str], Path | None] = lambda name: None
    user: str | None = None  # who has logged in; otherwise it is the account that this process runs as

    @property
    def who(self) -> str:
        return self.user or psutil.Process().username()

    def path(self, typed: str | Path, field: str | None, *also: Path) -> Path:
        """`also` are further folders to look in. The result need not exist."""
        if "\0" in str(typed) or any(len(os.fsencode(part)) > 255 for part in Path(typed).parts):
            raise UserError(Problem("bad_path", field))
        given = os.path.expanduser(typed)  # noqa: PTH111 - Path.expanduser raises for an unknown user
        candidates = [Path(os.path.normpath(base / given)) for base in (*self.bases, *also)]
        reachable = [path for path in candidates if self.reaches(path)]
        leads_out = any(path.is_relative_to(root) for path in {*candidates} - {*reachable} for root in self.roots or ())
        if not reachable or (leads_out and not any(path.exists() for path in reachable)):
            raise UserError(Problem("path_outside", field, path=typed, roots=", ".join(map(str, self.roots or ()))))
        return next((path for path in reachable if path.exists()), reachable[0])

    def target(self, typed: str | Path, field: str) -> Path:
        """A path to write to, which is never searched for."""
        return Access(self.bases[:1], self.roots).path(typed, field)

    def reaches(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return self.roots is None or any(real.is_relative_to(root.resolve()) for root in self.roots)

    def model(self, name: str, field: str = "model_name_or_path") -> str:
        """An existing folder wins over a run's name, and that over a Hub id."""
        path = self.path(name.strip(), field)
        if path.exists():
            return str(path)
        if name.strip().startswith(("/", ".", "~")):
            raise UserError(Problem("model_folder_missing", field, path=path))
        run = self.find_run(name.strip())
        return str(self.path(run, field)) if run else name.strip()

    def check_code(self, options: Options) -> None:
        if options.trust_remote_code and not self.remote_code:
            raise UserError(Problem("remote_code_forbidden", "trust_remote_code"))
        for key in (key for key in _FAR_REACHING if getattr(options, key) and not self.remote_code):
            raise UserError(Problem("option_forbidden", key, key=key))

    def locate(self, options: Options) -> Options:
        """The same options with every path absolute, but for those of the data: see `core.data.sets`."""
        self.check_code(options)
        # We cannot tell which further arguments are paths. Bare names stay in the run folder, where the worker runs.
        for key in ("extra_args", "accelerate_launch_args", "slurm_args") if self.roots is not None else ():
            _refuse_paths(getattr(options, key), key)
        if self.roots is not None and options.mlflow_tracking_uri:
            raise UserError(Problem("address_from_page", "mlflow_tracking_uri"))
        models = ("model_name_or_path", "adapter_name_or_path", "tokenizer_name_or_path", "reward_model")
        located: dict[str, object] = {key: self.model(name, key) for key in models if (name := options.effective(key))}
        for key in ("reward_file", "trainer_controller_config_file", "accelerate_config_file", "deepspeed"):
            if (name := options.effective(key)) and (key != "deepspeed" or name.endswith(".json")):
                file = self.path(name, key)
                located[key] = str(file) if key == "deepspeed" else file
                if not file.is_file():
                    raise UserError(Problem("file_missing", key, path=file))
        if self.roots is not None and (own := located.get("deepspeed")):
            _refuse_paths(deepspeed_config(str(own)), "deepspeed")
        for key in ("cache_dir", "output_dir", "save_model_dir", "aim_repo"):
            located |= {key: self.target(folder, key)} if (folder := getattr(options, key)) else {}
        if options.callbacks:
            located["callbacks"] = [*map(self._callback, options.callbacks)]
        if options.dataset_dir:
            located["dataset_dir"] = self.path(options.dataset_dir, "dataset_dir")
        if options.chat_template and options.chat_template.endswith(TEMPLATE_SUFFIXES):
            # The run keeps the template itself, so a later edit of the file cannot alter it.
            file = self.path(options.chat_template, "chat_template")
            if not file.is_file():
                raise UserError(Problem("template_missing", "chat_template", path=file))
            located["chat_template"] = read_text(file)
        return options.model_copy(update=located)

    def _callback(self, entry: str) -> str:
        """A worker cannot import from the user's folder, so a module that lies there is named by its file."""
        module, name = callback_parts(entry)
        file = self.path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py", "callbacks")
        if module.endswith(".py") and not file.is_file():
            raise UserError(Problem("file_missing", "callbacks", path=file))
        return f"{file if file.is_file() else module}:{name}"


def callback_parts(entry: str) -> tuple[str, str]:
    module, _, name = entry.rpartition(":" if ":" in entry else ".")
    if not module or not name.isidentifier() or entry.endswith(".py"):
        raise UserError(Problem("bad_callback", "callbacks", entry=entry))
    return module, name


def _refuse_paths(settings: object, key: str) -> None:
    if any(mark in repr(settings) for mark in ("/", "..", "~")):
        raise UserError(Problem("extra_has_path", key, key=key))
