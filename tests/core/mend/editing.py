"""Short ways to edit a dataset, and to read what comes of it."""

from pathlib import Path

from core.data.sets.resolve import find_sets
from core.data.source import Source
from core.mend.editor import editors_of
from tests.core.data.using import options_for


def editor_for(workspace, dataset, **values):
    return editors_of(workspace, options_for(dataset, **values))[0]


def ids_of(editor):
    return [row.id for row in editor.rows()]


def examples_of(dataset, **values):
    """Each used row's example, or the reason why it has none. An image is its content."""
    options = options_for(dataset, **values)
    source = Source(find_sets(options, "dataset")[0], options)
    entries = list(source.entries(source.sample(source.count_rows())))
    for entry in entries:
        images = getattr(entry.example, "images", [])
        images[:] = [_content_of(Path(image)) if image.startswith("/") else image for image in images]
    return [entry.example or str(entry.reason) for entry in entries]


def _content_of(image):
    return image.read_bytes() if image.exists() else None


def pairs_of(dataset, **values):
    return [tuple(message["content"] for message in example.messages) for example in examples_of(dataset, **values)]
