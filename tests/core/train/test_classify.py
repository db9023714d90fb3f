"""The stage classify: it learns, calibrates, resumes and loads, on encoders and on decoders."""

from core.inference.classifier import load_classifier
from core.runs.model_ref import ModelRef
from tests.driving import finished, train_here
from tests.tiny import COLOURS, THINGS, make_encoder, write_jsonl


def test_an_encoder_learns_the_labels(workspace, tmp_path):
    config = {
        "stage": "classify",
        "model_name_or_path": str(make_encoder(tmp_path / "bert")),
        "dataset": str(write_jsonl(tmp_path / "things.jsonl", THINGS)),
    }
    run = train_here(workspace, config | {"use_cpu": True, "plot_loss": False, "max_steps": 20})
    assert finished(run)["eval_accuracy"] == 1
    decisions = load_classifier(ModelRef.of_run(run, None)).classify([row["prompt"] for row in THINGS[:4]])
    assert [decision.text for decision in decisions] == COLOURS
