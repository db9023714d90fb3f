"""Evaluations with a judge, at the stand-in endpoint or here."""

import csv
import gc
import json
import re
import weakref

import pytest

from core import cli
from core.endpoints import Endpoint
from core.evaluate import intervals
from core.evaluate.predictions import Predictions
from core.evaluate.wording import verdict_in_words, verdict_notes
from core.inference.loading import ModelLoader
from core.packs.contents import contents_of
from core.problems import UserError
from core.terminal.evaluation import print_evaluation_summary
from tests.driving import (
    ANYWHERE,
    evaluate_here,
    evaluation_of,
    export_here,
    finished,
    launching_here,
    train_here,
    warning_codes,
    work,
)
from tests.judges import ESSAYS, FAIR, LONGER, always, fit, texts_of
from tests.mock_endpoint import CUT_OFF, MODEL, NO_QUOTA, REFUSAL, TOO_LONG, mock_endpoint
from tests.tiny import PAIRS, THINGS, VERDICTS, make_model, write_jsonl
from webui.components.evaluation import answers_page, could_use_judge
from webui.markup import render

GRPO = {"reward_length": 3, "num_generations": 2, "max_completion_length": 4}


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 20)


@pytest.fixture
def loads(monkeypatch):
    """A weak reference to each model that is loaded, and how many of the earlier ones were alive then."""
    found = []
    load = ModelLoader.load

    def noting(self, source):
        gc.collect()
        alive = sum(bool(model()) for model, _ in found)
        model = load(self, source)
        found.append((weakref.ref(model), alive))
        return model

    monkeypatch.setattr(ModelLoader, "load", noting)
    return found


@pytest.fixture
def essays(tmp_path):
    return {"eval_dataset": str(write_jsonl(tmp_path / "essays.jsonl", ESSAYS)), "max_new_tokens": 6}


def expected(row, rival):
    ours, theirs = (fit(row[f"{model}_answer"].strip(), row) for model in ("tuned", rival))
    return "tie" if ours == theirs else "win" if ours > theirs else "loss"


def judged_by(script, workspace, run, **values):
    with mock_endpoint(script) as server:
        return evaluate_here(workspace, run, judge_model=MODEL, judge_url=server.url, **values), server


def test_a_sound_judge_decides_and_another_judge_or_rubric_generates_nothing(workspace, run, essays, loads, capsys):
    plain = finished(evaluate_here(workspace, run, **essays))
    assert could_use_judge(plain) and len(loads) == 2
    essays |= {"uses_cache": True}

    job, server = judged_by(FAIR, workspace, run, judge_rubric="Colours win.", **essays)
    summary, rows = finished(job), Predictions(job).read()
    judge = summary["judge"]
    assert verdict_in_words(summary)[0] == "The judge prefers this model's answers to those of the base."
    assert "judge_does_not_decide" not in warning_codes(job)
    assert (judge["probe"], judge["self_agreement"]["value"]) == ({"right": 8, "rows": 8}, 1)
    assert [row["judge_result"] for row in rows] == [expected(row, "base") for row in rows]
    assert judge["wins"] == summary["changes"]["improved"] == sum(expected(row, "base") == "win" for row in rows)
    assert judge["tokens"]["total"] == server.tokens and all("Colours win." in call.prompt for call in server.calls)
    assert summary["measures"].items() > plain["measures"].items() and not could_use_judge(summary)
    shown = {tuple(texts_of(call.prompt).values()) for call in server.calls}
    for row in rows:
        assert (row["prompt"], row["reference"], row["tuned_answer"], row["base_answer"].strip()) in shown
        assert (row["prompt"], row["reference"], row["base_answer"].strip(), row["tuned_answer"]) in shown
    won = [row for row in rows if row["judge_result"] == "win"]
    assert {(row["judge_verdict_1"], row["judge_verdict_2"], row["change"]) for row in won} == {
        ("tuned", "tuned", "improved")
    }
    with Predictions(job).file("csv").open(encoding="utf-8-sig", newline="") as file:
        assert "A scores 0, and B 1." in [row["judge_reason_2"] for row in csv.DictReader(file)]
    capsys.readouterr()
    print_evaluation_summary(job, job.read_record())
    assert "Self-agreement: both orders name the same answer in 100% of the" in " ".join(
        capsys.readouterr().out.split()
    )

    for script, status in ((always("A"), "inconsistent"), (always("tie"), "only_ties"), (LONGER, "failed_probe")):
        job, _ = judged_by(script, workspace, run, **essays)
        summary = finished(job)
        assert summary.pop("judge")["status"] == status and summary == plain
    assert len(loads) == 2

    judged_by(FAIR, workspace, run, **essays | {"checkpoint": 75})
    write_jsonl(workspace.path.parent / "essays.jsonl", [ESSAYS[0] | {"response": "Another"}, *ESSAYS[1:]])
    judged_by(FAIR, workspace, run, **essays)
    assert len(loads) == 5  # The base's answers serve for the checkpoint too.


