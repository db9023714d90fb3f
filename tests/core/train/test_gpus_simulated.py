"""Whole runs with default options, on the stand-ins for an H100, a T4 and a Mac."""

import gc
import math
import weakref
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from core.config.job_options import Sampling
from core.data.tokens.encoded import Encoded
from core.inference.generation import Chat, in_prompt_order
from core.inference.loading import load_generators
from core.inference.static_batches import StaticBatches
from core.model.overflow import Float16Overflow
from core.runs.checkpoints import complete_checkpoints
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from core.train import job as training_job
from core.train.callbacks.finite import FiniteCallback
from core.train.fast import attention
from core.train.fast.compiled import watch_layers
from core.train.fast.path import FastPath
from core.train.parallel.data_parallel import DataParallelGroup
from core.train.trainer import BaseTrainer
from tests.driving import curve, evaluate_here, export_here, finished, resume_here, train_here, warning_codes
from tests.gpu_stand_ins import H100, T4, Card, play, play_mac
from tests.tiny import ROWS, make_encoder_decoder, make_model, write_jsonl

GREEDY = Sampling(max_new_tokens=6, temperature=0)


@pytest.fixture
def config(config):
    del config["use_cpu"]
    return config | {"max_steps": 4, "eval_samples": 1}


def on_cpu(workspace, config):
    return train_here(workspace, config | {"use_cpu": True})


def precision_of(run):
    options = stored_options(run)
    return options.dtype, options.bf16, options.fp16


def assert_alike(run, expected, rel):
    finished(run)
    for key in ("loss", "grad_norm", "eval_loss"):
        assert dict(curve(run, key)) == pytest.approx(dict(curve(expected, key)), rel=rel), key


def loud_gemma(folder):
    """As in the real Gemma 3, a norm writes more than float16 holds into the residual stream."""
    model = AutoModelForCausalLM.from_pretrained(make_model(folder, "gemma3_text", head_dim=8))
    model.model.layers[0].post_feedforward_layernorm.weight.data[:2] = 60_000
    model.save_pretrained(folder)
    return folder


def loud_t5(folder):
    """T5 clamps what overflows, so that its loss stays finite."""
    model = AutoModelForSeq2SeqLM.from_pretrained(make_encoder_decoder(folder))
    model.encoder.block[0].layer[0].SelfAttention.o.weight.data *= 80_000
    model.save_pretrained(folder)
    return folder


def loud_at(folder, character):
    """A Llama whose first MLP overflows float16 only where it reads this character."""
    model = AutoModelForCausalLM.from_pretrained(make_model(folder))
    [token] = AutoTokenizer.from_pretrained(folder).encode(character)
    layer, embeddings = model.model.layers[0], model.model.embed_tokens.weight.data
    embeddings[:, 0] = layer.self_attn.o_proj.weight.data[0] = 0
    embeddings[token, 0] = 100
    layer.mlp.gate_proj.weight.data[0, 0] = layer.mlp.up_proj.weight.data[0, 0] = 60
    model.save_pretrained(folder)
    return folder


def test_an_h100_trains_in_bfloat16_through_the_variable_length_kernel(workspace, config, monkeypatch, tmp_path):
    windowed = make_model(tmp_path / "mistral", "mistral", sliding_window=6)
    config |= {"model_name_or_path": str(windowed)}
    expected = on_cpu(workspace, config)
    calls = play(H100, monkeypatch)
    monkeypatch.setattr(attention, "_attention_by_sequence", None)
    run = train_here(workspace, config)
    assert_alike(run, expected, rel=3e-2)
    assert (precision_of(run), warning_codes(run)) == (("bfloat16", True, False), warning_codes(expected))
    assert run.current_record().execution["path"] == "fast" and calls["varlen backward"] >= 2 * 4
    assert finished(export_here(run, tmp_path / "merged"))["dtype"] == "bfloat16"


