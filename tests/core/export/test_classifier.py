"""A classifier's exports give its labels and calibrated probabilities in the stock programs."""

import ast

import numpy as np
import onnx_ir
import pytest
import torch
import transformers
from transformers import pipeline

from core.export import formats
from core.export.classifier import companions, merged, onnx_graph
from core.export.classifier.architectures import POOLING_ENCODERS
from core.export.classifier.mean_pooling import with_mean_pooling
from core.export.snippets import local_snippet
from core.inference.classifier import load_classifier
from core.model.pooling import pool, pooling_for
from core.problems import UserError
from core.runs.model_ref import ModelRef
from tests.classifiers import train_classifier
from tests.core.export.snippets import card_snippet, printed_by
from tests.driving import export_here, export_of, finished
from tests.tiny import make_encoder

pytestmark = pytest.mark.slow
TEXTS = ["SKY", "Box 7 is for JAM, round", "Box [SEP] is <|im_end|>", "Box 1 is for INK. " * 40 + "round"]


def trained(run):
    return load_classifier(ModelRef.of_run(run, None))


def assert_snippets_answer_as_trained(run, job, folder):
    [decision] = trained(run).classify(["Hello"])
    for code, cwd in ((card_snippet(folder), folder), (local_snippet(job.read_record()).code, folder.parent)):
        printed = printed_by(code, cwd)
        if printed.startswith("["):
            assert sorted(ast.literal_eval(printed)) == sorted(decision.labels)
        else:
            label, score = printed.split()
            assert (label, float(score)) == (decision.text, pytest.approx(decision.confidence, abs=1e-3))


@pytest.mark.parametrize("name", ["colours", "tags"])
def test_the_stock_pipeline_gives_the_calibrated_probabilities(name, request, tmp_path):
    run = request.getfixturevalue(name)
    job = export_here(run, tmp_path / "out")
    checked = finished(job)["probabilities"]
    classifier = trained(run)
    assert checked["shortest"] < checked["longest"] == classifier.settings.max_length and checked["texts"] > 20
    rows = pipeline("text-classification", str(tmp_path / "out"))(TEXTS, top_k=None, truncation=True, batch_size=4)
    scores = [[next(e["score"] for e in row if e["label"] == name) for name in classifier.labels.names] for row in rows]
    expected = classifier.probabilities(TEXTS)
    assert np.ptp(expected, axis=0).max() > 0.1
    np.testing.assert_allclose(scores, expected, atol=3e-4)
    assert "pipeline_tag: text-classification" in (tmp_path / "out" / "README.md").read_text()
    assert_snippets_answer_as_trained(run, job, tmp_path / "out")


@pytest.mark.parametrize("name", ["colours", "tags"])
def test_onnx_takes_any_batch_and_length_and_names_no_folder(name, request, tmp_path, monkeypatch):
    run = request.getfixturevalue(name)
    job = export_here(run, tmp_path / "out", format="onnx")
    assert finished(job)["probabilities"]["difference"] < 1e-4
    names = {}
    exec(local_snippet(job.read_record()).code.replace("['Hello']", repr(TEXTS)), names)
    np.testing.assert_allclose(names["probabilities"], trained(run).probabilities(TEXTS), atol=1e-4)
    assert [one.shape for one in names["session"].get_inputs()] == [["batch", "length"]] * 2
    for file in (tmp_path / "out").iterdir():
        assert b"site-packages" not in file.read_bytes() and bytes(run.path.parents[1]) not in file.read_bytes()
    assert_snippets_answer_as_trained(run, job, tmp_path / "out")

    monkeypatch.setattr(onnx_graph, "_traced", lambda loaded: onnx_ir.load(tmp_path / "out" / "model.onnx"))
    monkeypatch.setattr(onnx_graph, "prepare_tokenizer", other_length)
    faulty = export_here(run, tmp_path / "faulty", format="onnx")
    assert faulty.current_record().error["code"] == "export_scores_differ"


