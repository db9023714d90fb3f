"""Each of the doctor's checks fails when what it checks is broken. test_doctor.py has them hold."""

import shutil
from contextlib import nullcontext

import pytest
import torch

from core.doctor import training
from core.doctor.bench import Bench, Failed, Skipped
from core.doctor.checks import CHECKS, machine, memory, processes, results
from core.doctor.probes import ActivationProbe
from core.inference.loading import ModelLoader
from core.model.device import Device
from core.train import configure
from core.train.execution import Execution
from core.train.fast.graphs import DecoderGraphs
from core.train.fast.path import FastPath
from core.train.parallel.data_parallel import DataParallelGroup
from tests.gpu_stand_ins import H100, play
from tests.graph_stand_in import play_graphs

pytestmark = pytest.mark.slow


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, use_cpu=True)


@pytest.fixture
def overrule(monkeypatch):
    """Runs get these options, whatever they ask for."""

    def overrule(**values):
        config_for = training.config_for
        monkeypatch.setattr(training, "config_for", lambda bench, **asked: config_for(bench, **asked | values))

    return overrule


def fails(name, bench, words):
    with pytest.raises(Failed, match=words):
        CHECKS[name](bench)


def test_a_library_out_of_range(bench, monkeypatch):
    version = machine.version
    monkeypatch.setattr(machine, "version", lambda name: "4.57.1" if name == "transformers" else version(name))
    fails("versions", bench, "transformers is 4.57.1, and Tuneboard needs")


def test_a_gpu_that_torch_or_the_queue_cannot_use(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(machine, "_nvidia_drivers", lambda: ["470.57"])
    monkeypatch.setattr(Device, "find", lambda *_: Device("cpu", "x86", 2**30, has_bf16=False))
    fails("devices", Bench(tmp_path), r"driver 470\.57.*cannot use it")
    monkeypatch.setattr(Device, "find", lambda *_: Device("cuda", "MI300", 2**30, has_bf16=True))
    fails("devices", Bench(tmp_path), "the queue does not")


def test_a_device_that_multiplies_roughly(bench, monkeypatch):
    to = torch.Tensor.to
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, *rest: to(tensor, *rest).bfloat16().float())
    fails("devices", bench, "differs from float64")


def test_a_compiler_that_does_nothing_fails_and_a_missing_one_is_skipped(bench, monkeypatch):
    monkeypatch.setenv("CXX", "sh")
    monkeypatch.setattr(torch, "compile", lambda function, **_: function)
    fails("compiler", bench, "differs from eager")
    fails("compiled", bench, "could not be compiled")
    monkeypatch.setattr(configure, "check_compiled", lambda *_: None)
    fails("compiled", bench, "no compiled graph")
    monkeypatch.setenv("CXX", "/nowhere/c++")
    for name in ("compiler", "compiled", "compiled_checkpointed", "cuda_graphs", "float16", "two_ranks"):
        with pytest.raises(Skipped):
            CHECKS[name](bench)


def test_graphs_that_are_never_replayed(tmp_path, monkeypatch, overrule):
    play(H100, monkeypatch)
    play_graphs(monkeypatch)
    overrule(max_steps=2, per_device_train_batch_size=1, lora_target="v_proj")
    monkeypatch.setattr("core.train.capture._SAMPLED_MICRO_BATCHES", 1)
    monkeypatch.setattr(DecoderGraphs, "serving", lambda *_: nullcontext())
    fails("cuda_graphs", Bench(tmp_path), "ran eagerly")


def test_a_gradient_of_the_wrong_scale(bench, monkeypatch):
    monkeypatch.setattr(DataParallelGroup, "backward", lambda self, loss: (1.1 * loss).backward())
    fails("float32", bench, r"gradient norms by 1\.0e-01")


def test_a_run_that_learns_nothing(bench, overrule):
    overrule(learning_rate=1e-9)
    fails("fast_path", bench, "did not learn")


def test_a_fast_path_with_another_loss(bench, monkeypatch):
    compute = FastPath.compute
    monkeypatch.setattr(FastPath, "compute", lambda *args: (out := compute(*args))._replace(loss=1.01 * out.loss))
    fails("fast_path", bench, r"losses differ by 1\.0e-02")


@pytest.mark.parametrize(
    ("name", "instead", "words"),
    [
        ("bfloat16", {"bf16": False, "dtype": "float32"}, "computed in {torch.float32}"),
        ("qlora", {"quantization_bit": None}, "not packed"),
        ("fast_path", {"fast_path": False}, "`path` is stock"),
        ("checkpointed", {"gradient_checkpointing": False}, "saves too little"),
    ],
)
def test_an_option_that_has_no_effect(bench, overrule, bf16_cpu, name, instead, words):
    overrule(**instead, max_steps=2)
    fails(name, bench, words)


def test_no_retry_after_running_out_of_memory(bench, monkeypatch, overrule):
    overrule(max_steps=2)
    monkeypatch.setattr(Execution, "retry_on_oom", lambda self, attempt: attempt())
    fails("out_of_memory", bench, r"failed \(out_of_memory\)")


def test_a_gpu_is_limited_to_half_a_step_and_then_released(bench, monkeypatch):
    """The activations' meter stands in for CUDA's allocator."""
    total, weights = 2**34, 2**25
    meter = ActivationProbe()
    fractions = []

    def set_fraction(fraction):
        fractions.append(fraction)
        meter._limit = fraction * total - weights

    stand_ins = {
        "empty_cache": lambda: None,
        "reset_peak_memory_stats": lambda: setattr(meter, "peak", 0),
        "memory_allocated": lambda: weights,
        "memory_reserved": lambda: weights,
        "max_memory_allocated": lambda: weights + meter.peak,
        "mem_get_info": lambda: (total, total),
        "set_per_process_memory_fraction": set_fraction,
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    monkeypatch.setattr(memory, "device_of", lambda bench: Device("cuda", "T4", total, has_bf16=False))
    monkeypatch.setattr(memory, "_GPU_ROWS", 4)
    monkeypatch.setattr(memory, "train", lambda bench, probes, **rest: training.train(bench, [*probes, meter], **rest))
    assert "The GPU ran out of memory" in memory.out_of_memory(bench)
    assert min(fractions) < 0.01 and fractions[-1] == 1


def test_a_resume_that_starts_from_nothing(bench, monkeypatch):
    resume = processes.resume_run

    def forgetting(run, *rest):
        for checkpoint in run.path.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)
        resume(run, *rest)

    monkeypatch.setattr(processes, "resume_run", forgetting)
    fails("resume", bench, "ended as aborted, not as finished")


def test_the_base_in_place_of_the_tuned_model(bench, monkeypatch):
    with pytest.raises(Failed, match="differ from stock PEFT's"):
        results.compare_export(bench, training.trained(bench), training.tiny_model(bench))
    monkeypatch.setattr(ModelLoader, "tuned", lambda loader, base=None: loader.base())
    fails("generation", bench, "differ from stock PEFT's")


@pytest.mark.cluster
def test_two_ranks_hold_on_a_cpu_and_one_is_found_out(bench, overrule):
    assert "the same weights" in processes.train_on_two_ranks(bench)
    overrule(num_processes=1)
    with pytest.raises(Failed, match="did not join"):
        processes.train_on_two_ranks(bench)


def test_the_limits_for_16_bits_admit_bfloat16(bench, bf16_cpu):
    assert "Against float32" in CHECKS["bfloat16"](bench)
