"""Steps that are replayed as CUDA graphs equal eager ones, or are not replayed."""

import random
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from torch.nn.parallel import DistributedDataParallel
from transformers import AutoModelForCausalLM

from core.data.tokens.encoded import Encoded
from core.train.fast import graphs as graphs_module
from core.train.fast.flat import flatten
from core.train.fast.graph_sizes import MAX_GRAPHS, BatchSize, choose_sizes
from core.train.fast.graphs import DecoderGraphs
from core.train.fast.path import FastPath
from core.train.fast.selfcheck import capture_and_compare
from core.train.parallel.data_parallel import DataParallelGroup
from core.train.stages.kto import KtoTrainer
from core.train.trainer import BaseTrainer
from tests import gpu_stand_ins
from tests.driving import curve, finished, train_here, warning_codes
from tests.gpu_stand_ins import H100, play
from tests.graph_stand_in import Graph, HostWaits, play_graphs
from tests.tiny import PAIRS, VERDICTS, make_model, write_jsonl

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
CPU = torch.device("cpu")
SIZES = [BatchSize(48, 96, 8, 32), BatchSize(96, 160, 12, 48)]


def batch(seed, *lengths, prefix=0):
    draw = partial(random.Random(seed).choices, range(300))
    start = draw(k=prefix)
    return [Encoded(start + draw(k=length), [(2, prefix + length, 1.0)]) for length in lengths]


CHECKED = [batch(0, 9, 14, 7, prefix=5), batch(1, 30, 21, 33, prefix=6)]
OTHERS = [batch(2, 40, 35, 8), batch(3, 4), batch(4, 5, 5, 6, 9, prefix=8), batch(5, 70, 60)]  # The last fits no size.


@pytest.fixture
def calls(monkeypatch):
    play(H100, monkeypatch)
    monkeypatch.setattr("core.train.capture._SAMPLED_MICRO_BATCHES", 8)
    return play_graphs(monkeypatch)


@pytest.fixture
def config(config):
    del config["use_cpu"]
    sizes = {"max_steps": 2, "per_device_train_batch_size": 3, "val_size": 0, "eval_samples": 0}
    return config | sizes | {"lora_target": "v_proj"}


class Trained:
    """A model on the fast path, with graphs that are yet to be captured."""

    def __init__(self, folder, device="cpu", dropout=0.0, is_full=False, checkpoints=False, **loading):
        dtype = torch.float32 if is_full else torch.bfloat16
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, **loading).to(device)
        if checkpoints:
            self.model.activation_checkpointing_enable({"use_reentrant": False})
        if not is_full:
            tuner = LoraConfig(r=4, target_modules=["v_proj", "up_proj"], init_lora_weights=False, lora_dropout=dropout)
            self.model = get_peft_model(self.model, tuner)
        self.path = FastPath(self.model.train(), autocast=True)
        self.path.set_enabled(True)
        self.autocast = partial(torch.autocast, device, torch.bfloat16)
        self.graphs = self.path.graphs = DecoderGraphs(self.path.base, SIZES, self.autocast)
        self.weights = [weight for weight in self.model.parameters() if weight.requires_grad]

    def capture(self):
        capture_and_compare(self.path, self.graphs, self.model, CHECKED)
        return self

    def loss(self, sequences):
        with self.autocast():
            return self.path.token_loss(self.model, sequences).loss

    def gradient(self):
        gradient = torch.cat([weight.grad.flatten() for weight in self.weights])
        self.model.zero_grad()
        return gradient

    def step(self, micro_batches, scale=1.0):
        losses = []
        for sequences in micro_batches:
            losses.append(self.loss(sequences))
            (scale * losses[-1]).backward()
        return torch.stack(losses).detach(), self.gradient()

    def assert_replays_eager_steps(self, share):
        """Over two updates, with an eager micro-batch before the replayed ones and after, at two loss scales."""
        for micro_batches, scale in ((OTHERS, 1.0), (OTHERS[::-1], 64.0)):
            for weight in self.weights:
                weight.data *= 1.1
            with self.graphs.suspended():
                expected = self.step(micro_batches, scale)
            for actual, eager in zip(self.step(micro_batches, scale), expected, strict=True):
                assert (actual - eager).norm() < share * eager.norm()


