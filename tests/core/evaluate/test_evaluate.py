import csv
import json

import pytest
from peft import AutoPeftModelForCausalLM
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.evaluate.predictions import Predictions
from core.evaluate.token_loss import GENERAL_TEXT
from core.problems import UserError
from core.runs import log
from core.scheduler import control
from tests.driving import (
    command,
    curve,
    evaluate_here,
    evaluation_of,
    export_here,
    process_of,
    train_here,
    warning_codes,
)
from tests.tiny import ROWS, THINGS, greedy, make_model, write_jsonl

UNSEEN = [
    row | {"prompt": row["prompt"].replace("Box ", "Box 1" + "0" * (n % 3))} for n, row in enumerate(THINGS[-12:])
]


def summary_of(job):
    assert job.current_record().error is None
    return job.current_record().summary


def test_base_and_tuned_answer_the_held_out_rows_as_each_would_alone(workspace, run, model):
    job = evaluate_here(workspace, run, max_new_tokens=32)
    summary, rows = summary_of(job), Predictions(job).read()
    tuned = AutoPeftModelForCausalLM.from_pretrained(run.path)
    assert [row["base_answer"] for row in rows] == [greedy(model, row["prompt"])[0] for row in rows]
    assert [row["tuned_answer"] for row in rows] == [greedy(run.path, row["prompt"], model=tuned)[0] for row in rows]
    assert all(THINGS[row["row"] - 1] == {"prompt": row["prompt"], "response": row["reference"]} for row in rows)
    trained = {row for event in log.read_all(run.trained_rows) for _, row, _ in event["rows"]}
    assert (len(rows), trained & {row["row"] for row in rows}) == (24, set())

    right = sum(row["tuned_answer"] == row["reference"] for row in rows)
    assert (summary["kind"], summary["verdict"]["measure"]) == ("labels", "accuracy")
    assert summary["measures"]["accuracy"]["outcome"] == "better"
    assert summary["measures"]["exact_match"]["tuned"]["value"] == right / 24 > 0.8
    assert (summary["changes"]["improved"], len(Predictions(job).read("improved"))) == (right, right)
    assert summary["measures"]["ended"]["base"]["value"] < summary["measures"]["ended"]["tuned"]["value"] == 1
    assert curve(job, "predict_loss")[0][1] == pytest.approx(curve(run, "eval_loss")[-1][1], abs=1e-4)
    assert warning_codes(job) == []


def test_a_model_that_has_lost_its_general_skill_is_warned_of(workspace, config, tmp_path):
    texts = [{"text": words} for words in GENERAL_TEXT.read_text().split("\n\n")]
    config |= {"finetuning_type": "full", "learning_rate": 2e-2, "max_steps": 25}
    reader = train_here(workspace, config | {"dataset": str(write_jsonl(tmp_path / "general.jsonl", texts))})
    run = train_here(workspace, config | {"model_name_or_path": str(reader.path)})
    assert warning_codes(evaluate_here(workspace, run)) == ["forgetting"]


def test_the_forgetting_check_is_the_stock_loss_on_the_bundled_text(workspace, model, tmp_path):
    summary = summary_of(evaluate_here(workspace, model, eval_dataset=str(write_jsonl(tmp_path / "a.jsonl", ROWS[:2]))))
    stock, tokenizer = AutoModelForCausalLM.from_pretrained(model), AutoTokenizer.from_pretrained(model)
    texts = [
        tokenizer(words, return_tensors="pt").input_ids for words in GENERAL_TEXT.read_text().strip().split("\n\n")
    ]
    total = sum(stock(ids, labels=ids).loss.item() * (ids.numel() - 1) for ids in texts)
    assert summary["general_loss"]["model"]["value"] == pytest.approx(
        total / sum(ids.numel() - 1 for ids in texts), abs=1e-4
    )
    assert (summary["models"], summary["verdict"]["outcome"], workspace.records()) == (["model"], "alone", [])


def test_a_checkpoint_is_evaluated_and_four_rows_are_too_few(workspace, run):
    job = evaluate_here(workspace, run, checkpoint=75)
    assert curve(job, "predict_loss")[0][1] == pytest.approx(dict(curve(run, "eval_loss"))[75], abs=1e-4)
    summary = summary_of(evaluate_here(workspace, run, max_samples=4))
    assert (summary["rows"], summary["verdict"]["outcome"]) == (4, "unclear")


def test_a_run_that_did_harm_is_called_worse(workspace, config, run, tmp_path):
    merged = AutoPeftModelForCausalLM.from_pretrained(run.path).merge_and_unload()
    merged.save_pretrained(tmp_path / "good")
    AutoTokenizer.from_pretrained(run.path).save_pretrained(tmp_path / "good")
    config |= {"model_name_or_path": str(tmp_path / "good"), "finetuning_type": "full", "learning_rate": 2e-2}
    job = evaluate_here(
        workspace, train_here(workspace, config), eval_dataset=str(write_jsonl(tmp_path / "u.jsonl", UNSEEN))
    )
    assert summary_of(job)["verdict"]["outcome"] == "worse"
    assert len(Predictions(job).read("regressed")) > 6


