"""The stage classify: it learns, calibrates, resumes and loads, on encoders and on decoders."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from core.config.draft import Draft
from core.config.options import Options
from core.data.examples import Conversation
from core.data.labels import LabelSet
from core.data.tokens.encoded import Encoded
from core.inference.classifier import load_classifier
from core.model import products
from core.model.classifier_settings import ClassifierSettings
from core.model.description import initial_encoder
from core.model.label_head import all_pooled_states, label_head_of, pooled_states
from core.model.loading import load_model
from core.model.memory import ModelShape
from core.model.overflow import overflows
from core.model.rope import context_limit
from core.model.source import ModelSource
from core.model.stage_defaults import with_stage_defaults
from core.packs.format import is_model_file
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.start import start_training
from core.train.calibration import calibrate
from core.train.callbacks.validation import ValidationHistory
from core.train.micro_batches import split_by_length
from tests.driving import ANYWHERE, curve, finished, resume_here, train_here
from tests.tiny import COLOURS, SMOL, THINGS, make_encoder, write_jsonl

TEXTS = [row["prompt"] for row in THINGS[:4]]
TAGS = {"JAM": "sweet", "PEAS": "green; round", "SKY": "", "INK": "round"}
TAGGED = [row | {"response": TAGS[row["prompt"].split()[-1]]} for row in THINGS]
NOISY = [row | {"response": COLOURS[n // 5 % 4]} if n % 5 == 0 else row for n, row in enumerate(THINGS)]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classify")
    return {
        "stage": "classify",
        "model_name_or_path": str(make_encoder(folder / "bert")),
        "dataset": str(write_jsonl(folder / "noisy.jsonl", NOISY)),
        "use_cpu": True,
        "plot_loss": False,
        "val_size": 32,
        "max_steps": 12,
        "eval_steps": 6,
        "save_steps": 4,
        "save_total_limit": 9,
    }


@pytest.fixture(scope="module")
def without_dropout(tmp_path_factory):
    return str(make_encoder(tmp_path_factory.mktemp("bert"), hidden_dropout_prob=0, attention_probs_dropout_prob=0))


@pytest.fixture(scope="module")
def trained(config, tmp_path_factory):
    return train_here(Workspace(tmp_path_factory.mktemp("workspace")), config)


def classifier_of(run, step=None):
    return load_classifier(ModelRef.of_run(run, step))


def answers(run):
    return [decision.text for decision in classifier_of(run).classify(TEXTS)]


def test_a_small_encoder_is_tuned_in_full_and_learns_the_labels(trained):
    finished(trained)
    assert trained.current_record().finetuning_type == stored_options(trained).finetuning_type == "full"
    assert answers(trained) == COLOURS
    assert all(is_model_file(file.name) for file in complete_checkpoints(trained)[-1].model_files())


def test_the_folded_head_gives_the_same_probabilities_on_stock_transformers(trained):
    classifier = classifier_of(trained)
    texts = [*TEXTS, "Box [SEP] 7", "Box " * 99]
    batch = AutoTokenizer.from_pretrained(trained.path)(
        texts, padding=True, truncation=True, max_length=classifier.settings.max_length, return_tensors="pt"
    )
    mask = batch["attention_mask"][..., None]
    pooled = (AutoModel.from_pretrained(trained.path)(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
    pooled = torch.nn.functional.layer_norm(pooled, [32], eps=1e-12)
    logits = torch.nn.functional.linear(pooled, *label_head_of(classifier.loaded.model).folded())
    assert classifier.probabilities(texts) == pytest.approx(logits.softmax(1).detach().numpy(), abs=1e-4)


def test_the_logged_validation_is_that_of_the_loaded_result(trained):
    held_out = [NOISY[index] for index in np.load(trained.held_out)]
    classifier = classifier_of(trained)
    probabilities = classifier.probabilities([row["prompt"] for row in held_out])
    right = np.array([classifier.labels.index(row["response"]) for row in held_out])
    summary = finished(trained)
    assert summary["result_eval_accuracy"] == pytest.approx((probabilities.argmax(1) == right).mean())
    assert summary["result_eval_loss"] == pytest.approx(-np.log(probabilities[range(32), right]).mean(), abs=1e-4)


def test_every_checkpoint_has_a_calibration_of_its_own(trained):
    calibrations = {one.step: ClassifierSettings.read(one.path).calibration for one in complete_checkpoints(trained)}
    assert calibrations.keys() >= {4, 8, 12} and {one.rows for one in calibrations.values()} == {32}
    assert len({one.temperature for one in calibrations.values()}) == len(calibrations)


def test_it_resumes_to_the_losses_of_the_unbroken_run(workspace, config, trained):
    run = train_here(workspace, config, stop_when=lambda job: len(curve(job.run)) >= 2)
    assert run.current_record().state == "aborted" and len(curve(run)) < 12
    finished(resume_here(run))
    for key in ("loss", "eval_loss", "eval_macro_f1"):
        assert curve(run, key) == curve(trained, key)


@pytest.mark.slow
def test_two_processes_train_as_one_does(workspace, config, without_dropout):
    config = config | {"model_name_or_path": without_dropout, "max_steps": 6}
    run = start_training(workspace, config | {"num_processes": 2, "per_device_train_batch_size": 8}, ANYWHERE)
    control.wait(run)
    finished(run)
    alone = train_here(workspace, config | {"per_device_train_batch_size": 16})
    for key in ("loss", "eval_loss", "eval_accuracy"):
        assert dict(curve(run, key)) == pytest.approx(dict(curve(alone, key)), rel=1e-3)


@pytest.mark.parametrize("is_decoder", [False, True])
def test_rows_get_several_labels_or_none_and_the_run_can_be_trained_further(
    workspace, config, model, without_dropout, tmp_path, is_decoder
):
    config = config | {"dataset": str(write_jsonl(tmp_path / "tags.jsonl", TAGGED)), "learning_rate": 1e-3}
    config |= {"max_steps": 24, "eval_steps": 12, "save_steps": 24}
    run = train_here(workspace, config | {"model_name_or_path": str(model) if is_decoder else without_dropout})
    assert finished(run)["best"]["metric"] == "eval_micro_f1"
    assert (stored_options(run).label_separator, stored_options(run).trains_adapter) == (";", is_decoder)
    assert answers(run) == [*TAGS.values()]
    assert (label_head_of(classifier_of(run).loaded.model).folded()[1] is None) == is_decoder
    further = {"model_name_or_path": str(run.path), "dataset": str(write_jsonl(tmp_path / "new.jsonl", THINGS))}
    assert answers(train_here(workspace, config | further | {"max_steps": 2, "val_size": 0})) == COLOURS


@pytest.mark.parametrize("values", [{"lora_rank": 4}, {"quantization_bit": 4}, {"finetuning_type": "freeze"}])
def test_other_methods_train_too(workspace, config, model, values):
    base = {"model_name_or_path": str(model)} if "quantization_bit" in values else {}
    run = train_here(workspace, config | base | values | {"max_steps": 2})
    assert 0 < finished(run)["trainable_parameters"] < finished(run)["parameters"]
    assert answers(run) == COLOURS


@pytest.mark.parametrize(
    ("accuracies", "losses", "stops"),
    [((0.5, 0.6, 0.7), (1, 2, 3), False), ((0.7, 0.6, 0.5), (3, 2, 1), True), ((1, 1, 1), (3, 2, 1), False)],
)
def test_early_stopping_goes_by_accuracy_and_then_by_the_loss(tmp_path, accuracies, losses, stops):
    run = RunFolder(tmp_path)
    events = enumerate(zip(accuracies, losses, strict=True), 1)
    write_jsonl(run.trainer_log, [{"current_steps": n, "eval_accuracy": a, "eval_loss": b} for n, (a, b) in events])
    options = Options.partial(stage="classify", early_stopping_steps=2)
    assert ValidationHistory(SimpleNamespace(run=run), options).out_of_patience == stops


def test_weighing_rare_labels_leaves_the_probabilities_at_their_true_shares(
    workspace, config, without_dropout, tmp_path
):
    rows = [{"prompt": "Box", "response": "rare" if n < 2 else "common"} for n in range(20)]
    values = {"dataset": str(write_jsonl(tmp_path / "uneven.jsonl", rows)), "per_device_train_batch_size": 20}
    values |= {"model_name_or_path": without_dropout, "val_size": 0, "max_steps": 30, "save_steps": 30}
    run = train_here(workspace, config | values)
    assert classifier_of(run).probabilities(["Box"])[0] == pytest.approx([0.9, 0.1], abs=0.02)


@pytest.mark.parametrize(
    ("kind", "limit"),
    [("distilbert", 64), ("roberta", 62), ("xlm-roberta", 62), ("mpnet", 62), ("modernbert", 64), ("deberta-v2", 64)],
)
def test_each_encoder_takes_its_longest_text_beside_a_short_one(kind, limit, tmp_path):
    folder = make_encoder(tmp_path, kind, "AutoModelForSequenceClassification")
    model = load_model(ModelSource(str(folder), folder, None, False), "float32")
    assert context_limit(model.config) == limit
    short, long = Encoded([5, 6, 7], []), Encoded([8] * limit, [])
    together = all_pooled_states(model, [short, long])
    assert together[0].numpy() == pytest.approx(all_pooled_states(model, [short])[0].numpy(), abs=1e-5)
    assert not overflows(model, [short])
    assert ModelShape.of(model.config.to_dict()).parameters == pytest.approx(model.num_parameters(), rel=0.15)


def test_a_tokenizer_that_comes_only_as_a_sentencepiece_file_is_read(tmp_path):
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    file = tmp_path / "spm.model"
    pieces = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "minloglevel": 2}
    pieces |= {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    with file.open("wb") as writer:
        texts = (row["prompt"] for row in THINGS)
        SentencePieceTrainer.train(sentence_iterator=texts, model_writer=writer, vocab_size=36, **pieces)
    (tmp_path / "config.json").write_text('{"model_type": "deberta-v2"}')  # as DeBERTa-v3 is published
    options = Options.partial(model_name_or_path=str(tmp_path), stage="classify")
    encoder, _ = initial_encoder(ModelSource.saved_in(tmp_path, options), options, None)
    ids = encoder.prompt_ids(Conversation([{"role": "user", "content": TEXTS[0]}]))
    assert ids == [1, *SentencePieceProcessor(str(file)).encode(TEXTS[0]), 2]


@pytest.mark.parametrize("is_multi", [False, True])
def test_calibration_recovers_the_temperature_of_overconfident_logits(is_multi):
    torch.manual_seed(0)
    logits = 2 * torch.randn(2000, 4)
    targets = logits.sigmoid().bernoulli() if is_multi else torch.eye(4)[logits.softmax(1).multinomial(1)[:, 0]]
    settings = ClassifierSettings(LabelSet.of("abcd", is_multi), "mean", 64)
    assert calibrate(settings, 3 * logits, targets).temperature == pytest.approx(3, rel=0.1)


def test_a_few_rows_that_are_all_right_hardly_move_the_temperature():
    settings = ClassifierSettings(LabelSet.of("abcd"), "mean", 64)
    targets = torch.eye(4).repeat(3, 1)
    assert 0.95 < calibrate(settings, 4 * targets, targets).temperature < 1


def test_the_defaults_follow_the_model_and_give_way_to_the_user():
    def method(model_config, **values):
        options = Options.partial(**{"stage": "classify"} | values)
        return with_stage_defaults(options, model_config).finetuning_type

    small = SMOL | {"model_type": "bert"}
    assert method(small) == "full"
    assert method(small | {"num_hidden_layers": 200}) == method(SMOL) == "lora"
    assert method(small, finetuning_type="lora") == method(small, quantization_bit=4) == "lora"
    assert Draft("stage: classify\n").with_entry("finetuning_type", "lora").values["finetuning_type"] == "lora"


def test_a_long_text_does_not_pad_the_short_ones():
    sequences = [Encoded([1] * length, []) for length in (60, 12, 11, 10, 9)]
    assert [*map(len, split_by_length(sequences, 64))] == [1, 4]
    assert split_by_length(sequences, 2048) == [sequences]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_onednn_gives_the_states_and_gradients_of_stock_layers(without_dropout, monkeypatch):
    monkeypatch.setattr(products, "PREFER_ONEDNN", True)
    stock, swapped = (AutoModel.from_pretrained(without_dropout, add_pooling_layer=False) for _ in range(2))
    products.use_onednn(swapped)
    assert not any(type(module) is torch.nn.Linear for module in swapped.modules())

    sequences = [Encoded([2, 7, 9, 11, 3], []), Encoded([2, 8, 3], [])]
    expected, states = (pooled_states(model, sequences) for model in (stock, swapped))
    for pooled in (expected, states):
        pooled[:, :3].sum().backward()

    torch.testing.assert_close(states, expected)
    for weight, stock_weight in zip(swapped.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(weight.grad, stock_weight.grad, atol=1e-4, rtol=1e-4)