def test_a_long_run_on_an_h100_trains_through_compiled_and_checkpointed_layers(workspace, config, monkeypatch):
    config |= {"lora_target": "v_proj", "val_size": 0}  # Each adapted layer and each mode takes seconds to trace.
    expected = on_cpu(workspace, config)
    calls = play(H100, monkeypatch)
    monkeypatch.setattr("core.train.resolve._WORTH_COMPILING_SECONDS", 0)
    compute = FastPath.compute
    layers, graphs = [], []

    def watched(path, model, sequences):
        if not model.training:
            return compute(path, model, sequences)
        before = calls["graphs"]
        with watch_layers(model) as were_compiled:
            output = compute(path, model, sequences)
        layers.extend(were_compiled)
        graphs.append(calls["graphs"] - before)
        return output

    monkeypatch.setattr(FastPath, "compute", watched)
    run = train_here(workspace, config | {"checkpointed_layers": 1})
    assert_alike(run, expected, rel=3e-2)
    assert run.current_record().execution["compiled"] and layers == [True] * 2 * (1 + 4)  # the trial, and each step
    assert calls["graphs"] == calls["graphs with varlen"] > 0, "A layer is one graph, with no break."
    assert sum(graphs[2:]) == 0, "New shapes need no new graph."


@pytest.mark.parametrize("values", [{}, {"quantization_bit": 4}], ids=["lora", "qlora"])
def test_a_t4_trains_in_float16_with_a_loss_scale(workspace, config, monkeypatch, tmp_path, values):
    expected = on_cpu(workspace, config | values)
    calls = play(T4, monkeypatch)
    run = train_here(workspace, config | values)
    assert_alike(run, expected, rel=1e-2)
    assert (precision_of(run), warning_codes(run)) == (("float16", False, True), warning_codes(expected))
    assert run.current_record().execution["path"] == "fast" and not calls["varlen"]
    assert torch.load(complete_checkpoints(run)[-1].path / "scaler.pt")["scale"] == 2**16
    assert {each.dtype for each in load_file(run.path / "adapter_model.safetensors").values()} == {torch.float32}
    assert finished(export_here(run, tmp_path / "merged"))["dtype"] == "float16"


@pytest.mark.parametrize("make", [loud_gemma, loud_t5])
def test_a_model_that_overflows_float16_gets_float32_on_a_t4(workspace, config, monkeypatch, tmp_path, make):
    config |= {"model_name_or_path": str(make(tmp_path / "loud")), "max_steps": 2}
    expected = on_cpu(workspace, config)
    play(T4, monkeypatch)
    run = train_here(workspace, config)
    assert_alike(run, expected, rel=1e-4)
    assert precision_of(run) == ("float32", False, False)
    assert warning_codes(run) == ["float16_left", *warning_codes(expected)]
    assert run.current_record().auto["fp16"]["code"] == "overflows"

    error = train_here(workspace, config | {"fp16": True}).current_record().error
    assert (error["code"], error["field"]) == ("float16_overflows", "fp16")
    error = export_here(run, tmp_path / "half", export_dtype="float16").current_record().error
    assert (error["code"], error["field"]) == ("export_overflows", "export_dtype")


def test_where_float32_would_not_fit_the_weights_are_bfloat16(workspace, config, monkeypatch, tmp_path):
    config |= {"model_name_or_path": str(loud_gemma(tmp_path / "loud")), "max_steps": 1, "max_tokens_per_pass": 768}
    play(Card("A tiny T4", 1e-4, T4.capability), monkeypatch)
    run = train_here(workspace, config)
    finished(run)
    assert (precision_of(run), run.current_record().execution["path"]) == (("bfloat16", False, False), "fast")


