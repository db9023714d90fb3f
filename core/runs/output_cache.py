"""The cache of what models and baselines gave for an evaluation's rows. No torch.

Each job appends to a file of its own for each model, and reads those of all jobs. So no two processes write one file,
and a job's entries can be removed with it. A line is a checksum, a row's key and its output; one that a crash has cut
short, or that is damaged, fails its checksum and is computed again.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import xxhash

from core.cache_folders import KEPT_UNUSED_DAYS, cache_folder
from core.files import digest

MAX_BYTES = 256 * 2**20
_HASH_LENGTH = 32

Compute = Callable[[list[int]], Iterable[tuple[int, Any]]]  # is given the indices of rows, and yields their outputs


class OutputCache:
    """The outputs of one model. A key must hold all else that decides its output, which is JSON other than null.

    Without an `identity` nothing is kept, nor is it while the model is not the one that `is_as_identified`.
    """

    def __init__(self, job_id: str, identity: object, is_as_identified: Callable[[], bool] = lambda: True) -> None:
        self._may_store = lambda: identity is not None and is_as_identified()
        self._model = key_of(_source_code(), identity)
        self._file = _folder() / f"{self._model}.{key_of(job_id)}"
        self._written_bytes = 0

    def get(self, key: str) -> Any:
        stored = self._stored.get(key)
        return stored and json.loads(stored)

    def put(self, key: str, output: Any) -> None:
        """Store an output. A cache that is full or read-only only costs time."""
        entry = f"{key} {json.dumps(output, separators=(',', ':'))}".encode()
        line = b"%s %s\n" % (self._checksum(entry), entry)
        self._written_bytes += len(line)
        if self._written_bytes <= MAX_BYTES // 2 and self._may_store():
            with suppress(OSError), self._file.open("ab") as file:
                file.write(line)

    def outputs(self, keys: Sequence[str], compute: Compute) -> list[Any]:
        """The output for each key. `compute` is called only if some are missing."""
        outputs = [*map(self.get, keys)]
        if missing := [index for index, output in enumerate(outputs) if output is None]:
            for index, output in compute(missing):
                self.put(keys[index], output)
                outputs[index] = output
        return outputs

    @cached_property
    def _stored(self) -> dict[str, bytes]:
        stored = {}
        for file in sorted(_folder().glob(f"{self._model}.*")):
            with suppress(OSError):
                for line in file.read_bytes().split(b"\n"):
                    checksum, _, entry = line.partition(b" ")
                    if checksum == self._checksum(entry):
                        stored[entry[:_HASH_LENGTH].decode()] = entry[_HASH_LENGTH + 1 :]
                os.utime(file)
        return stored

    def _checksum(self, entry: bytes) -> bytes:
        return xxhash.xxh3_64_hexdigest(self._model.encode() + entry).encode()


def key_of(*parts: object) -> str:
    """A hash of values whose `repr` says all about them, and is the same in every process."""
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def prune_outputs() -> None:
    """Delete the files that have been unused for `KEPT_UNUSED_DAYS`, and the longest unused beyond `MAX_BYTES`."""
    stats = {}
    for file in _folder().glob("*.*"):
        with suppress(OSError):
            stats[file] = file.stat()
    kept_bytes = 0
    for file, stat in sorted(stats.items(), key=lambda item: -item[1].st_mtime):
        kept_bytes += stat.st_size
        if kept_bytes > MAX_BYTES or time.time() - stat.st_mtime > KEPT_UNUSED_DAYS * 86_400:
            with suppress(OSError):
                file.unlink()


def remove_outputs_of(job_ids: Iterable[str]) -> None:
    """Delete what these jobs have computed. An answer may quote its prompt."""
    suffixes = {f".{key_of(job_id)}" for job_id in job_ids}
    for file in _folder().glob("*.*"):
        if file.suffix in suffixes:
            with suppress(OSError):
                file.unlink()


def _folder() -> Path:
    return cache_folder("outputs")


@cache
def _source_code() -> str:
    """A hash of our source code. It stands for a format number, and for every change to how an output is computed."""
    return key_of([*map(digest, sorted(Path(__file__).parents[1].rglob("*.py")))])
