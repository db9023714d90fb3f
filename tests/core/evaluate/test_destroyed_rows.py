"""Rows that a tokenizer destroys count against a model."""

import pytest

from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from tests.core.data import vocabularies
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import CHATML, PAIRS, make_encoder_decoder, make_model, write_jsonl


def test_a_model_that_writes_the_unknown_token_for_chinese_labels_gets_them_wrong(workspace, tmp_path, monkeypatch):
    folder = make_encoder_decoder(tmp_path / "t5")
    vocabularies.t5().save_pretrained(folder)

    def echo(self, prompts, request):
        """Each row's answer is its prompt's last word, and this model writes that as well as its tokens allow."""
        for index, prompt in enumerate(prompts):
            yield Completion(index, self.encoder.decode(prompt.input_ids[:-1]).split()[-1], [], "eos", prompt.length)

    monkeypatch.setattr(LocalGenerator, "_generate", echo)
    labels = ["late", "退款", "物流", "账户"] * 3
    rows = [{"prompt": f"Ticket {n} is {label}", "response": label} for n, label in enumerate(labels)]
    summary = finished(evaluate_here(workspace, folder, eval_dataset=str(write_jsonl(tmp_path / "a.jsonl", rows))))
    assert (summary["rows"], summary["measures"]["accuracy"]["model"]["value"]) == (12, 0.25)


@pytest.mark.parametrize("stage", ["dpo", "rm"])
def test_a_destroyed_pair_is_lost_and_has_no_loss_or_margin(workspace, config, tmp_path, stage):
    tokenizer = vocabularies.byte_level_without("退")
    tokenizer.chat_template = CHATML
    config |= {"model_name_or_path": str(make_model(tmp_path / "model", tokenizer=tokenizer)), "stage": stage}
    config |= {"dataset": str(write_jsonl(tmp_path / "pairs.jsonl", PAIRS[:4])), "max_steps": 1}
    run = train_here(workspace, config)

    def measures(rows):
        data = str(write_jsonl(tmp_path / "other.jsonl", rows))
        found = finished(evaluate_here(workspace, run, eval_dataset=data, max_new_tokens=1))["measures"]
        return {name: score["tuned" if stage == "dpo" else "model"]["value"] for name, score in found.items()}

    swapped = PAIRS[4] | {"chosen": PAIRS[4]["rejected"], "rejected": PAIRS[4]["chosen"]}
    destroyed = {"prompt": "Box 99?", "chosen": "退 red", "rejected": "退 blue"}
    whole = measures([PAIRS[4], swapped, PAIRS[5]])
    mixed = measures([PAIRS[4], destroyed, swapped, PAIRS[5]])
    assert mixed["preferred"] == pytest.approx(whole["preferred"] * 3 / 4) and whole["preferred"]
    assert (mixed["margin"], mixed.get("loss", 0)) == pytest.approx((whole["margin"], whole.get("loss", 0)), abs=1e-5)
    assert measures([destroyed]).keys() & {"margin", "loss", "preferred"} == {"preferred"}