def test_an_overflow_that_shows_late_goes_on_in_float32_from_the_last_checkpoint(
    workspace, config, monkeypatch, tmp_path
):
    rows = [*ROWS[:26], {"prompt": "What colour is ~?", "response": "It is red."}, *ROWS[26:]]
    config |= {"model_name_or_path": str(loud_at(tmp_path / "loud", "~")), "max_steps": 6, "save_steps": 2}
    config |= {"dataset": str(write_jsonl(tmp_path / "late.jsonl", rows)), "train_sampling_strategy": "sequential"}
    config |= {"eval_dataset": str(write_jsonl(tmp_path / "held.jsonl", [ROWS[0] | {"prompt": "And box Z?"}]))}
    expected = on_cpu(workspace, config)
    play(T4, monkeypatch)
    make_trainable = training_job.make_trainable
    bases, were_alive = [], []

    def note_models(job, loaded, *rest):
        gc.collect()
        were_alive.extend(base() is not None for base in bases)
        bases.append(weakref.ref(loaded.base))
        return make_trainable(job, loaded, *rest)

    monkeypatch.setattr(training_job, "make_trainable", note_models)
    run = train_here(workspace, config, stop_when=lambda job: len(bases) == 2 and len(curve(job.run)) == 5)
    assert (run.current_record().state, were_alive) == ("aborted", [False])
    assert precision_of(run) == ("float32", False, False) and "float16_left" in warning_codes(run)
    assert [each.progress()["outputs"]["in_float16"] for each in complete_checkpoints(run)][::2] == [True, False]
    assert_alike(resume_here(run), expected, rel=1e-2)
    assert finished(export_here(run, tmp_path / "early", checkpoint=2))["as_trained"]

    error = train_here(workspace, config | {"fp16": True}).current_record().error
    assert (error["code"], error["values"]["step"]) == ("float16_overflowed_step", "4")


@pytest.mark.parametrize(("factor", "dtype"), [(2**8, "float16"), (2**30, "float32")])
def test_no_step_is_skipped_because_its_gradients_overflow(workspace, config, monkeypatch, factor, dtype):
    """The first needs a lower loss scale. For the second, none is low enough."""
    config |= {"max_steps": 2, "val_size": 0}
    expected = on_cpu(workspace, config)
    play(T4, monkeypatch)
    backward = DataParallelGroup.backward

    def magnified(group, loss):
        backward(group, loss * (factor if group._accelerator.scaler else 1))

    monkeypatch.setattr(DataParallelGroup, "backward", magnified)
    run = train_here(workspace, config)
    finished(run)
    assert precision_of(run)[0] == dtype and curve(run, "total_tokens") == curve(expected, "total_tokens")
    assert dict(curve(run)) == pytest.approx(dict(curve(expected)), rel=1e-3) and len(curve(run, "grad_norm")) == 2


def test_a_sharded_run_fails_once_its_scaler_has_skipped_every_step_for_long():
    callback, arguments = FiniteCallback(uses_float16=True), SimpleNamespace(fp16=True)
    for norm in [math.inf] * 20 + [1.0] + [math.nan] * 20:
        callback.on_log(arguments, SimpleNamespace(global_step=1), None, {"loss": 1.0, "grad_norm": norm})
    with pytest.raises(Float16Overflow):
        callback.on_log(arguments, SimpleNamespace(global_step=1), None, {"loss": 1.0, "grad_norm": math.inf})


def answers(folder, *questions, **settings):
    [generator] = load_generators(ModelRef.of_model(str(folder), False), with_base=True).values()
    chats = [Chat([{"role": "user", "content": question}]) for question in questions]
    return generator.model, [each.token_ids for each in in_prompt_order(generator.generate(chats, GREEDY, **settings))]


def test_chat_and_serve_leave_float16_at_the_start_or_at_the_prompt_that_overflows(monkeypatch, tmp_path, capsys):
    gemma, llama = loud_gemma(tmp_path / "gemma"), loud_at(tmp_path / "llama", "~")
    cases = [(gemma, "Hello"), (llama, "Hello"), (llama, "What is ~?")]
    expected = [answers(*case)[1] for case in cases]
    play(T4, monkeypatch)
    for case, tokens, overflows in zip(cases, expected, (True, False, True), strict=True):
        model, answer = answers(*case)
        assert (answer, model.dtype) == (tokens, torch.float32 if overflows else torch.float16)
        assert ("overflow float16" in capsys.readouterr().err) == overflows