@pytest.mark.parametrize("settings", [{"num_beams": 3}, {"repetition_penalty": 1.8}], ids=str)
def test_a_batch_answers_as_its_rows_do_one_by_one(workspace, run, model, tmp_path, settings):
    data = write_jsonl(tmp_path / "u.jsonl", UNSEEN)
    rows = Predictions(evaluate_here(workspace, run, eval_dataset=str(data), max_new_tokens=9, **settings)).read()
    assert [row["base_answer"] for row in rows] == [greedy(model, row["prompt"], 9, **settings)[0] for row in UNSEEN]


def test_sampling_is_seeded_and_the_models_own_settings_stay_out(workspace, tmp_path):
    base, data = make_model(tmp_path / "base"), str(write_jsonl(tmp_path / "u.jsonl", UNSEEN[:3]))
    expected = [greedy(base, row["prompt"])[0] for row in UNSEEN[:3]]
    (base / "generation_config.json").write_text(
        '{"do_sample": true, "repetition_penalty": 3.0, "no_repeat_ngram_size": 1, "eos_token_id": 2}'
    )

    def answers(**values):
        return [
            row["model_answer"]
            for row in Predictions(evaluate_here(workspace, base, eval_dataset=data, **values)).read()
        ]

    assert answers() == expected != answers(temperature=1) == answers(temperature=1) != answers(temperature=1, seed=5)


@pytest.mark.parametrize(
    ("name", "content", "values", "scored"),
    [
        ("a.csv", "prompt\nBox 77 is for JAM\nBox 77 is for SKY\n", {}, 0),
        ("a.csv", "Frage;Nr\nBox 77 is for JAM;1\nBox 77 is for SKY;2\n", {"columns": {"prompt": "Frage"}}, 0),
        ("a.csv", "prompt,response\nBox 77 is for JAM,\nBox 77 is for SKY,blue\n", {}, 1),
        (
            "a.jsonl",
            "".join(
                f'{{"messages": [{{"role": "user", "content": "Box 77 is for {it}"}}]}}\n' for it in ("JAM", "SKY")
            ),
            {},
            0,
        ),
    ],
)
def test_prompts_without_answers_are_answered_and_not_scored(workspace, run, tmp_path, name, content, values, scored):
    (tmp_path / name).write_text(content)
    job = evaluate_here(workspace, run, eval_dataset=str(tmp_path / name), **values)
    summary, rows = summary_of(job), Predictions(job).read()
    assert [(row["tuned_answer"], row["reference"]) for row in rows] == [
        ("red", None),
        ("blue", "blue" if scored else None),
    ]
    assert (summary["measures"].get("loss", {"rows": 0})["rows"], len(curve(job, "predict_loss"))) == (scored, scored)
    assert summary["measures"]["ended"]["rows"] == 2


def test_plain_text_is_judged_by_its_loss_alone(workspace, run, tmp_path):
    data = write_jsonl(tmp_path / "t.jsonl", [{"text": row["prompt"]} for row in ROWS[:8]])
    summary = summary_of(evaluate_here(workspace, run, eval_dataset=str(data)))
    assert (summary["kind"], [*summary["measures"]]) == ("text", ["loss", "perplexity", "token_accuracy"])


def test_rows_that_were_trained_on_or_dropped_are_named_and_the_sheet_holds_no_formula(workspace, run, tmp_path):
    rows = [*THINGS[:20], {"prompt": "=cmd()", "response": "-1 é\n2"}, {"prompt": "", "response": "red"}]
    job = evaluate_here(workspace, run, eval_dataset=str(write_jsonl(tmp_path / "seen.jsonl", rows)))
    seen = len({row for event in log.read_all(run.trained_rows) for _, row, _ in event["rows"] if row <= 20})
    assert warning_codes(job)[0] == "rows_dropped"
    assert (summary_of(job)["seen_rows"], summary_of(job)["rows"]) == (seen, 21 - seen)
    with Predictions(job).file("csv").open(encoding="utf-8-sig", newline="") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["prompt"], last["reference"], Predictions(job).read()[-1]["prompt"]) == (
        "'=cmd()",
        "'-1 é\n2",
        "=cmd()",
    )


def test_a_base_reads_added_tokens_as_it_would_alone(workspace, config, model, tmp_path):
    data = write_jsonl(tmp_path / "t.jsonl", [{"prompt": f"<ask>{n}", "response": "<yes>"} for n in range(40)])
    config |= {"dataset": str(data), "add_special_tokens": "<ask>, <yes>", "max_steps": 40, "learning_rate": 5e-3}
    rows = Predictions(evaluate_here(workspace, train_here(workspace, config))).read()
    assert {(row["tuned_answer"], row["reference"]) for row in rows} == {("<yes>", "<yes>")}
    assert rows[0]["base_answer"] == greedy(model, rows[0]["prompt"])[0]


