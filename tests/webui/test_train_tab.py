"""The Train and Data tabs' routes, called as the page's script calls them."""

import html
import json
import re
import shutil
from dataclasses import replace

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from core.config.draft import Draft
from core.config.jobs import TRAIN
from core.config.options import OPTIONS
from core.config.yaml_text import dump_config
from core.locale import phrase
from core.model.suggestions import default_encoder
from core.problems import Choice, Problem
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from tests.webui.tabs import HOSTILE, Tab
from webui.components.task import auto_values


@pytest.fixture
def tab(page, model):
    return Tab(page, f"model_name_or_path: {model}\n")


def answers(markup):
    return [json.loads(html.unescape(found)) for found in re.findall(r"data-overrides='(.*?)'", markup)]


def test_a_gpus_options_are_listed_only_where_a_run_may_get_one(tab, context, monkeypatch):
    def unlisted(devices, slurm):
        monkeypatch.setitem(vars(context), "machine", replace(context.machine, devices=devices))
        return {*tab.edit("entry", name="slurm", entry=slurm)["form"]["searchOnly"]}

    assert (
        unlisted((), "false")
        >= {name for name, option in OPTIONS.items() if "use_cpu" in option.when}
        >= {"cuda_graphs"}
    )
    assert unlisted((), "true") == unlisted(("0",), "false") == set()


def test_the_clone_of_a_failed_run_asks_its_question_until_it_is_answered(tab, context):
    run = RunFolder(context.workspace.runs_dir / "asked")
    run.path.mkdir(parents=True)
    run.config.write_text(dump_config(tab.config | {"dataset": "example:support_tickets", "run_name": "asked"}))
    choice = Choice(phrase("train.none"), (f"default_system={HOSTILE}",), HOSTILE)
    record = RunRecord.new(TRAIN, "asked")
    run.write(record)
    run.update(state=State.FAILED, error=Problem("data_empty", "dataset", file="a.csv").asking([choice]).as_json())

    tab.edit("clone", run=record.id)
    tab.edit("entry", name="seed", entry="1")
    markup = tab.ask("train/preview")["slots"]["cloned-failure"]
    assert "<img" not in markup and html.escape("<img src=x") in markup
    [overrides] = answers(markup)
    tab.edit("answer", overrides=overrides)
    assert (tab.config["default_system"], "run_name" in tab.config) == (HOSTILE, False)
    assert tab.ask("train/preview")["slots"]["cloned-failure"].strip() == ""
    shutil.rmtree(run.path)


def test_a_dropped_file_stands_in_for_data_that_is_not_here_and_then_gives_way(tab):
    tab.edit("yaml", source=dump_config(tab.config | {"dataset": "/elsewhere/a.csv", "columns": {"prompt": "Frage"}}))
    assert "Wer?" in tab.drop("a.csv", b"Frage,answer\nWer?,Ich\n")["verdict"]
    assert tab.config["columns"] == {"prompt": "Frage"}
    assert "Who?" in tab.drop("b.csv", b"question,answer\nWho?,Me\n")["verdict"]
    assert "columns" not in tab.config


def test_a_refused_start_does_not_repeat_what_the_preview_asks(tab):
    assert "Frage, Team, Ort" in tab.drop("c.csv", b"Frage,Team,Ort\nWer?,Ich,Hier\n")["question"]
    refused = tab.ask("train/start")
    assert (refused["slots"]["refusal"].strip(), refused["form"]["notes"]) == ("", {})


def test_a_fault_in_a_box_that_is_hidden_shows_beneath_the_yaml(tab):
    tab.edit("yaml", source="finetuning_type: full\nlora_rank: many\n")
    view = tab.edit("entry", name="seed", entry="x")
    assert "many" in view["slots"]["yaml-note"] and "seed" not in view["slots"]["yaml-note"]
    assert "seed" in view["form"]["notes"]


def test_a_page_that_another_user_opened_starts_nothing(tab, context):
    tab.edit("example")
    before = context.workspace.records()
    assert tab.ask("train/start", user="bob") == {"otherUser": True}
    assert context.workspace.records() == before


