import json
import zipfile

import pytest
from PIL import Image

from core.config.yaml_text import apply_overrides
from core.problems import UserError, choices_of
from tests.core.predict.predicting import prompts_of, written

SEVERAL = {"roles": {"prompt": ["subject", "body"]}, "trained": {"columns": {"prompt": ["Subject", "Body"]}}}
TEMPLATE = {"data_formatter_template": "Q: {{question}}\nA: {{answer}}", "response_template": "\nA:"}


def asked(prompts):
    return [one.example and [turn["content"] for turn in one.example.messages[:-1]] for one in prompts]


@pytest.mark.parametrize(
    ("content", "run", "expected"),
    [
        ("text,label\nhello,#N/A\n", {}, ["hello"]),
        ("id,received,Message,label\nT-1,2024-01-02 10:00,hello,spam\nT-2,2024-01-03 9:00,,ham\n", {}, ["hello"]),
        ("id,本文\n1,3日に届きません\n2,\n", {}, ["3日に届きません"]),
        ("question,customer\nhello,Ana\n", {}, ["hello"]),
        (
            "text,context,system,image\nhello,c,CRM,a.png\n",
            {"trained": {"default_system": "Sort."}},
            ["Sort.", "hello"],
        ),
        ("instruction,input\nadd,1 2\n", {"roles": {"prompt": "instruction", "query": "input"}}, ["add\n1 2"]),
        ("instruction,input\nadd,1 2\n", {"roles": None}, ["add\n1 2"]),
        ("text,rules\nhello,Be kind.\n", {"roles": {"prompt": "text", "system": "rules"}}, ["Be kind.", "hello"]),
        ("body,SUBJECT\nb,s\n", SEVERAL, ["Subject: s\nBody: b"]),
        ("mail,subject\nb,s\n", SEVERAL | {"columns": {"prompt": ["mail", "subject"]}}, ["Subject: s\nBody: b"]),
    ],
)
def test_a_prompt_is_made_as_the_runs_were(tmp_path, content, run, expected):
    prompts = prompts_of(written(tmp_path, "in.csv", content), **run)
    assert (asked(prompts)[0], prompts.columns.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("content", "run", "code", "expected"),
    [
        ("name,message\nAna,hello there\n", {}, "predict_which_column", ["hello there", "Ana"]),
        ("text,text\nshort,the longer\n", {}, "predict_which_column", ["the longer", "short"]),
        ("subject,mail\ns,b\n", SEVERAL, "predict_which_columns", ["Subject: s\nBody: b"]),
    ],
)
def test_doubt_is_a_question_whose_answers_work(tmp_path, content, run, code, expected):
    file = written(tmp_path, "in.csv", content)
    with pytest.raises(UserError) as refusal:
        asked(prompts_of(file, **run))
    [problem] = refusal.value.problems
    answered = [prompts_of(file, **run, **apply_overrides({}, choice.overrides)) for choice in choices_of(problem)]
    assert (problem.code, [asked(prompts)[0][0] for prompts in answered]) == (code, expected)


def test_a_part_of_the_runs_prompts_that_is_lacking_is_warned_of(tmp_path):
    prompts = prompts_of(written(tmp_path, "in.csv", "text\nhello\n"), {"prompt": "text", "query": "passage"})
    assert [(one.code, one.values["columns"]) for one in prompts.columns.warnings] == [
        ("predict_column_lacking", "passage")
    ]


def test_a_row_template_or_a_marker_is_filled_up_to_the_answer(tmp_path):
    file = written(tmp_path, "in.csv", "id,message,answer\n1,why?,secret\n2,,x\n")
    filled, blank = prompts_of(file, trained=TEMPLATE)
    assert (filled.example.prompt, filled.example.answer.strip(), blank.code) == ("Q: why?\nA:", "?", "no_prompt")
    file = written(tmp_path, "in.csv", "text\nwhy? => so\nhow?\n")
    prompts = prompts_of(file, {"text": "text"}, {"response_template": " =>"})
    assert [one.example.prompt for one in prompts] == ["why? =>", "how? =>"]


def test_a_chat_is_answered_at_its_end_and_a_bad_row_keeps_its_place(tmp_path):
    turns = [{"role": role, "content": role} for role in ("system", "user", "assistant", "user", "assistant")]
    lines = [json.dumps({"messages": turns}), "{broken", json.dumps({"messages": turns[:2]}), '{"messages": []}']
    prompts = prompts_of(written(tmp_path, "in.jsonl", "\n".join(lines)))
    assert asked(prompts) == [["system", "user", "assistant", "user"], None, ["system", "user"], None]
    assert [(one.row, one.code) for one in prompts] == [(1, ""), (2, "unreadable"), (3, ""), (4, "no_prompt")]


def test_a_zip_brings_its_images(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    with zipfile.ZipFile(file := tmp_path / "in.zip", "w") as archive:
        archive.writestr("test.csv", "text,photo\nwhat?,a.png\nwhat?,../a.png\n")
        archive.write(tmp_path / "a.png", "a.png")
    found, outside = prompts_of(file, {"prompt": "text", "images": "photo"})
    assert (found.example.images[0].endswith("/a.png"), outside.code) == (True, "image_outside")
