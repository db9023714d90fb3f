"""What the Chat tab may be compared with."""

import shutil

import pytest

from core.config.jobs import TRAIN
from core.runs.folder import RunFolder
from core.runs.record import RunRecord


@pytest.fixture
def adopt(context):
    """Copies a run into the dashboard's workspace, and gives its id."""
    copies = []

    def adopt(source):
        name = f"chat-{source.path.name}"  # Other tests leave their own copies in this workspace.
        run = RunFolder(shutil.copytree(source.path, context.workspace.runs_dir / name))
        place = {"path": run.path, "folder": str(run.path), "workspace": str(context.workspace.path)}
        run.write(source.read_record().updated(id=RunRecord.new(TRAIN, name).id, name=name, **place))
        copies.append(run.path)
        return run.read_record().id

    yield adopt
    for path in copies:
        shutil.rmtree(path)


def test_the_panes_follow_what_can_answer(page, adopt, taught, colours, model):
    generative, classifier = adopt(taught), adopt(colours)

    def about(run, against=None):
        reply = page.post("/tuneboard/chat/about", json={"run": run, "against": against}).json()
        return reply["panes"], reply["againstName"], reply["generates"]

    assert about(generative) == (["base", "tuned"], None, True)
    assert about(classifier) == (["tuned"], None, False)
    assert about(str(model)) == (["base"], None, True)
    assert about(classifier, f"{generative}:75") == (["base", "tuned"], "chat-taught, step 75", True)
    assert about(str(model), "chat-taught") == (["base", "tuned"], "chat-taught", True)


def test_against_is_under_the_pages_rules(page, context, adopt, taught, tmp_path, model):
    run = adopt(taught)

    def refusal(against, chosen=run):
        return page.post("/tuneboard/chat/load", json={"run": chosen, "against": against}).json()["refusal"]

    outside = shutil.copytree(model, tmp_path / "model")
    (link := context.workspace.path / "link").symlink_to(outside)
    assert all("outside" in refusal(str(path)) for path in (outside, taught.path, link))
    link.unlink()
    assert "76" in refusal(f"{run}:76") and refusal("0" * 12)
    with context.run(run).resolved.open("a") as options:
        options.write("trust_remote_code: true\n")
    assert "code" in refusal(run, str(model)) and "code" in refusal("chat-taught", str(model))
    assert context.chat.loaded is None
