"""Which version of its data the draft names: the latest, unless the user has chosen another."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from core.config.draft import Draft
from core.mend.earlier_upload import earlier_edits
from core.mend.editor import Editor, editors_of
from core.problems import UserError
from core.runs.data_versions import Version, version_named
from core.runs.record import RunRecord
from core.runs.workspace import Workspace
from webui.context import Context
from webui.markup import collect_problems


@dataclass(frozen=True)
class InUse:
    """Which version of an edited dataset the draft trains on."""

    index: int  # among the draft's datasets
    name: str
    versions: list[Version]
    number: int | None  # 0 for the original; None for edits that are not saved as a version yet
    latest: int | None  # likewise
    counts: Mapping[str, int]
    unmatched: int  # how many edited rows the original no longer has
    has_original: bool
    is_named: bool  # The draft's `dataset` says so already.

    @property
    def is_latest(self) -> bool:
        return self.number == self.latest


def versions_of_run(record: RunRecord, workspace: Workspace) -> list[Version]:
    """The versions that a run trains on, if they are this workspace's."""
    with suppress(UserError, OSError):
        return [*filter(None, (version_named(workspace, entry) for entry in record.dataset or ()))]
    return []


def versions_in_use(draft: Draft, context: Context) -> list[InUse]:
    found = []
    with collect_problems():  # Whatever reads the data says what is wrong with it.
        for index, editor in enumerate(editors_for(draft, context)):
            if editor.is_edited:
                found.append(_in_use(index, editor, draft.options.dataset[index] in draft.pinned))
    return found


def with_earlier_uploads(draft: Draft, context: Context) -> dict[int, str]:
    """The names of the draft's datasets, by their indices, that could take over the edits of an earlier upload."""
    with collect_problems():
        editors = enumerate(editors_for(draft, context))
        return {index: editor.dataset.name for index, editor in editors if earlier_edits(editor, context.access.who)}
    return {}


def _in_use(index: int, editor: Editor, is_pinned: bool) -> InUse:
    named = editor.opened.number if editor.opened else 0
    latest: int | None = None
    rows = None
    is_reread = False
    with suppress(UserError):  # An original that cannot be read any more leaves its versions to choose from.
        is_reread = bool(editor.as_reread())
        rows = editor.rows()
        saved = editor.saved()
        latest = 0 if editor.origin and not rows.positions else saved.number if saved else None
    counts = rows.counts if rows and not is_pinned else editor.opened.counts if editor.opened else {}
    return InUse(
        index=index,
        name=editor.dataset.name,
        versions=editor.versions(),
        number=named if is_pinned else latest,
        latest=latest,
        counts=counts,
        unmatched=len(rows.unmatched) if rows and not is_pinned else 0,
        has_original=bool(editor.origin),
        is_named=is_pinned or (named == latest and not is_reread),
    )


def with_version(draft: Draft, context: Context, index: int, number: int | None) -> Draft:
    """The draft pinned to a version of one dataset, or for 0 to its original. For None it follows the latest again."""
    entries = [*draft.options.dataset]
    editors = editors_for(draft, context)
    if index >= len(editors):
        return draft
    if number is None:
        return replace(draft, pinned=[entry for entry in draft.pinned if entry != entries[index]])
    versions = {version.number: version for version in editors[index].versions()}
    entries[index] = editors[index].entry_of(versions.get(number))
    draft = _with_entries(draft, entries)
    return replace(draft, pinned=[*draft.pinned, entries[index]])


def with_original(draft: Draft, index: int, entry: str) -> Draft:
    return _with_entries(draft, [entry if at == index else own for at, own in enumerate(draft.options.dataset)])


def with_typed_versions(draft: Draft, before: Draft, context: Context) -> Draft:
    """The draft pinned to each version that the user has just typed or loaded."""
    pinned = [entry for entry in draft.pinned if entry in draft.options.dataset]
    for entry in {*draft.options.dataset} - {*before.options.dataset}:
        with suppress(UserError, OSError):
            if version_named(context.workspace, str(context.access.path(entry, "dataset"))):
                pinned.append(entry)
    return draft if pinned == [*draft.pinned] else replace(draft, pinned=pinned)


def editors_for(draft: Draft, context: Context) -> list[Editor]:
    """An editor for each of the draft's datasets."""
    return editors_of(context.workspace, draft.options, context.access) if draft.has_data else []


def with_latest_data(draft: Draft, context: Context) -> Draft:
    """The draft with every edit of its data, which this saves as a version if need be. All that reads data uses it."""
    try:
        editors = editors_for(draft, context)
    except UserError:  # Whatever reads the data next says what is wrong with it.
        return draft
    entries = [*draft.options.dataset]
    for at, editor in enumerate(editors):
        if entries[at] not in draft.pinned and editor.is_edited:
            latest = (editor.as_reread() or editor).latest_entry(context.access.who)
            entries[at] = entries[at] if latest == editor.dataset.entry else latest
    return draft if entries == draft.options.dataset else _with_entries(draft, entries)


def _with_entries(draft: Draft, entries: list[str]) -> Draft:
    """The draft with other versions of the same data, so all that was said of the data stays."""
    is_plain = len(entries) == 1 and "," not in entries[0]
    changed = draft.with_values({"dataset": entries[0] if is_plain else entries})
    return replace(changed, pinned=[entry for entry in draft.pinned if entry in entries])
