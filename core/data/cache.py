"""The cache of encoded datasets. Each is made once for the same content and settings, and expires when unused.

A dataset's folder is named after a hash of all that decides its tokens, then its cutoff and its block size.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import xxhash

from core.cache_folders import cache_folder, prune_unused
from core.config.options import Options
from core.data.cutoff import block_size_for
from core.data.encoded_set import EncodedSet
from core.data.encoded_set_writer import write_encoded_set
from core.data.images import file_stamps
from core.data.pipeline import EncodedRow, encode_entries
from core.data.sets.archive import unpacked_dir
from core.data.source import Entry, Source
from core.data.system_prompt import shared_system_prompt
from core.data.tokens.encode import Encoder
from core.files import digest, lock_file

STREAM_AUDIT_ROWS = 1000
Progress = Callable[[int, int], None]  # is given the rows done, and their total

# The options that decide a dataset's tokens.
ENCODING_OPTIONS = {
    *("columns", "data_formatter_template", "response_template", "model_name", "model_author", "dataset_encoding"),
    *("sheet", "header_row", "read_hidden_rows"),
    *("default_system", "chat_template", "tools_prompt", "train_on_prompt", "mask_history", "loss_scale"),
    *("column_types", "enable_thinking", "label_separator"),
    *("long_examples", "max_samples", "dataset_seed", "streaming", "stage", "dataset_dir"),
    *("reward_funcs", "reward_pattern", "reward_length", "reward_model", "reward_file"),
}


def cache_dir() -> Path:
    return cache_folder("encoded")


def encode_set(source: Source, encoder: Encoder, options: Options, cutoff: int, progress: Progress) -> EncodedSet:
    """A dataset's folder in the cache, encoded now unless it is there. Of a stream, only the first rows are encoded."""
    content = _content_key(source, options)
    settings = options.model_dump(mode="json", include=ENCODING_OPTIONS)
    code = [digest(file) for file in sorted(Path(__file__).parent.rglob("*.py"))]
    fingerprint = encoder.fingerprint()

    def key_for(default_system: str | None) -> Path:
        inputs = (content, source.dataset, settings | {"default_system": default_system}, fingerprint, code)
        return cache_dir() / xxhash.xxh3_128_hexdigest(repr(inputs).encode())

    key = key_for(options.default_system)
    draft = key.with_suffix(".partial")
    content_is_unknown = source.dataset.hub and options.streaming
    key.parent.mkdir(parents=True, exist_ok=True)
    with lock_file(key.with_suffix(".lock")):  # A Start waits for the Data tab's check instead of repeating it.
        limits = (cutoff, block_size_for(options, cutoff))
        reusable = None if content_is_unknown else _reusable_folder(key, limits)
        if options.default_system and not (reusable or content_is_unknown):
            # It changes nothing in the rows that it was taken from.
            without = _reusable_folder(key_for(None), limits)
            if without and shared_system_prompt([EncodedSet(without).metadata]) == options.default_system:
                reusable = without
        folder = reusable or key.with_name("-".join(map(str, (key.name, *limits))))
        if not reusable:
            prune_unused(cache_dir())
            prune_unused(unpacked_dir())
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                encoder.tokenizer.backend_tokenizer.save(str(EncodedSet(draft).tokenizer_file), pretty=False)
                write_encoded_set(draft, source, _encode_rows(source, encoder, options, cutoff, progress), content)
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        os.utime(folder)
    return EncodedSet(folder)


def _reusable_folder(key: Path, limits: tuple[int, int]) -> Path | None:
    """A folder with the tokens that this cutoff and block size give. A limit that no example reaches may differ."""
    for folder in sorted(key.parent.glob(f"{key.name}-*")):
        encoded = EncodedSet(folder)
        pairs = zip(map(int, folder.name.split("-")[1:]), limits, strict=True)
        if is_current(encoded) and all(
            stored == wanted or (encoded.longest < stored and encoded.longest <= wanted) for stored, wanted in pairs
        ):
            return folder
    return None


def is_current(encoded: EncodedSet) -> bool:
    """Whether the folder is complete, and no image file has changed since it was written."""
    if not os.access(encoded.folder / "about.json", os.R_OK):  # It may be in another account's cache.
        return False
    return file_stamps(encoded.metadata["images"]) == encoded.metadata["images"]


def _content_key(source: Source, options: Options) -> list[str]:
    """What identifies the data: the files' digests, or the names of `datasets`' files, which have the Hub's commit."""
    if source.dataset.hub:
        return [] if options.streaming else [file["filename"] for file in source.hub_dataset.cache_files]
    return [digest(path) for path in source.dataset.files.values()]


def _encode_rows(
    source: Source, encoder: Encoder, options: Options, cutoff: int, progress: Progress
) -> Iterator[EncodedRow]:
    entries: Iterator[Entry]
    if options.streaming and source.dataset.option == "dataset":
        total = min(source.max_rows or STREAM_AUDIT_ROWS, STREAM_AUDIT_ROWS)
        entries = islice(source.entries(), total)
    elif options.streaming and source.dataset.hub:  # Validation data is read whole, though its length is not known.
        total = source.max_rows or 0
        entries = islice(source.entries(), source.max_rows)
    else:
        row_count = source.count_rows()
        total = min(row_count, source.max_rows or row_count)
        entries = source.entries(source.sample(row_count))
    for done, row in enumerate(encode_entries(entries, encoder, cutoff, options), 1):
        if done % 100 == 0:
            progress(done, total)
        yield row
