"""Baselines and `against`, from training through to the summary."""

import shutil
import weakref
from dataclasses import replace

import pytest

import tuneboard
from core.config.jobs import EVALUATE
from core.data.examples import Conversation
from core.evaluate import few_shot
from core.evaluate.acceptance import acceptance_of
from core.evaluate.predictions import Predictions
from core.evaluate.wording import against_in_words, verdict_in_words, verdict_notes
from core.inference.loading import ModelLoader
from core.packs.contents import contents_of
from core.packs.unpack import open_pack
from core.problems import UserError
from core.runs.comparison import evaluation_of, evaluation_scores
from core.runs.model_ref import ModelRef
from core.runs.training_rows import TrainingRow, training_rows
from core.runs.workspace import Workspace
from core.scheduler.request import JobRequest
from core.terminal.evaluation import print_evaluation_summary
from tests.driving import ANYWHERE, evaluate_here, finished, train_here
from tests.tiny import THINGS, greedy, make_encoder, write_jsonl

QUICK = {"use_cpu": True, "plot_loss": False, "eval_samples": 0}


def boxes(numbers, things):
    return [{"prompt": f"Box {n} is for {thing}", "response": colour} for n in numbers for thing, colour in things]


OLD = [(row["prompt"].split()[-1], row["response"]) for row in THINGS[:4]]
NEW = [*OLD[:3], (OLD[3][0], "violet")]


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    """Against `taught`'s data, boxes 0 to 4 are gone, 40 to 49 are new, and one label has another name."""
    folder = tmp_path_factory.mktemp("classifier")
    data = write_jsonl(folder / "new.jsonl", boxes(range(5, 50), NEW))
    config = {"stage": "classify", "model_name_or_path": str(make_encoder(folder / "bert")), "dataset": str(data)}
    config |= {"run_name": "sorter", "max_steps": 40, "learning_rate": 3e-3, "val_size": 20}
    run = train_here(Workspace(folder / "workspace"), config | {"use_cpu": True, "plot_loss": False})
    finished(run)
    data.unlink()
    return run


def test_baselines_answer_the_same_rows_after_the_data_is_gone_and_the_run_was_packed(classifier, workspace, tmp_path):
    assert "baseline_rows" in [part.kind for part in contents_of(classifier, ANYWHERE, with_data=True).parts]
    tuneboard.pack("sorter", tmp_path / "run.zip", with_data=True, workspace=classifier.path.parent.parent)
    run = open_pack(workspace, tmp_path / "run.zip", ANYWHERE)
    job = evaluate_here(workspace, run, baselines=None)
    summary, rows = finished(job), Predictions(job).read()

    assert (list(summary["baselines"]), summary["missing_baselines"]) == (["commonest", "tfidf", "embeddings"], {})
    for name, scores in summary["baselines"].items():
        right = sum(row[f"{name}_answer"] == row["reference"] for row in rows) / 20
        assert scores["accuracy"]["low"] <= scores["accuracy"]["value"] == right <= scores["accuracy"]["high"]
    accuracies = {name: scores["accuracy"]["value"] for name, scores in summary["baselines"].items()}
    assert accuracies["commonest"] < 0.4 < 0.7 < accuracies["embeddings"] <= accuracies["tfidf"] == 1
    assert summary["verdict"]["rival"] == "tfidf" and summary["verdict"]["outcome"] != "better"
    learned = {row.prompt for row in training_rows(run)}
    assert (len(learned), learned & {row["prompt"] for row in rows}) == (160, set())
    assert evaluation_scores([evaluation_of(run)])["accuracy"] == [summary["measures"]["accuracy"]["model"]["value"]]


def test_a_pack_without_the_data_has_no_training_text_and_its_verdict_names_no_rival(classifier, workspace, tmp_path):
    tuneboard.pack("sorter", tmp_path / "run.zip", workspace=classifier.path.parent.parent)
    packed = (tmp_path / "run.zip").read_bytes()  # It is not compressed.
    assert b"is for" in packed
    assert not [row for row in training_rows(classifier) if row.prompt.encode() in packed]
    run = open_pack(workspace, tmp_path / "run.zip", ANYWHERE)
    run.update(encoded=run.read_record().encoded | {"sets": []})  # Another machine has not this one's cache.
    summary = finished(evaluate_here(workspace, run, baselines=None))
    assert summary["missing_baselines"] == dict.fromkeys(("commonest", "tfidf", "embeddings"), "no_rows")
    assert (summary["verdict"]["outcome"], summary["verdict"]["rival"]) == ("alone", None)
    assert any("packed without its data" in note for note in verdict_notes(summary))


