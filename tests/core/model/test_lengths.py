"""`cutoff_len: auto`, and what becomes of examples that are longer than the cutoff."""

import json
from itertools import islice

import pytest
from transformers import AutoConfig

from core.check.start import start_check
from core.config.compat.fms import translate
from core.config.compat.llamafactory import from_llamafactory
from core.config.yaml_text import read_config
from core.data import cache
from core.data.stream import Stream
from core.hardware import Machine
from core.model import inputs
from core.model.forecast import forecast
from core.model.lengths import evaluation_cutoff, memory_limit
from core.model.source import fetch_config_and_tokenizer
from core.scheduler import queue
from core.sweeps.control import start_sweep
from core.train.dataset import TrainingData
from core.train.lengths import with_recorded_lengths
from tests.core.data.using import options_for
from tests.driving import ANYWHERE, curve, finished, launching_here, resume_here, train_here, work
from tests.tiny import LLAMA_8B, ROWS, make_encoder_decoder, make_model, write_jsonl


def words(tokens):
    """A text of that many tokens: the tiny tokenizer has no merge for this letter."""
    return "Z" * tokens


def long_row(tokens):
    return {"prompt": "a", "response": words(tokens)}


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("roomy"), max_position_embeddings=131_072)


@pytest.fixture
def prepared(roomy, tmp_path):
    def prepared(*sets, model=roomy, **values):
        files = [
            write_jsonl(tmp_path / f"{n}.jsonl", rows) if isinstance(rows, list) else rows
            for n, rows in enumerate(sets)
        ]
        options = options_for(files, model_name_or_path=str(model), **values)
        return options, inputs.prepare_inputs(options, fetch_config_and_tokenizer(options), lambda *_: None)

    return prepared


@pytest.fixture
def encodings(monkeypatch):
    """Has an entry for each time that a dataset is tokenized."""
    calls = []
    original = cache.encode_entries
    monkeypatch.setattr(cache, "encode_entries", lambda *arguments: calls.append(1) or original(*arguments))
    return calls


def sequences(result):
    examples = result.data.examples
    return [sequence for example in range(examples.starts[-1]) for sequence in examples.sequences_of(example)]


def dropped(result):
    return [row for encoded in result.data.examples.sets for row in encoded.dropped]


def test_long_rows_train_whole_and_short_ones_keep_the_usual_cutoff(prepared):
    _, result = prepared([long_row(2400 + n) for n in range(10)])
    assert [sequence.trained_tokens for sequence in sequences(result)] == [2401 + n for n in range(10)]
    assert (result.data.cutoff, result.audit.refusal) == (sequences(result)[-1].length, None)
    assert prepared(ROWS)[1].data.cutoff == 2048


@pytest.mark.parametrize(("stage", "block"), [("sft", 4096), ("pt", 2048)])
def test_a_document_is_split_into_blocks_and_loses_no_token(prepared, tmp_path, stage, block):
    (tmp_path / "a.md").write_text("# Title\n\n" + words(19_000))
    _, result = prepared(tmp_path / "a.md", stage=stage)
    blocks = sequences(result)
    trained = [label for sequence in blocks for label in sequence.labels if label != -100]
    assert result.encoder.decode(trained) == " Title\n\n" + words(19_000) + "<|im_end|>"
    assert max(sequence.length for sequence in blocks) == result.data.cutoff == block


def test_the_resolved_lengths_give_the_same_tokens_from_the_same_cache(prepared, encodings):
    sets = ([long_row(6001), *ROWS[:3]], [{"text": words(9001)}])
    _, first = prepared(*sets)
    _, again = prepared(*sets, cutoff_len=first.data.cutoff, block_size=4096)
    assert (len(encodings), again.data.examples.sets) == (2, first.data.examples.sets)
    _, shorter = prepared(*sets, cutoff_len=5000)
    assert (len(encodings), len(dropped(shorter)), sequences(shorter)[-2].length) == (4, 1, 5000)
    assert not dropped(prepared(*sets, cutoff_len=7000)[1])


