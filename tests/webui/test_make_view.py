"""The Make view's routes, and the endpoints that the page and the HTTP API may reach."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from core.config.jobs import SYNTHESIZE
from core.endpoints import Endpoint
from core.launch.job import Job
from core.runs.folder import RunFolder
from tests.core.synthesize.synthesizing import as_trained
from tests.driving import launching_here, work
from tests.mock_endpoint import MODEL, NO_QUOTA, mock_endpoint
from tests.webui.tabs import Tab

THINGS = ("card", "loan", "transfer", "refund", "statement", "password", "address", "overdraft")
PROMPTS = [f"How do I change my {thing}?" for thing in THINGS]


@pytest.fixture
def tab(page, model):
    return Tab(page, f"model_name_or_path: {model}\nuse_cpu: true\n")


@pytest.fixture
def name_endpoints(context, monkeypatch):
    """As `--endpoint` does, for the dashboard that the tests share."""

    def name(*servers):
        endpoints = tuple(Endpoint.parse(server.url) for server in servers)
        monkeypatch.setitem(vars(context), "base_access", replace(context.base_access, endpoints=endpoints))

    return name


@pytest.fixture
def server(name_endpoints):
    with mock_endpoint() as started, launching_here():
        name_endpoints(started)
        yield started


def start(tab, server, recipe, **typed):
    teacher = {"model": MODEL, "url": server.url}
    return tab.ask("synthesize/start", recipe=recipe, teacher=teacher, isPreview=False, typed=typed, instructions={})


def worked(context, reply):
    jobs = RunFolder(context.workspace.path).jobs_of(SYNTHESIZE)
    return work(next(job for job in jobs if job.read_record().id == reply["job"])).read_record()


@pytest.mark.parametrize(
    ("name", "content", "is_offered"),
    [
        ("alone.csv", "\n".join(["prompt", *PROMPTS]), True),
        ("blank.csv", "\n".join(["question,answer", *(f"{prompt}," for prompt in PROMPTS)]), True),
        ("lines.txt", "\n".join(PROMPTS), True),
        ("whole.csv", "\n".join(["question,answer", *(f"{prompt},Ask us. {prompt}" for prompt in PROMPTS)]), False),
    ],
)
def test_prompts_without_answers_are_offered_a_teacher_and_no_error(tab, name, content, is_offered):
    question = tab.drop(name, content)["question"]
    assert ("Make the answers" in question) == is_offered
    assert "not clear" not in question


def test_a_mistyped_option_is_named_and_leaves_the_recipes(tab):
    tab.drop("typo.csv", "\n".join(["prompt", *PROMPTS]))
    shown = {"data": "typo.csv", "instructions": {}}
    reply = tab.ask("synthesize/outline", typed={"num_rows": "few"}, **shown)
    assert "Rows to make" in reply["slots"]["questions"]
    assert (reply["outline"]["recipe"], reply["slots"]["estimate"]) == ("answer", "")
    assert "up to 8 rows" in tab.ask("synthesize/outline", typed={"num_rows": "1,000"}, **shown)["slots"]["estimate"]


def test_only_a_named_endpoint_is_listed_started_or_resumed(tab, context, server, name_endpoints):
    tab.drop("guarded.csv", "\n".join(["prompt", *PROMPTS]))
    assert tab.ask("chat_models", url=server.url)["suggested"] == MODEL
    server.faults = [NO_QUOTA]
    record = worked(context, start(tab, server, "answer"))
    assert record.error["code"] == "endpoint_quota"
    name_endpoints()
    server.calls.clear()

    refusals = [
        tab.ask("chat_models", url=server.url)["trouble"],
        start(tab, server, "answer")["slots"]["refused"],
        tab.ask("synthesize/resume", job=record.id)["refusal"],
        tab.client.post(f"/api/v1/jobs/{record.id}/resume").text,
    ]
    assert all("was not started with the endpoint" in refusal for refusal in refusals)
    assert not server.calls


def test_a_capped_job_goes_on_with_the_cap_that_is_typed_beside_resume(tab, context, server):
    tab.drop("capped.csv", "\n".join(["prompt", *(f"Well? {prompt}" for prompt in PROMPTS)]))
    reply = start(tab, server, "answer", max_teacher_tokens="10")
    assert worked(context, reply).error["code"] == "synthesize_cap"
    assert "tuneboard resume" not in tab.ask("synthesize/watch", job=reply["job"])["slots"]["job"]
    assert not tab.ask("synthesize/resume", job=reply["job"], cap="100,000")["refusal"]
    assert worked(context, reply).summary["made"] == 8


def test_a_second_click_starts_no_second_job_and_a_deleted_job_leaves_the_drafts_upload(tab, context, server):
    tab.drop("again.csv", "\n".join(["prompt", *(f"Again? {prompt}" for prompt in PROMPTS)]))
    reply = start(tab, server, "answer")
    assert start(tab, server, "answer")["job"] == reply["job"]
    assert tab.ask("synthesize/delete", job=reply["job"])["refusal"]
    record = worked(context, reply)
    assert not tab.ask("synthesize/delete", job=reply["job"])["refusal"]
    assert [Path(path).exists() for path in (record.path, record.output_file, *record.dataset)] == [False, True, True]


def test_training_on_made_rows_keeps_the_folders_validation_file(tab, context, server):
    folder = context.workspace.path / "bank"
    folder.mkdir()
    (folder / "train.csv").write_text("\n".join(["q,a", "Who are you?,We are a bank.", *(f"{p}," for p in PROMPTS)]))
    (folder / "validation.csv").write_text("q,a\nWhere are you?,In town.")
    tab.edit("entry", name="dataset", entry=str(folder))
    tab.edit("answer", overrides=["columns.prompt=q", "columns.response=a"])
    record = worked(context, start(tab, server, "answer"))
    tab.edit("made", job=record.id)
    assert tab.config["dataset"] == record.output_file
    assert f"{folder}@validation" in tab.config["eval_dataset"]
    assert "9 rows" in tab.ask("train/preview")["slots"]["verdict"]


def test_a_short_document_shows_progress_from_its_first_replies_and_leaves_rows_to_evaluate(
    tab, context, server, model, monkeypatch
):
    def teach(call):
        thing = next(thing for thing in THINGS if thing in call.prompt.rpartition("\n")[2])
        answered = {
            "question": f"Where is a {thing} dealt with?",
            "answer": f"A {thing} is dealt with at its own desk.",
        }
        return answered | {"wording_1": f"Where can customers get a {thing} sorted out?"}

    done = []
    phase = Job.phase
    monkeypatch.setattr(Job, "phase", lambda job, *now: (done.extend(now[1:2]), phase(job, *now)))
    server.script = teach
    sections = [f"# The {thing}\n\nEach {thing} is dealt with at its own desk, in any branch." for thing in THINGS]
    tab.drop("desks.md", "\n\n".join(sections))
    record = worked(context, start(tab, server, "documents", questions_per_passage="8", wordings_per_question="2"))
    assert (done[1], done[-1], done) == (1, 8, sorted(done))

    tab.edit("made", job=record.id)
    assert (record.summary["made"], "val_size" in tab.config) == (16, False)
    assert len(as_trained(model, record.output_file).withheld) == 4


def test_training_on_pairs_is_dpo(tab, context, server):
    rows = [{"prompt": prompt, "response": f"Call us about it, {at}."} for at, prompt in enumerate(PROMPTS)]
    tab.drop("answered.jsonl", "\n".join(map(json.dumps, rows)))
    tab.edit("made", job=worked(context, start(tab, server, "prefer")).id)
    assert tab.config["stage"] == "dpo"
    assert not tab.ask("train/preview")["slots"]["question"]