def test_predict_gets_the_threshold_of_the_newest_evaluation_that_had_enough_rows(classifier, tmp_path):
    workspace = Workspace(classifier.path.parent.parent)
    data = str(write_jsonl(tmp_path / "test.jsonl", boxes(range(50, 80), NEW)))
    job = evaluate_here(workspace, classifier, eval_dataset=data)
    found = finished(job)["acceptance"]
    accepted = [row for row in Predictions(job).read() if round(row["model_confidence"], 4) >= found["threshold"]]
    assert len(accepted) == found["accepted"] >= 59
    assert finished(evaluate_here(workspace, classifier))["acceptance"]["rows_needed"]
    assert acceptance_of(ModelRef.of_run(classifier, None)) == found


def test_a_classifier_is_compared_with_a_generative_run_on_rows_that_neither_has_seen(
    classifier, taught, tmp_path, capsys
):
    data = write_jsonl(tmp_path / "test.jsonl", boxes([0, 1, 45, *range(50, 58)], NEW))
    workspace = Workspace(classifier.path.parent.parent)
    job = evaluate_here(workspace, classifier, eval_dataset=str(data), against=str(taught.path), baselines=None)
    summary, rows = finished(job), Predictions(job).read()

    theirs, ours = ({row.prompt for row in training_rows(run)} for run in (taught, classifier))
    asked = [row["prompt"] for row in boxes([0, 1, 45, *range(50, 58)], NEW)]
    assert [row["prompt"] for row in rows] == [prompt for prompt in asked if prompt not in theirs | ours]
    assert (summary["seen_rows"], summary["against"]["seen_rows"]) == (len(ours & {*asked}), len(theirs & {*asked}))
    assert (summary["models"], list(summary["baselines"])) == (["against", "model"], ["commonest", "tfidf"])
    assert verdict_in_words(summary)[0] == "This model is better than taught."
    assert {row["change"] for row in rows if row["reference"] == "violet"} == {"improved"}
    assert summary["against"]["data"] == {
        "added": 40,
        "removed": 20,
        "relabelled": 35,
        "unchanged": 105,
        "new_labels": ["violet"],
        "gone_labels": [OLD[3][1]],
    }
    assert summary["against"]["options"]["stage"] == ["sft", "classify"]
    assert summary["cut_off"] == {"against": [row["against_ended"] for row in rows].count(False)}
    print_evaluation_summary(job, job.read_record())
    assert "Labels that taught never learned: violet." in capsys.readouterr().out


def test_each_model_is_asked_with_its_own_system_prompt(workspace, run, model, config, tmp_path):
    config |= QUICK | {"dataset": str(write_jsonl(tmp_path / "t.jsonl", THINGS)), "max_steps": 1, "val_size": 4}
    new = train_here(workspace, config | {"default_system": "Answer with the name of a colour, please."})
    data = str(write_jsonl(tmp_path / "u.jsonl", boxes([77, 78], OLD)))
    alone = evaluate_here(workspace, run, eval_dataset=data, checkpoint=75, max_new_tokens=8)
    job = evaluate_here(workspace, new, eval_dataset=data, against="taught/checkpoint-75", max_new_tokens=8)
    summary = finished(job)
    assert summary["measures"]["loss"]["against"] == pytest.approx(finished(alone)["measures"]["loss"]["tuned"])
    assert verdict_in_words(summary)[0] == "This model is worse than taught/checkpoint-75."
    assert "Its data has the same rows and answers as that of taught/checkpoint-75." in against_in_words(summary)

    job = evaluate_here(workspace, new, eval_dataset=data, against=str(model), max_new_tokens=4)
    rows = Predictions(job).read()
    assert [row["against_answer"] for row in rows] == [greedy(model, row["prompt"], 4)[0] for row in rows]
    assert "may have seen these rows" in " ".join(against_in_words(finished(job)))


def test_what_cannot_be_compared_is_refused_at_once(workspace, run, classifier, model):
    def refusal(against, access=None):
        request = JobRequest(EVALUATE, workspace, access or ANYWHERE, {"against": against}, ModelRef.of_run(run, None))
        with pytest.raises(UserError) as error:
            request.start()
        return error.value.problems[0].code

    assert refusal("taught") == refusal(run.read_record().id) == "against_itself"
    assert refusal(classifier.read_record().model) == "against_other_kind"
    assert refusal("taught/checkpoint-3") == "no_such_checkpoint"
    assert refusal("tought") == "run_unknown_near"
    assert refusal(str(model), replace(ANYWHERE, bases=(workspace.path,), roots=(workspace.path,))) == "path_outside"
    assert run.jobs_of(EVALUATE) == []