def test_one_long_row_does_not_enlarge_the_packs(prepared):
    options, result = prepared(
        [*[long_row(480)] * 12, long_row(9000)], packing=True, train_sampling_strategy="sequential"
    )
    assert [len(pack["input_ids"]) for pack in TrainingData.of(result, options).train] == [4, 4, 4, 1]


TURNS = [("user", "a"), ("assistant", "b"), ("user", "c"), ("assistant", words(600))]
PAIR = {"prompt": "a", "chosen": "b", "rejected": "c"}
OVERLONG = {
    "answer": ({}, ROWS[0], long_row(600)),
    "last turn": ({}, {"messages": [{"role": role, "content": text} for role, text in TURNS[:2]]},
                  {"messages": [{"role": role, "content": text} for role, text in TURNS]}),
    "row template": ({"data_formatter_template": "{{prompt}}: {{response}}"}, ROWS[0], long_row(600)),
    "token ids": ({}, {"input_ids": [5, 6], "labels": [-100, 6]},
                  {"input_ids": [5] * 600, "labels": [-100] * 9 + [5] * 591}),
    "dpo": ({"stage": "dpo"}, PAIR, PAIR | {"rejected": words(600)}),
    "rm": ({"stage": "rm"}, PAIR, PAIR | {"chosen": words(600)}),
    "kto": ({"stage": "kto"}, PAIR, PAIR | {"rejected": words(600)}),
    "grpo": ({"stage": "grpo"}, ROWS[0], {"prompt": words(600), "response": "a"}),
}  # fmt: skip


@pytest.mark.parametrize(("values", "short", "long"), OVERLONG.values(), ids=OVERLONG)
def test_a_row_that_would_be_cut_is_left_out_with_the_length_that_keeps_it(prepared, values, short, long):
    _, result = prepared([short, long], cutoff_len=200, **values)
    [row] = dropped(result)
    assert (row.row, row.code, result.audit.refusal) == (2, "over_cutoff", None)
    [problem] = [finding.problem for finding in result.audit.findings if finding.problem.code == "cutoff_short"]
    assert str(problem.values["needed"]) in row.reason.english
    assert not dropped(prepared([short, long], cutoff_len=problem.values["needed"], **values)[1])


def test_an_encoder_decoder_fits_its_data_up_to_a_bound_of_its_own(prepared, tmp_path):
    make_encoder_decoder(tmp_path / "t5")
    _, result = prepared([long_row(2400), long_row(5000)], model=tmp_path / "t5")
    assert ([sequence.trained_tokens for sequence in sequences(result)], len(dropped(result))) == ([2401], 1)


def test_losing_many_rows_refuses_the_run_and_names_what_binds(prepared, model, monkeypatch):
    rows = [*ROWS[:6], *[long_row(1500)] * 6]
    assert prepared(rows, model=model)[1].audit.refusal.code == "context_short"
    assert prepared(rows, cutoff_len=1024)[1].audit.refusal.code == "cutoff_short"
    monkeypatch.setattr(inputs, "memory_limit", lambda *_: 1024)
    assert prepared(rows)[1].audit.refusal.code == "memory_short"
    assert prepared(rows, long_examples="drop")[1].audit.refusal is None
    assert not dropped(prepared(rows, cutoff_len=2000)[1])


def test_a_stream_has_room_for_longer_rows_than_its_first(prepared, monkeypatch):
    monkeypatch.setattr(cache, "STREAM_AUDIT_ROWS", 2)
    rows = [long_row(3000), long_row(10), long_row(5000), long_row(9000), long_row(20)]
    options, result = prepared(rows, streaming=True, max_steps=1, train_sampling_strategy="sequential")
    streamed = islice(Stream(result.data, options, result.encoder), 4)
    assert [sequence.trained_tokens for sequence, _ in streamed] == [3001, 11, 5001, 21]


def test_the_memory_limit_follows_the_card_and_the_method():
    def limit(gib, **values):
        return memory_limit(options_for(**values), LLAMA_8B, Machine("a GPU", gib, 8))

    assert limit(24) < limit(24, quantization_bit=4) < limit(80, quantization_bit=4)
    assert limit(24, flash_attn="disabled") < limit(24) == 2 * limit(24, stage="rm")
    assert limit(80, gpu_memory_fraction=0.3) == limit(24)
    assert limit(4) == 2048