@pytest.mark.parametrize("is_encoder", [False, True])
def test_an_adapter_comes_with_its_calibrated_head(is_encoder, tags, tmp_path):
    mpnet = make_encoder(tmp_path / "mpnet", "mpnet", initializer_range=0.2)
    run = train_classifier(tmp_path, mpnet, finetuning_type="lora") if is_encoder else tags
    job = export_here(run, tmp_path / "out", format="adapter")
    assert "generation_config.json" not in finished(job)["files"]
    names = {}
    exec(local_snippet(job.read_record()).code.replace("'Hello'", repr(TEXTS[-1])), names)
    np.testing.assert_allclose([*names["scores"].values()], trained(run).probabilities(TEXTS[-1:])[0], atol=1e-4)


def swapped_labels(config, settings):
    companions.add_labels(config, settings)
    config.id2label |= {0: config.id2label[1], 1: config.id2label[0]}


def softmax_for_sigmoid(config, settings):
    companions.add_labels(config, settings)
    config.problem_type = "single_label_classification"


def other_length(tokenizer, settings):
    companions.prepare_tokenizer(tokenizer, settings)
    tokenizer.model_max_length = tokenizer.init_kwargs["model_max_length"] = 8


@pytest.mark.parametrize(
    ("function", "fault"),
    [("add_labels", swapped_labels), ("add_labels", softmax_for_sigmoid), ("prepare_tokenizer", other_length)],
)
def test_a_faulty_export_fails_and_leaves_nothing(tags, tmp_path, monkeypatch, function, fault):
    monkeypatch.setattr(merged, function, fault)
    job = export_here(tags, tmp_path / "out")
    assert (job.current_record().error["code"], list(tmp_path.iterdir())) == ("export_scores_differ", [])


@pytest.mark.parametrize("kind", POOLING_ENCODERS)
def test_each_stock_classifier_pools_the_mean_even_in_float16(kind, tmp_path):
    settings = {"pooler_hidden_size": 32, "relative_attention": True} if kind == "deberta-v2" else {}
    encoder = transformers.AutoModel.from_pretrained(make_encoder(tmp_path, kind, "AutoModel", **settings))
    for norm in (module for module in encoder.modules() if isinstance(module, torch.nn.LayerNorm)):
        for parameter in norm.parameters():
            parameter.data += torch.randn_like(parameter) / 4
    if kind == "mpnet":
        encoder.encoder.relative_attention_bias.weight.data.normal_()
    weight = torch.randn(40, 32) / 2
    bias = torch.randn(len(weight))
    mask = (torch.arange(9) < torch.tensor([[9], [4], [2]])).long()
    batch = {"input_ids": torch.randint(5, 50, (3, 9)), "attention_mask": mask}
    with torch.no_grad():
        expected = pool(encoder, encoder(**batch)[0], mask, pooling_for(encoder)) @ weight.T + bias
        model = with_mean_pooling(encoder, weight, bias)
        torch.testing.assert_close(model(**batch).logits, expected, atol=2e-3, rtol=0)
        torch.testing.assert_close(model.half()(**batch).logits.float(), expected, atol=0.1, rtol=0)


def test_only_the_formats_that_suit_a_run_are_offered(colours, tags, taught, tmp_path, monkeypatch):
    albert = train_classifier(tmp_path, make_encoder(tmp_path / "albert", "albert", embedding_size=16), max_steps=1)
    offered = [formats.formats_of(ModelRef.of_run(run, None)) for run in (colours, tags, taught, albert)]
    assert offered == [["merged", "onnx"], ["merged", "adapter", "onnx"], ["merged", "adapter", "gguf"], ["onnx"]]
    with pytest.raises(UserError, match="format=onnx"):
        export_of(albert, tmp_path / "out", format="merged")
    monkeypatch.setattr(formats, "find_spec", lambda package: package != "onnxruntime")
    with pytest.raises(UserError, match=r"onnxruntime.*tuneboard\[onnx\]"):
        export_of(albert, tmp_path / "out")  # Without a format, it takes the one that suits it.