def test_an_older_runs_rows_come_from_the_cache_or_unchanged_files_or_else_are_said_to_be_missing(
    workspace, config, tmp_path
):
    data = write_jsonl(tmp_path / "own.jsonl", boxes(range(900, 906), OLD))
    run = train_here(workspace, config | QUICK | {"dataset": str(data), "num_train_epochs": 1, "val_size": 8})
    kept = sorted(training_rows(run))
    run.baseline_rows.unlink()
    assert sorted(training_rows(run)) == kept and len(kept) == 16
    for folder in run.read_record().encoded["sets"]:
        shutil.rmtree(folder)
    assert sorted(training_rows(run)) == kept
    write_jsonl(data, boxes(range(900, 906), NEW))
    summary = finished(evaluate_here(workspace, run, baselines=None, max_new_tokens=2))
    assert (summary["baselines"], set(summary["missing_baselines"].values())) == ({}, {"no_rows"})
    assert any("has changed or gone: the commonest answer, tf-idf" in note for note in verdict_notes(summary))


def test_the_few_shot_base_is_told_the_labels_and_held_to_them(workspace, run, monkeypatch):
    seen = []
    fitting = few_shot.fitting_prompts

    def record(encoder, *arguments):
        prompts = fitting(encoder, *arguments)
        seen.extend(encoder.decode(prompt.input_ids) for prompt in prompts)
        return prompts

    monkeypatch.setattr(few_shot, "fitting_prompts", record)
    job = evaluate_here(workspace, run, baselines="few_shot", max_samples=6, max_new_tokens=8)
    summary, rows = finished(job), Predictions(job).read()
    colours = sorted(colour for _, colour in OLD)
    assert summary["missing_baselines"] == {"commonest": "not_asked", "tfidf": "not_asked"}
    assert {row["few_shot_answer"] for row in rows} <= set(colours)
    for prompt, row in zip(seen, rows, strict=True):
        assert "\n".join(colours) in prompt and all(f"for {thing}" in prompt for thing, _ in OLD)
        assert [one["prompt"] in prompt for one in rows] == [one is row for one in rows]


def test_the_few_shot_baseline_asks_the_base_that_is_loaded_and_the_tuned_model_has_the_memory_alone(
    workspace, run, monkeypatch, tmp_path
):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path))
    loaded, alive = [], []
    load = ModelLoader.load

    def record(loader, source):
        alive.append(sum(one() is not None for one in loaded))
        loaded.append(weakref.ref(model := load(loader, source)))
        return model

    monkeypatch.setattr(ModelLoader, "load", record)
    assert "few_shot" in finished(evaluate_here(workspace, run, baselines="few_shot", max_samples=3))["baselines"]
    assert alive == [0, 0]


def test_examples_give_way_to_the_context_and_labels_do_not(model):
    encoder = ModelLoader(ModelRef.of_model(str(model), False)).encoder()
    rows = [TrainingRow(row["prompt"], row["response"]) for row in THINGS]
    questions = [Conversation([{"role": "user", "content": "Box? " * count}]) for count in (1, 9)]

    def lengths(limit):
        return [prompt.length for prompt in few_shot.fitting_prompts(encoder, "Colours.", rows, questions, limit)]

    assert lengths(200)[0] < lengths(200)[1] < 200 < lengths(2000)[1]
    with pytest.raises(few_shot.NoRoom):
        lengths(20)


def test_a_baseline_that_fails_costs_no_other_score(workspace, run, monkeypatch):
    monkeypatch.setattr("core.evaluate.baselines.tfidf_labels", lambda *_: 1 / 0)
    summary = finished(evaluate_here(workspace, run, baselines="commonest, tfidf", max_new_tokens=8))
    assert (summary["missing_baselines"]["tfidf"], summary["verdict"]["rival"]) == ("failed", "commonest")


def test_a_baseline_that_learns_from_a_sample_is_said_to(workspace, run, monkeypatch):
    monkeypatch.setattr("core.runs.training_rows._MAX_ROWS", 40)
    run.baseline_rows.write_text("".join(run.baseline_rows.read_text().splitlines(keepends=True)[:40]))
    summary = finished(evaluate_here(workspace, run, baselines="tfidf", max_samples=2, max_new_tokens=8))
    assert "To bound its time, tf-idf learned from 40 of the 136 training rows." in verdict_notes(summary)
