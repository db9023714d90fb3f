"""Tiny trained classifiers, each made once for the whole session. Copy one before you change it."""

import pytest

from core.runs.workspace import Workspace
from tests.driving import finished, train_here
from tests.tiny import THINGS, make_encoder, make_model, write_jsonl

# Two of three boxes are round too, so the texts have several lengths.
TAGGED = [
    {"prompt": row["prompt"] + ", round" * (n % 3), "response": row["response"] + "; round" * bool(n % 3)}
    for n, row in enumerate(THINGS)
]


def train_classifier(folder, model, rows=THINGS, **options):
    config = {"stage": "classify", "model_name_or_path": str(model), "use_cpu": True, "plot_loss": False}
    config |= {"dataset": str(write_jsonl(folder / "rows.jsonl", rows)), "max_steps": 10, "val_size": 24}
    run = train_here(Workspace(folder), config | options)
    finished(run)
    return run


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    """A BERT, trained whole, that gives a thing's colour."""
    folder = tmp_path_factory.mktemp("colours")
    return train_classifier(folder, make_encoder(folder / "bert"), run_name="colours")


@pytest.fixture(scope="session")
def tags(tmp_path_factory):
    """A decoder with LoRA and several labels a row. Its tokenizer has no pad token, and pads on the left."""
    from transformers import AutoTokenizer

    folder = tmp_path_factory.mktemp("tags")
    model = make_model(folder / "llama")
    AutoTokenizer.from_pretrained(model, pad_token=None, padding_side="left").save_pretrained(model)
    options = {"finetuning_type": "lora", "learning_rate": 1e-2, "cutoff_len": 40, "run_name": "tags"}
    return train_classifier(folder, model, TAGGED, **options)