@pytest.mark.parametrize("settings", [{"checkpoints": True}, {"is_full": True}], ids=str)
def test_replays_give_the_eager_gradient_for_other_inputs_and_weights(tmp_path, calls, settings):
    folder = make_model(tmp_path, "mistral", sliding_window=12, tie_word_embeddings=True)
    trained = Trained(folder, **settings).capture()
    assert (calls["captures"], calls["replays"]) == (4, 4)
    trained.assert_replays_eager_steps(share=0.01)
    assert (calls["captures"], calls["replays"]) == (4, 4 + 2 * 2 * 3)


def test_each_replay_draws_new_dropout_masks_from_the_seed(model, calls):
    trained = Trained(model, dropout=0.3).capture()
    losses = []
    for _ in range(2):
        torch.manual_seed(5)
        losses.append(trained.step([OTHERS[1]] * 2)[0].tolist())
    assert losses[0] == losses[1] and losses[0][0] != losses[0][1]


def test_a_second_forward_pass_leaves_the_activations_of_the_first_and_moved_weights_are_noticed(model, calls):
    trained = Trained(model).capture()
    with trained.graphs.suspended():
        _, expected = trained.step(OTHERS[:2])
    trained.loss(OTHERS[2])  # It is dropped, and so awaits no backward pass.
    before = calls["replays"]
    (trained.loss(OTHERS[1]) + trained.loss(OTHERS[0])).backward()
    assert (trained.gradient() - expected).norm() < 0.01 * expected.norm() and calls["replays"] == before + 2
    trained.weights[0].data = trained.weights[0].data.clone()
    with pytest.raises(RuntimeError, match="moved"):
        trained.loss(OTHERS[0])


def test_ddp_reduces_the_gradients_that_the_replays_have_added_up(model, calls, tmp_path, monkeypatch):
    def doubling(state, bucket):
        future = torch.futures.Future()
        future.set_result(2 * bucket.buffer())
        return future

    trained = Trained(model).capture()
    _, expected = trained.step(OTHERS[1:3])
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/store", rank=0, world_size=1)
    try:
        trained.model = DistributedDataParallel(trained.model, broadcast_buffers=False)
        trained.model.register_comm_hook(None, doubling)
        before = calls["replays"]
        for _ in range(2):
            with trained.model.no_sync():
                for sequences in OTHERS[1:3]:
                    trained.loss(sequences).backward()
            DataParallelGroup.sync_afterwards(SimpleNamespace(_accelerator=SimpleNamespace()), trained.model)
            assert torch.equal(trained.gradient(), 2 * expected)
        assert calls["replays"] == before + 8
    finally:
        torch.distributed.destroy_process_group()


def test_the_self_check_finds_what_a_capture_has_frozen(model, calls, monkeypatch):
    trained = Trained(model)
    arguments = graphs_module._Graph.arguments
    load = graphs_module._Graph.load

    def remember(graph, flat):
        graph.has_loaded = True
        load(graph, flat)

    def with_python_value(graph):
        given = arguments(graph)
        return given | {"input_ids": given["input_ids"].clamp(max=299 * hasattr(graph, "has_loaded"))}

    monkeypatch.setattr(graphs_module._Graph, "load", remember)
    monkeypatch.setattr(graphs_module._Graph, "arguments", with_python_value)
    with pytest.raises(RuntimeError, match="replay differed"):
        trained.capture()


@pytest.mark.parametrize("wait", [lambda x: x.sum().item(), lambda x: x.tolist(), lambda x: x[x > 0], lambda x: x[[0]]])
def test_a_model_that_waits_for_the_gpu_is_never_captured(model, calls, wait):
    trained = Trained(model)
    trained.path.base.model.norm.register_forward_hook(lambda module, args, output: [wait(output), None][1])
    with pytest.raises(NotImplementedError, match="waits for the GPU"):
        trained.capture()
    assert not calls["captures"]


