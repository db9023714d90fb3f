"""Keep the draft on the latest version of its data, unless the user has chosen another."""

from dataclasses import replace

from core.config.draft import Draft
from core.mend.editor import Editor, editors_of
from core.problems import UserError
from webui.context import Context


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
            latest = editor.save(context.access.who)
            entries[at] = entries[at] if latest == editor.dataset.entry else latest
    return draft if entries == draft.options.dataset else with_entries(draft, entries)


def with_entries(draft: Draft, entries: list[str]) -> Draft:
    """The draft with other versions of the same data, so all that was said of the data stays."""
    is_plain = len(entries) == 1 and "," not in entries[0]
    changed = draft.with_values({"dataset": entries[0] if is_plain else entries})
    return replace(changed, pinned=[entry for entry in draft.pinned if entry in entries])
