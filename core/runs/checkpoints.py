"""Find a run's checkpoints, and tell the complete ones from the damaged.

A checkpoint counts only once it is sealed: `checkpoint.json`, written last, lists each file's size and hash.
"""

import json
import re
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from core.files import digest, sync_file, write_json
from core.permissions import audience_of_outputs
from core.runs.folder import RunFolder

SEAL = "checkpoint.json"
_SCALER = "scaler.pt"
_NOT_HASHED = (SEAL, "README.md", "training_args.bin")  # nothing reads the last two
_TRAINING_STATE = (".pt", ".pth", ".bin", "trainer_state.json", "latest", "zero_to_fp32.py")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    step: int

    def seal(self, progress: dict[str, Any]) -> None:
        """Flush the files to disk, and write the seal. `progress` is Tuneboard's own part of the resumable state."""
        files = {}
        for file in sorted(self.path.rglob("*")):
            if file.is_file() and file.name not in _NOT_HASHED:
                sync_file(file)
                files[str(file.relative_to(self.path))] = {"bytes": file.stat().st_size, "xxh3": digest(file)}
        audience_of_outputs(self.path.parent).extend_to_files(self.path)
        write_json(self.path / SEAL, {"files": files, "progress": progress})

    def model_files(self) -> list[Path]:
        """The weights and the tokenizer, without what only resuming needs."""
        files = (path for path in self.path.iterdir() if path.is_file())
        return sorted(
            path for path in files if path.name not in _NOT_HASHED and not path.name.endswith(_TRAINING_STATE)
        )

    def progress(self) -> dict[str, Any]:
        return json.loads((self.path / SEAL).read_bytes())["progress"]

    def is_complete(self, *, thorough: bool = False, weights_only: bool = False) -> bool:
        """Whether every file that the seal lists has its size, and with `thorough` its hash.

        `weights_only` ignores the optimizer's and the trainer's state, which an export can do without.
        """
        try:
            return all(
                (self.path / name).stat().st_size == sealed["bytes"]
                and (not thorough or digest(self.path / name) == sealed["xxh3"])
                for name, sealed in json.loads((self.path / SEAL).read_bytes())["files"].items()
                if not (weights_only and name.endswith(_TRAINING_STATE))
            )
        except (OSError, ValueError, KeyError):
            return False

    def set_aside(self) -> Path:
        """Rename a damaged checkpoint and return its new path. What is left of it may still be of use."""
        names = (self.path.with_name(f"damaged-{n}-{self.path.name}") for n in count(1))
        return self.path.rename(next(name for name in names if not name.exists()))

    def remove(self) -> None:
        (self.path / SEAL).unlink(missing_ok=True)
        shutil.rmtree(self.path)


def checkpoint_at(run: RunFolder, step: int) -> Checkpoint:
    return Checkpoint(run.path / f"checkpoint-{step}", step)


def run_and_step(folder: Path) -> tuple[RunFolder, int | None]:
    """The run and the step that a `checkpoint-N` folder's path names. Any other folder is taken as the run itself."""
    named = re.fullmatch(r"checkpoint-(\d+)", folder.name)
    return (RunFolder(folder.parent), int(named[1])) if named else (RunFolder(folder), None)


def all_checkpoints(run: RunFolder) -> list[Checkpoint]:
    """Every `checkpoint-N` folder, complete or not, oldest first."""
    names = (re.fullmatch(r"checkpoint-(0|[1-9]\d*)", path.name) for path in run.path.iterdir() if path.is_dir())
    return [checkpoint_at(run, step) for step in sorted(int(name[1]) for name in names if name)]


def complete_checkpoints(run: RunFolder, *, weights_only: bool = False) -> list[Checkpoint]:
    return [checkpoint for checkpoint in all_checkpoints(run) if checkpoint.is_complete(weights_only=weights_only)]


def remove_unsealed(run: RunFolder) -> None:
    """Delete the checkpoints whose saving was cut short."""
    for checkpoint in all_checkpoints(run):
        if not (checkpoint.path / SEAL).exists():
            checkpoint.remove()


def drop_loss_scale(run: RunFolder) -> None:
    """Remove float16's loss scale from the run's checkpoints.

    transformers loads it wherever it finds one, and fails if it trains without.
    """
    for checkpoint in complete_checkpoints(run):
        seal = json.loads((checkpoint.path / SEAL).read_bytes())
        if seal["files"].pop(_SCALER, None):
            write_json(checkpoint.path / SEAL, seal)
        (checkpoint.path / _SCALER).unlink(missing_ok=True)