@pytest.mark.parametrize("prefix", [0, 40])
def test_few_sizes_hold_nearly_all_later_batches_with_little_padding(prefix):
    chance = random.Random(0)
    lengths = [[chance.randint(20, 400) for _ in range(16)] for _ in range(120)]
    flat = [flatten(batch(0, *each, prefix=prefix), CPU) for each in lengths]
    batches = [*map(BatchSize.of, flat)]
    sizes = choose_sizes(batches[:80], max_tokens=16_384, longest=440)
    taken = [(each, next((size for size in sizes if size.holds(each)), None)) for each in batches[80:]]
    assert len(sizes) <= MAX_GRAPHS and sum(size is None for _, size in taken) <= 1
    assert sum(size.tokens / each.tokens for each, size in taken if size) < 1.06 * len(taken)
    for (_, size), each in zip(taken, flat[80:], strict=True):
        if size:
            steps = torch.tensor(size.boundaries(each.layout.lengths)).diff()
            assert (len(steps), steps.sum()) == (size.sequences, size.attended)
            assert 1 <= steps.min() <= steps.max() <= size.max_length


def assert_alike(run, expected):
    finished(run)
    for key in ("loss", "grad_norm", "eval_loss"):
        assert dict(curve(run, key)) == pytest.approx(dict(curve(expected, key)), rel=2e-2), key


@pytest.fixture
def config_with(config, tmp_path):
    def make(values):
        if stage := values.get("stage"):
            prompts = [{"prompt": pair["prompt"]} for pair in PAIRS]
            rows = {"dpo": PAIRS, "rm": PAIRS, "kto": VERDICTS}.get(stage, prompts)
            config["dataset"] = str(write_jsonl(tmp_path / "stage.jsonl", rows[:4]))
        if stage == "rm":
            del config["eval_samples"]
        return config | values

    return make


def watch_passes(monkeypatch, trainer_class=BaseTrainer, name="_forward_and_backward"):
    """Returns a list that gets, for each call of the method, the count of its replays and the names of its waits."""
    passes = getattr(trainer_class, name)
    steps = []

    def watched(trainer, *arguments):
        frozen = [weight for weight in trainer.model.parameters() if not weight.requires_grad and weight.numel() > 1]
        assert torch.float32 not in {weight.dtype for weight in frozen}
        before = gpu_stand_ins.calls["replays"]
        with HostWaits() as host:
            result = passes(trainer, *arguments)
        steps.append((gpu_stand_ins.calls["replays"] - before, host.waits))
        return result

    monkeypatch.setattr(trainer_class, name, watched)
    return steps


@pytest.mark.parametrize(
    "values",
    [
        {"quantization_bit": 4, "fp16": True, "val_size": 2},
        {"stage": "dpo", "pref_ftx": 0.5, "per_device_train_batch_size": 4},  # The second step reads the cache.
        {"stage": "kto"},
        {"stage": "rm"},
    ],
    ids=str,
)
def test_a_run_replays_its_steps_and_waits_for_the_gpu_only_after_them(
    workspace, config_with, calls, monkeypatch, values
):
    config = config_with(values)
    expected = train_here(workspace, config)
    assert expected.current_record().execution["cuda_graphs"] == calls["captures"] == 0
    monkeypatch.setattr("core.train.resolve._WORTH_CAPTURING_STEPS", 2)
    steps = watch_passes(monkeypatch)
    kl_passes = watch_passes(monkeypatch, KtoTrainer, "_log_ratio")
    run = train_here(workspace, config)
    assert_alike(run, expected)
    assert warning_codes(run) == warning_codes(expected)
    assert run.current_record().execution["cuda_graphs"] == calls["captures"] / 2 > 0
    assert steps == [(2, []), (2, [])]
    assert kl_passes == [(0, [])] * (2 if values.get("stage") == "kto" else 0)