def test_missing_held_out_rows_are_refused_and_changed_ones_are_still_found(workspace, config, model, tmp_path):
    for model_ref in (model, train_here(workspace, config | {"max_steps": 1, "val_size": 0})):
        with pytest.raises(UserError, match="has no held-out rows"):
            evaluate_here(workspace, model_ref)
    run = train_here(workspace, config | {"max_steps": 1})
    write_jsonl(tmp_path / "boxes.jsonl", ROWS[1:])
    assert summary_of(evaluate_here(workspace, run, max_new_tokens=2))["rows"] == 8
    write_jsonl(tmp_path / "other.jsonl", UNSEEN)
    assert (
        summary_of(evaluate_here(workspace, run, eval_dataset=str(tmp_path / "other.jsonl"), max_samples=3))["rows"]
        == 3
    )


@pytest.mark.slow
def test_the_command_prints_the_verdict_and_a_job_can_be_aborted(workspace, run):
    ended = command("evaluate", "taught", "max_new_tokens=8")
    assert ended.returncode == 0 and "against 100.0% for tf-idf" in ended.stdout and "Few-shot base" in ended.stdout
    assert "temperature" in command("evaluate", "taught", "temprature=1").stderr
    job = evaluation_of(workspace, run)
    process_of(job, "worker")
    control.abort(job)
    assert (control.wait(job).state, json.loads(run.record_file.read_text())["state"]) == ("aborted", "finished")


def test_learning_nothing_is_not_called_worse_for_added_tokens_or_better_for_trained_prompts(
    workspace, config, tmp_path
):
    rows = [{"prompt": f"Box {n}?", "response": f"<yes> It is red {n}. " * 4} for n in range(40)]
    config |= {"dataset": str(write_jsonl(tmp_path / "t.jsonl", rows)), "max_steps": 1, "learning_rate": 1e-12}
    runs = [
        train_here(workspace, config | more)
        for more in ({}, {"train_on_prompt": True}, {"add_special_tokens": "<yes>"})
    ]
    plain, prompted, added = (summary_of(evaluate_here(workspace, run, max_new_tokens=2)) for run in runs)
    assert plain["measures"]["loss"]["outcome"] == plain["verdict"]["outcome"] == "same"
    assert prompted["measures"]["loss"]["tuned"] == pytest.approx(plain["measures"]["loss"]["tuned"])
    assert added["measures"]["loss"]["base"]["value"] > 1.2 * plain["measures"]["loss"]["base"]["value"]


def test_a_row_template_is_how_the_model_is_asked_everywhere(workspace, config, tmp_path):
    config |= {"dataset": str(write_jsonl(tmp_path / "t.jsonl", THINGS)), "max_steps": 100, "learning_rate": 1e-2}
    config |= {"data_formatter_template": "END Q: {{prompt}}\nA: {{response}}", "response_template": "\nA:"}
    run, asked = train_here(workspace, config), write_jsonl(tmp_path / "q.jsonl", [{"prompt": "Box 7 is for SKY"}])
    [row] = Predictions(evaluate_here(workspace, run, eval_dataset=str(asked))).read()
    assert (row["prompt"], row["reference"], row["tuned_answer"]) == ("Box 7 is for SKY", None, "blue")
    assert warning_codes(export_here(run, tmp_path / "out")) == []
    answer, prompt = greedy(tmp_path / "out", row["prompt"])
    assert (answer, AutoTokenizer.from_pretrained(run.path).decode(prompt)) == ("blue", "END Q: Box 7 is for SKY\nA:")
    two = {"data_formatter_template": "{{prompt}} {{prompt}}\nA: {{response}}", "max_steps": 1}
    assert "trained_without_chat" in warning_codes(export_here(train_here(workspace, config | two), tmp_path / "two"))


@pytest.mark.parametrize(
    ("header", "references"),
    [("text,category", 2), ("text,response", 2), ("prompt,response", 2), ("text,n", 2), ("prompt,confidence", 0)],
)
def test_other_data_need_not_name_its_columns_as_the_run_did(workspace, config, tmp_path, header, references):
    data = write_jsonl(tmp_path / "t.jsonl", [{"text": row["prompt"], "category": row["response"]} for row in THINGS])
    run = train_here(
        workspace,
        config | {"dataset": str(data), "max_steps": 1, "columns": {"prompt": "text", "response": "category"}},
    )
    (tmp_path / "e.csv").write_text(f"{header}\nOne,red\nTwo,blue\n")
    job = evaluate_here(workspace, run, eval_dataset=str(tmp_path / "e.csv"), max_new_tokens=2)
    assert [row["reference"] for row in Predictions(job).read()] == (["red", "blue"] if references else [None] * 2)
    assert summary_of(job)["kind"] == ("labels" if references else "text")
