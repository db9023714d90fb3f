"""How the draft's data is read: its preview, and what must be answered before it can be trained on."""

from collections.abc import Iterable
from typing import NamedTuple

from core.config.access import Access
from core.config.draft import FILE_OPTIONS, Draft
from core.config.options import Options
from core.data.cache import ENCODING_OPTIONS
from core.data.preview import Preview, preview
from core.data.sets.resolve import find_sets
from core.problems import Problem
from webui.markup import collect_problems

_last_preview: dict[str, Preview] = {}


class Reading(NamedTuple):
    preview: Preview | None
    problems: list[Problem]  # what stops the data from being read or understood

    def others(self, problems: Iterable[Problem]) -> list[Problem]:
        """Those of `problems` that the page does not show with the preview already."""
        return [problem for problem in problems if not any(map(problem.is_same_as, self._stored()))]

    def _stored(self) -> list[dict[str, object]]:
        return [problem.as_json() for problem in self.problems]


def read_data(draft: Draft, access: Access) -> Reading:
    """Preview the draft's first dataset, whatever is wrong with its other options."""
    if not draft.has_data:
        return Reading(None, [])
    with collect_problems() as problems:
        data = _cached_preview(draft.options, access)
        return Reading(data, [data.error] if data.error else [])
    return Reading(None, problems)


def _cached_preview(options: Options, access: Access) -> Preview:
    """The first dataset's preview. The last one is kept, since most edits of the form do not affect it."""
    if options.dataset_dir:
        options = options.model_copy(update={"dataset_dir": access.path(options.dataset_dir, "dataset_dir")})
    dataset = find_sets(options, "dataset", access)[0]
    settings = options.model_dump(include={*ENCODING_OPTIONS, *FILE_OPTIONS, "dataset", "eval_dataset"})
    mtimes = [file.stat().st_mtime_ns for file in dataset.files.values()]
    key = repr((dataset, mtimes, settings))
    result = _last_preview.get(key)
    if result is None:
        result = preview(dataset, options)
        _last_preview.clear()
        _last_preview[key] = result
    return result