def test_the_command_prints_a_sound_judges_result_and_the_model_card_names_it(
    run, essays, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("core.terminal.jobs.follow", lambda job, signals: work(job).read_record())
    with mock_endpoint(FAIR) as server, launching_here():
        words = [f"eval_dataset={essays['eval_dataset']}", f"judge_model={MODEL}", f"judge_url={server.url}"]
        assert cli.main(["evaluate", "taught", *words, "baselines=none", "--json"], None) == 0
    summary = json.loads(capsys.readouterr().out)["summary"]
    judge = summary["judge"]
    assert (judge["status"], judge["rows"], summary["verdict"]["measure"]) == ("sound", 12, "judge_wins")
    assert judge["win_rate"]["value"] == pytest.approx((judge["wins"] + judge["ties"] / 2) / 12)

    finished(export_here(run, tmp_path / "export", format="adapter"))
    card = (tmp_path / "export" / "README.md").read_text()
    assert f"The judge was `{MODEL}`, with Tuneboard's default rubric. Self-agreement:" in card
    assert verdict_in_words(summary)[0] in card and "127.0.0.1" not in card


def test_a_wrong_key_is_found_before_any_model_is_loaded(workspace, run, essays, loads, monkeypatch):
    with mock_endpoint(FAIR, key="the-right-key") as server:
        monkeypatch.setenv(Endpoint.parse(server.url).key_variable, "the-wrong-key")
        job = evaluate_here(workspace, run, judge_model=MODEL, judge_url=server.url, **essays)
    assert (job.current_record().error["code"], loads) == ("endpoint_key_wrong", [])


def test_faults_are_counted_and_cost_no_other_result_and_no_url_is_shipped(workspace, run, essays, tmp_path):
    faults = dict(zip((row["prompt"] for row in ESSAYS), (REFUSAL, TOO_LONG, CUT_OFF, "<img src=x>"), strict=False))
    job, _ = judged_by(lambda call: faults.get(texts_of(call.prompt)["prompt"]) or FAIR(call), workspace, run, **essays)
    summary = finished(job)
    assert summary["judge"]["unjudged"] == dict.fromkeys(("refused", "too_long", "cut_off", "unreadable"), 1)
    assert (summary["judge"]["status"], summary["judge"]["rows"]) == ("incomplete", 8)
    page = answers_page(summary, Predictions(job).read(), {"change": "unjudged", "page": 0})
    markup = render("evaluate.answers", summary, page, "")
    assert page.count == 4 and "win" not in page.filters and "&lt;img src=x" in markup and "<img" not in markup

    job, server = judged_by(FAIR, workspace, run, max_judge_tokens=8000, **essays)
    judge = finished(job)["judge"]
    assert server.tokens <= 8000 and judge["rows"] + judge["unjudged"]["over_cap"] == 12
    assert "token_cap_reached" in warning_codes(job)

    with (
        mock_endpoint(lambda call: NO_QUOTA if "<reference" in call.prompt else FAIR(call)) as server,
        launching_here(),
    ):
        values = essays | {"judge_model": MODEL, "judge_url": server.url}
        aborted = work(evaluation_of(workspace, run, **values), lambda job: job.run.read_record().phase == "judging")
        job = work(evaluation_of(workspace, run, **values))
    assert (aborted.current_record().state, aborted.read_record().summary["judge"]["status"]) == (
        "aborted",
        "unfinished",
    )
    assert finished(job)["judge"]["status"] == "failed" and "judge_failed" in warning_codes(job)
    assert finished(job)["measures"] == aborted.read_record().summary["measures"] == summary["measures"]
    assert server.url in job.record_file.read_text()

    finished(export_here(run, tmp_path / "export", format="adapter"))
    entries = contents_of(run, ANYWHERE).entries
    shipped = [one if isinstance(one, bytes) else one.read_bytes() for name, one in entries.items() if "/jobs/" in name]
    assert any(b"judge_model" in one for one in shipped)
    assert not any(b"127.0.0.1" in one for one in [*shipped, (tmp_path / "export" / "README.md").read_bytes()])


def test_labels_keep_their_verdict_and_that_is_said_before_the_judge_is_asked(workspace, run):
    with mock_endpoint(FAIR) as server, launching_here():
        job = evaluation_of(workspace, run, judge_model=MODEL, judge_url=server.url, max_new_tokens=6)
        assert (warning_codes(job), server.calls) == (["judge_does_not_decide"], [])
        summary = finished(work(job))
    assert (summary["verdict"]["measure"], summary["judge"]["status"]) == ("accuracy", "sound")
    assert not summary["judge"]["decides"] and "judge_wins" not in summary["measures"]


def test_the_judge_sees_each_turns_history_and_a_made_rows_passage_and_needs_no_reference(workspace, run, tmp_path):
    def chat(*texts):
        return {"messages": [{"role": ("user", "assistant")[n % 2], "content": one} for n, one in enumerate(texts)]}

    first, second, *others = ESSAYS
    rows = [
        chat(*first.values(), *second.values()) | {"model_made": MODEL, "source_passage": "Of boxes."},
        *(chat(row["prompt"]) | {"model_made": MODEL} for row in others),
    ]
    values = {"eval_dataset": str(write_jsonl(tmp_path / "chats.jsonl", rows)), "max_new_tokens": 6}
    job, server = judged_by(FAIR, workspace, run, default_system="Be brief.", **values)
    summary = finished(job)
    shown = {texts["prompt"]: texts for texts in (texts_of(call.prompt) for call in server.calls)}
    history = f"user: {first['prompt']}\n\nassistant: {first['response']}\n\nuser: {second['prompt']}"
    [turn] = [texts for prompt, texts in shown.items() if prompt.endswith(history)]
    assert (turn["reference_answer"], turn["source_passage"]) == (second["response"], "Of boxes.")
    assert all("Be brief." in str(texts) for prompt, texts in shown.items() if "Box" in prompt)
    assert sum("reference_answer" in texts for texts in shown.values()) == summary["judge"]["passages"] == 2
    assert (summary["judge"]["rows"], summary["judge"]["also_is"]) == (12, ["teacher"])

    for with_data in (False, True):  # A reason may quote the passage.
        entries = contents_of(run, ANYWHERE, with_data).entries
        for file in map(Predictions(job).file, ("jsonl", "csv")):
            packed = entries[f"runs/0/jobs/{job.path.name}/{file.name}"]
            reasonless = re.sub(rb'"A scores \d, and B \d\."', b"null" * (file.suffix == ".jsonl"), file.read_bytes())
            assert packed == (file if with_data else reasonless) and reasonless != file.read_bytes()


@pytest.mark.parametrize(("stage", "rows"), [("dpo", PAIRS), ("kto", VERDICTS), ("grpo", THINGS), ("distill", THINGS)])
def test_other_stages_are_judged_against_another_run(workspace, run, config, tmp_path, stage, rows):
    config |= {"dataset": str(write_jsonl(tmp_path / "train.jsonl", rows[:8])), "max_steps": 1, "val_size": 0}
    own = {"grpo": GRPO, "distill": {"teacher_model": str(run.path), "max_completion_length": 4}}.get(stage, {})
    subject = train_here(workspace, config | own | {"stage": stage})
    prompts = write_jsonl(tmp_path / "prompts.jsonl", [{"prompt": row["prompt"]} for row in ESSAYS])
    job, _ = judged_by(FAIR, workspace, subject, eval_dataset=str(prompts), against="taught", max_new_tokens=6)
    summary = finished(job)
    assert verdict_in_words(summary)[0] == "The judge prefers the answers of taught to this model's."
    assert all(row["judge_result"] == expected(row, "against") for row in Predictions(job).read())


def test_a_local_judge_is_loaded_alone_and_held_to_the_verdicts_form(workspace, run, tmp_path, loads):
    judge = make_model(tmp_path / "judge", max_position_embeddings=2048)
    rows = [row | {"model_made": "maker", "source_passage": "zq " * 700 * n} for n, row in enumerate(ESSAYS[:2])]
    values = {"eval_dataset": str(write_jsonl(tmp_path / "two.jsonl", rows)), "max_new_tokens": 4}
    job = evaluate_here(workspace, run, judge_model=str(judge), **values)
    summary, (row, long_row) = finished(job), Predictions(job).read()
    assert [alive for _, alive in loads] == [0, 0, 0]
    assert {row["judge_verdict_1"], row["judge_verdict_2"]} <= {"base", "tuned", "tie"}
    assert (long_row["judge_note"], summary["judge"]["name"]) == ("too_long", "judge")
    assert "too long for the judge: 1" in verdict_notes(summary)[0] and str(tmp_path) not in json.dumps(summary)


def test_a_judge_without_two_answers_or_a_name_is_refused_at_once(workspace, run, model, essays):
    def refusal(subject, **values):
        with pytest.raises(UserError) as refused:
            evaluation_of(workspace, subject, **essays | values)
        return refused.value.problems[0].code

    assert refusal(model, judge_model=str(model)) == "judge_needs_two"
    assert refusal(run, judge_model="gpt-something") == "chat_model_unknown"
    with mock_endpoint() as server:
        assert refusal(run, judge_url=server.url) == "chat_model_missing"