def test_the_memory_limit_counts_an_adapter_on_the_experts():
    moe = LLAMA_8B | {"num_experts": 64, "num_experts_per_tok": 4, "moe_intermediate_size": 768}
    limits = [
        memory_limit(options_for(lora_experts=adapted, lora_rank=32), moe, Machine("a GPU", 80, 8))
        for adapted in (True, False)
    ]
    assert limits[0] < limits[1]


def test_the_forecast_is_for_the_lengths_that_will_be_trained(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(LLAMA_8B | {"max_position_embeddings": 131_072}))
    (tmp_path / "model.safetensors").touch()
    options = options_for(model_name_or_path=str(tmp_path))
    machine = Machine("a GPU", 24, 8)
    assert forecast(options, machine, [20_000]).longest == 5040
    assert forecast(options, machine, [80_000], is_plain_text=True).longest == 4096
    assert forecast(options, machine, [200] * 9 + [400_000]).plan.fits
    assert not forecast(options, machine, [400_000] * 10).plan.fits


def test_other_data_is_evaluated_up_to_the_models_limit(roomy):
    assert evaluation_cutoff(options_for(cutoff_len=2048), AutoConfig.from_pretrained(roomy)) == 131_072


def test_configs_of_other_tools_keep_their_length_and_truncate():
    llamafactory, _ = from_llamafactory({"do_train": True})
    fms, _ = translate({"output_dir": "a", "training_data_path": "b"}, 0, False)
    assert (llamafactory["cutoff_len"], llamafactory["long_examples"]) == (2048, "truncate")
    assert (fms["cutoff_len"], fms["long_examples"]) == (4096, "truncate")
    assert from_llamafactory({"do_train": True, "cutoff_len": 64})[0]["cutoff_len"] == 64


def test_a_check_its_run_and_a_resume_agree_whatever_memory_is_free(
    workspace, config, tmp_path, encodings, monkeypatch
):
    monkeypatch.setattr(inputs, "memory_limit", lambda options, *_: 256 if options.lora_rank == 4 else 512)
    rows = write_jsonl(tmp_path / "long.jsonl", [*ROWS[:8], long_row(300)])
    config |= {"dataset": str(rows), "lora_rank": 4, "max_steps": 3}
    with launching_here():
        report = work(start_check(workspace, config, ANYWHERE)).results()
    run = train_here(workspace, config, stop_when=lambda job: job.run.trainer_log.exists() and curve(job.run))
    assert run.current_record().state == "aborted"
    monkeypatch.setattr(inputs, "memory_limit", lambda *_: 128)
    finished(resume_here(run))
    assert (report["cutoff_len"], read_config(run.resolved)["cutoff_len"], len(encodings)) == (256, "256", 1)
    other_rank = with_recorded_lengths(options_for(), run.read_record())
    assert (other_rank.cutoff_len, other_rank.block_size) == (256, 256)


def test_a_sweeps_trials_share_the_cutoff_of_the_one_that_needs_most_memory(workspace, config, monkeypatch):
    monkeypatch.setattr(inputs, "memory_limit", lambda options, *_: 256 if options.lora_rank == 8 else 512)
    with launching_here():
        sweep = start_sweep(workspace, config | {"sweep": {"lora_rank": ["4", "8"]}, "max_steps": 1}, ANYWHERE)
        while live := sweep.status().live:
            work(live[0].run)
            queue.advance(workspace)
    assert [read_config(trial.run.resolved)["cutoff_len"] for trial in sweep.status().trials] == ["256", "256"]


def test_rope_scaling_extends_the_context_as_far_as_the_data_needs(workspace, config, tmp_path):
    config |= {"rope_scaling": "yarn", "max_steps": 1, "finetuning_type": "full", "eval_samples": 0}
    run = train_here(workspace, config | {"dataset": str(write_jsonl(tmp_path / "a.jsonl", [long_row(900)]))})
    finished(run)
    assert AutoConfig.from_pretrained(run.path).rope_parameters["factor"] == 2
    needless = read_config(train_here(workspace, config).resolved)
    assert (needless["cutoff_len"], needless["rope_scaling"]) == ("512", None)