def test_the_pickers_wait_until_a_question_about_something_else_is_answered(tab):
    slots = tab.drop("d.csv", b"prompt,response,label\nIs 1 even?,No,False\nIs 2 even?,Yes,True\n")
    assert slots["mapping"].strip() == ""
    tab.edit("answer", overrides=answers(slots["question"])[0])
    slots = tab.ask("train/preview")["slots"]
    assert slots["question"] == "" and "Answer column" in slots["mapping"]


@pytest.mark.parametrize(
    ("method", "path"), [("POST", "/tuneboard/train/preview"), ("PUT", "/api/v1/uploads/gone.csv")]
)
def test_a_request_that_the_page_cancels_is_no_error(page, context, method, path):
    statuses = []

    async def cancelled(scope, receive, send):
        async def disconnect():
            return {"type": "http.disconnect"}

        async def note(message):
            statuses.append(message.get("status"))

        await page.app(scope, disconnect, note)
        await Response()(scope, receive, send)

    client = TestClient(cancelled, base_url=str(page.base_url), cookies=page.cookies)
    client.request(method, path, content=b"{}")  # It raises what the app raises.
    assert 401 not in statuses and not list(context.workspace.path.rglob("gone.csv"))


def tickets(*texts):
    rows = (
        f"{text} {word},{label}" for text, label in zip(texts, ("post", HOSTILE[2:]), strict=True) for word in WORDS
    )
    return "\n".join(["text,category", *rows]).encode()


WORDS = [first + second for first in "abcde" for second in "xyzw"]
ENGLISH = tickets("Where is the parcel that I have ordered", "I would like to have my money back")
RUSSIAN = tickets("Где посылка которую я заказал", "Я хочу вернуть свои деньги")
FREE_TEXT = "\n".join(["prompt,response", *(f"What is {word}?,It is the word {word} of ours." for word in WORDS)])


@pytest.fixture
def fresh(page):
    tab = Tab(page, "")
    tab.kept["draft"] = tab.ask("train/open")["draft"]
    return tab


def choice(tab):
    return tab.config.get("stage", "sft"), tab.config["model_name_or_path"]


def test_a_dropped_file_decides_the_stage_and_the_model_that_nobody_has_set(fresh):
    first = choice(fresh)
    slots = fresh.drop("en.csv", ENGLISH)
    assert choice(fresh) == ("classify", default_encoder())
    assert "2 labels, 40 rows" in slots["task"] and "<button" not in slots["task"] and slots["question"] == ""
    assert "<b>20</b>" in slots["verdict"] and "<img" not in slots["verdict"] and "Prompt" not in slots["verdict"]
    assert auto_values(Draft(**fresh.kept["draft"])).keys() == {"dataset"}
    fresh.drop("ru.csv", RUSSIAN)
    assert choice(fresh) == ("classify", default_encoder(needs_multilingual=True))
    fresh.drop("free.csv", FREE_TEXT.encode())
    assert choice(fresh) == first


@pytest.mark.parametrize(("name", "entry"), [("model_name_or_path", "my/model"), ("stage", "sft"), ("packing", "true")])
def test_what_the_user_has_set_changes_only_when_the_offer_is_taken(fresh, name, entry):
    fresh.edit("entry", name=name, entry=entry)
    before = fresh.config
    assert 'data-edit="offer"' in fresh.drop("en.csv", ENGLISH)["task"]
    assert fresh.config == before | {"dataset": fresh.config["dataset"]}
    fresh.edit("offer")
    assert choice(fresh) == ("classify", default_encoder())
    assert "<button" not in fresh.ask("train/preview")["slots"]["task"]


def test_a_model_that_the_page_chose_follows_the_stage_that_the_user_chooses(fresh):
    first = choice(fresh)
    fresh.edit("entry", name="stage", entry="classify")
    assert choice(fresh) == ("classify", default_encoder())
    fresh.edit("entry", name="stage", entry="sft")
    assert choice(fresh) == first