def test_an_answer_that_overflows_after_it_began_to_stream_goes_on_in_float32(model, monkeypatch):
    play(T4, monkeypatch)
    [generator] = load_generators(ModelRef.of_model(str(model), False), with_base=True).values()

    pieces = []

    def overflow_from_now_on(index, piece):
        pieces.append(piece)
        generator.model.model.norm.weight.data.fill_(60_000)

    [completion] = generator.generate([Encoded([5, 6, 7], [])], GREEDY, on_text=overflow_from_now_on)
    assert generator.model.dtype == torch.float32 and len(completion.token_ids) == GREEDY.max_new_tokens
    assert "".join(pieces).rstrip("\ufffd").strip() == completion.text.rstrip("\ufffd").strip()


def test_evaluate_leaves_float16_at_a_row_that_overflows(workspace, config, monkeypatch, tmp_path):
    config |= {"model_name_or_path": str(loud_at(tmp_path / "loud", "~")), "max_steps": 1}
    rows = write_jsonl(tmp_path / "odd.jsonl", [{"prompt": f"Box ~{n}?", "response": "It is red."} for n in range(3)])
    with monkeypatch.context() as patch:
        play(T4, patch)
        run = train_here(workspace, config)
        evaluation = evaluate_here(workspace, run, eval_dataset=str(rows), max_new_tokens=3)
    assert precision_of(run)[0] == "float16" and "float16_left" in warning_codes(evaluation)
    expected = finished(evaluate_here(workspace, run, eval_dataset=str(rows), max_new_tokens=3))
    for name in ("base", "tuned"):
        losses = [summary["measures"]["loss"][name]["value"] for summary in (finished(evaluation), expected)]
        assert losses[0] == pytest.approx(losses[1], rel=1e-2)


@pytest.fixture
def shapes_seen():
    """The lengths of the tokens that are embedded, and of the keys that are attended to."""
    seen = set()

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if function is torch.nn.functional.scaled_dot_product_attention:
                seen.add(args[1].shape[-2])
            elif function is torch.nn.functional.embedding:
                seen.add(args[0].shape[-1])
            return function(*args, **kwargs or {})

    return Recorder(), seen


BUCKETS = {16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768}


@pytest.mark.parametrize("fast_path", [True, False])
def test_a_mac_trains_on_few_shapes_with_the_same_losses(workspace, config, monkeypatch, shapes_seen, fast_path):
    config |= {"fast_path": fast_path, "eval_samples": 0}
    expected = on_cpu(workspace, config)
    calls = play_mac(monkeypatch)
    recorder, seen = shapes_seen
    accumulate = BaseTrainer.accumulate_gradients
    monkeypatch.setattr(BaseTrainer, "accumulate_gradients", lambda *a: recorded(recorder, accumulate, *a))
    run = on_cpu(workspace, config)
    assert_alike(run, expected, rel=1e-4)
    assert curve(run, "accuracy") == curve(expected, "accuracy")
    assert run.current_record().execution["path"] == ("fast" if fast_path else "stock")
    assert seen and seen <= BUCKETS and calls["emptied"] >= 4


def recorded(recorder, function, *arguments):
    with recorder:
        return function(*arguments)


@pytest.mark.parametrize("kind", ["llama", "mistral", "gpt2"])
def test_a_mac_generates_the_same_tokens_on_few_shapes(monkeypatch, tmp_path, shapes_seen, kind):
    folder = make_model(tmp_path, kind, **({"sliding_window": 16} if kind == "mistral" else {}))
    questions = [row["prompt"] for row in ROWS[:3]]
    _, expected = answers(folder, *questions)
    calls = play_mac(monkeypatch)
    recorder, seen = shapes_seen
    sample = StaticBatches._sample
    monkeypatch.setattr(StaticBatches, "_sample", lambda *a: recorded(recorder, sample, *a))
    assert answers(folder, *questions)[1] == expected
    assert {1} < seen <= {1, *BUCKETS} and calls["emptied"] == 1
