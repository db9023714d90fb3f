"""The rows that `max_samples` or `#count` leaves of a dataset. Edits change as few of them as they can."""

import random
from collections.abc import Iterator, Mapping

from core.data.marks import ADDED
from core.data.rows import Row
from core.data.version_file import FileInfo, sample_of_version


def sample_indices(
    total: int, size: int, seed: int, pins: Mapping[int, str], version: FileInfo | None, rows: Iterator[Row]
) -> set[int] | None:
    """The indices of `size` rows out of `total`; None for all. `pins` has the `train_only` of rows, by their index.

    Pinned rows come on top, up to as many again, so that no correction is lost. A `version` has its original's sample,
    but for the edits, and only then are the `rows` read.
    """
    total = version.total if version else total
    if size >= total:
        return None
    original = [index for index in range(total) if pins.get(index) != ADDED] if pins and not version else range(total)
    drawn = random.Random(seed).sample(original, min(size, len(original)))
    if version:
        drawn = sample_of_version(rows, {*drawn})
    return {*drawn, *[*pins][-size:]}
