"""Evaluate gives the answers and the confidences that Predict gives, for a classifier and for a generative run."""

import shutil

import numpy as np
import pytest
from sklearn.metrics import f1_score

from core.evaluate.predictions import Predictions
from core.evaluate.side_by_side import side_by_side
from core.inference.classifier import load_classifier
from core.inference.generation import Chat
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import Predictor
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import COLOURS, THINGS, write_jsonl

UNSEEN = [row | {"prompt": row["prompt"].replace("Box ", "Box 10")} for row in THINGS[:8]]


def copy_of(trained, workspace):
    run = RunFolder(shutil.copytree(trained.path, workspace.runs_dir / trained.path.name))
    run.write(trained.read_record().updated(path=run.path, folder=str(run.path), workspace=str(workspace.path)))
    return run


def test_a_classifier_is_scored_with_its_confidence_on_a_file_with_a_label_column(workspace, colours, tmp_path):
    run = copy_of(colours, workspace)
    labels = [*(row["response"].upper() for row in UNSEEN[:7]), "pink"]
    file = write_jsonl(
        tmp_path / "a.jsonl", [{"prompt": r["prompt"], "label": a} for r, a in zip(UNSEEN, labels, strict=True)]
    )
    job = evaluate_here(workspace, run, eval_dataset=str(file))
    summary, rows = finished(job), Predictions(job).read()
    decisions = load_classifier(ModelRef.of_run(run, None)).classify([row["prompt"] for row in UNSEEN])
    right = [decision.text == label.lower() for decision, label in zip(decisions, labels, strict=True)]
    confidences = [decision.confidence for decision in decisions]
    assert [(row["reference"], row["model_correct"]) for row in rows] == [*zip(labels, right, strict=True)]
    assert [row["model_confidence"] for row in rows] == pytest.approx(confidences, abs=1e-5)
    values = {name: score["model"]["value"] for name, score in summary["measures"].items()}
    assert [*values] == ["accuracy", "macro_f1", "confidence", "calibration_error"]
    assert (values["accuracy"], values["confidence"]) == pytest.approx((np.mean(right), np.mean(confidences)), abs=1e-5)
    assert ({*summary["labels"]}, summary["labels"]["pink"]["recall"]) == ({*COLOURS, "pink"}, 0)

    fewer = evaluate_here(
        workspace,
        run,
        eval_dataset=str(write_jsonl(tmp_path / "b.jsonl", [{"prompt": UNSEEN[0]["prompt"], "label": labels[0]}])),
    )
    assert side_by_side([job.read_record(), fewer.read_record()]).scores["accuracy"] == [right[0]] * 2


def test_a_classifier_of_several_labels_leads_with_micro_f1(workspace, tags):
    job = evaluate_here(workspace, copy_of(tags, workspace))
    summary = finished(job)
    wanted, given = (
        [[name in row[column] for name in (*COLOURS, "round")] for row in Predictions(job).read()]
        for column in ("reference", "model_answer")
    )
    assert (summary["kind"], summary["verdict"]["measure"]) == ("label_lists", "micro_f1")
    assert (
        0 < summary["measures"]["micro_f1"]["model"]["value"] == pytest.approx(f1_score(wanted, given, average="micro"))
    )
    assert summary["labels"]["round"]["support"] == sum(row[-1] for row in wanted) > 0


@pytest.mark.parametrize("has_learnt", [True, False])
def test_only_answers_that_the_constraint_steered_are_generated_twice(
    workspace, config, run, tmp_path, monkeypatch, has_learnt
):
    if not has_learnt:
        run = train_here(
            workspace, config | {"dataset": str(write_jsonl(tmp_path / "t.jsonl", THINGS)), "max_steps": 1}
        )
    counts = []
    generate = LocalGenerator.generate

    def counting(self, prompts, *arguments, **settings):
        counts.append(len(prompts))
        return generate(self, prompts, *arguments, **settings)

    monkeypatch.setattr(LocalGenerator, "generate", counting)
    job = evaluate_here(workspace, run, max_samples=6, max_new_tokens=8)
    summary, rows = finished(job), Predictions(job).read()
    changed = sum(row["tuned_answer"] != row["tuned_prediction"] for row in rows)
    assert (sum(counts), summary["constrained"]["changed"]) == (6 + 6 + changed, changed)
    assert changed == (0 if has_learnt else 6)

    chats = [Chat([{"role": "user", "content": row["prompt"]}]) for row in rows]
    predicted = sorted(Predictor.load(ModelRef.of_run(run, None)).predict(chats), key=lambda one: one.index)
    assert [row["tuned_prediction"] for row in rows] == [one.text for one in predicted]
    assert [row["tuned_confidence"] for row in rows] == pytest.approx([one.confidence for one in predicted], abs=1e-4)
    scores = (summary["measures"]["accuracy"]["tuned"], summary["constrained"]["measures"]["accuracy"])
    for score, column in zip(scores, ("tuned_answer", "tuned_prediction"), strict=True):
        assert score["value"] == np.mean([row[column] == row["reference"] for row in rows])