@pytest.mark.parametrize(
    "values",
    [{"stage": "dpo", "pref_loss": "orpo"}, {"stage": "grpo", "beta": 0.1}, {"stage": "rloo"}, {"stage": "distill"}],
    ids=str,
)
def test_the_other_losses_do_not_wait_for_the_gpu_either(workspace, config_with, calls, monkeypatch, tmp_path, values):
    config = config_with(values) | {"max_steps": 1}
    if values["stage"] != "dpo":
        del config["eval_samples"]
        config["max_completion_length"] = 2
        is_taught = values["stage"] == "distill"
        config |= (
            {"teacher_model": str(make_model(tmp_path / "teacher"))} if is_taught else {"reward_pattern": "^[a-z]"}
        )
    monkeypatch.setattr("core.train.stages.distill.takes_own_divergence", lambda device: False)
    steps = watch_passes(monkeypatch)
    assert train_here(workspace, config).current_record().execution["path"] == "fast"
    assert steps == [(0, [])]


@pytest.mark.parametrize(
    ("error", "codes"), [(torch.OutOfMemoryError("CUDA out of memory"), []), (RuntimeError("bad"), ["no_cuda_graphs"])]
)
def test_after_a_fault_in_a_replay_the_step_is_redone_eagerly_on_the_fast_path(
    workspace, config, calls, monkeypatch, error, codes
):
    expected = train_here(workspace, config)
    replay = Graph.replay
    accumulate = BaseTrainer.accumulate_gradients

    def fail_after_replaying(graph):
        replay(graph)
        if graph.pool.index(graph) % 2:  # a backward graph, which has added its gradient
            raise error

    def accumulate_gradients(trainer, *rest):
        monkeypatch.setattr(Graph, "replay", fail_after_replaying if trainer.state.global_step else replay)
        return accumulate(trainer, *rest)

    monkeypatch.setattr(BaseTrainer, "accumulate_gradients", accumulate_gradients)
    run = train_here(workspace, config | {"cuda_graphs": True})
    assert_alike(run, expected)
    assert calls["replays"] and run.current_record().execution == expected.current_record().execution
    assert warning_codes(run) == [*codes, *warning_codes(expected)]


def test_a_run_that_asks_for_graphs_and_cannot_have_them_says_why(workspace, config, calls, tmp_path):
    capped = make_model(tmp_path / "gemma", "gemma2", head_dim=8)
    config |= {"model_name_or_path": str(capped), "max_steps": 1, "cuda_graphs": True}
    record = train_here(workspace, config).current_record()
    assert (record.state, record.execution["path"], record.execution["cuda_graphs"]) == ("finished", "fast", 0)
    assert any("one example at a time" in warning["cause"] for warning in record.warnings)


@needs_gpu
@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize("settings", [{}, {"checkpoints": True}, {"is_full": True}], ids=str)
def test_replays_on_a_gpu_give_the_eager_gradient_and_never_wait(tmp_path, settings, is_compiled):
    trained = Trained(make_model(tmp_path, "mistral", sliding_window=12, tie_word_embeddings=True), "cuda", **settings)
    trained.path.set_compiled(is_compiled)
    trained.capture().assert_replays_eager_steps(share=0.1)
    torch.cuda.set_sync_debug_mode("error")
    try:
        trained.step(OTHERS)
    finally:
        torch.cuda.set_sync_debug_mode(0)


@needs_gpu
def test_a_gpu_replays_dropout_in_checkpointed_layers(model):
    trained = Trained(model, "cuda", dropout=0.3, checkpoints=True).capture()
    first, second = trained.step([OTHERS[1]] * 2)[0].tolist()
    assert first != second


@needs_gpu
@pytest.mark.parametrize("values", [{"quantization_bit": 4}, {"fp16": True}, {"stage": "dpo"}], ids=str)
def test_a_run_on_a_gpu_learns_the_same_with_graphs(workspace, config_with, values):
    config = config_with(values)
    run = train_here(workspace, config | {"cuda_graphs": True})
    assert_alike(run, train_here(workspace, config))
    assert run.current_record().execution["cuda_graphs"]
