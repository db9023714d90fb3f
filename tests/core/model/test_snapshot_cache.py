import shutil

from core.config.options import Options
from core.files import cache_home
from core.model import snapshot
from core.model.source import ModelSource


def test_a_tokenizer_is_loaded_for_a_snapshot_only_if_its_files_are_new(model, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(model, tmp_path / "base")
    options = Options.partial(model_name_or_path=str(folder))
    loads, load = [], snapshot.load_tokenizer
    monkeypatch.setattr(snapshot, "load_tokenizer", lambda source: loads.append(source) or load(source))

    def template():
        return snapshot.take_snapshot(ModelSource.saved_in(folder, options), options, {})["loaded"]["template"][
            "values"
        ]

    first = template()
    assert (template(), len(loads)) == (first, 1)
    [file] = (cache_home() / "snapshots").iterdir()
    file.write_text(file.read_text().replace(first["chat_template"], "damaged"))
    assert (template(), len(loads)) == (first, 2)
    (folder / "chat_template.jinja").write_text("{{ messages }}")
    assert template() != first
