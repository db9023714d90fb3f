"""Several processes, under accelerate, on a CPU: the same losses as one, and no rank left behind."""

import json
import os
import socket
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest
import torch
from accelerate.commands.launch import _validate_launch_command
from accelerate.utils import prepare_multi_gpu_env, prepare_simple_launcher_cmd_env, prepare_tpu

from core.config.check import check_options
from core.launch import agent
from core.problems import UserError
from core.runs import log
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.scheduler import control
from core.scheduler.review import startable_options
from core.scheduler.start import start_training
from core.train import reference_cache
from tests.driving import ANYWHERE, curve, export_here, finished, processes_of, resume, train_here, until, warning_codes
from tests.tiny import PAIRS, ROWS, VERDICTS, make_model, write_jsonl

needs_deepspeed = pytest.mark.skipif(not find_spec("deepspeed"), reason="DeepSpeed is not installed")
TWO = {"num_processes": 2, "per_device_train_batch_size": 4}


@pytest.fixture
def config(config, tmp_path):
    """An epoch's last step has one example, and the micro-batches of the two ranks differ in number."""
    config |= {"dataset": str(write_jsonl(tmp_path / "uneven.jsonl", ROWS[:22])), "val_size": 5, "eval_steps": 10}
    return config | {"max_tokens_per_pass": 96, "max_steps": 40, "learning_rate": 3e-3, "save_steps": 1000}


def workers(run):
    return {int(one.environ()["RANK"]): one for name, one in processes_of(run.path) if name == "worker"}


def assert_as_alone(run, workspace, config, keys=("loss", "eval_loss", "grad_norm", "total_tokens")):
    finished(run)
    alone = train_here(workspace, config)
    for key in keys:
        assert dict(curve(run, key)) == pytest.approx(dict(curve(alone, key)), abs=2e-4, rel=1e-3), key
    for shared, own in zip(log.read_all(run.validations), log.read_all(alone.validations), strict=True):
        assert shared.get("eval_loss", []) == pytest.approx(own.get("eval_loss", []), rel=1e-2)  # row by row
    until(lambda: not processes_of(run.path), seconds=10)


def break_off(run, ask=control.abort):
    until(lambda: curve(run) or run.current_record().error, seconds=300)
    ask(run)
    record = control.wait(run)
    assert (record.state, record.error) == ("aborted", None)
    checkpoint = complete_checkpoints(run)[-1]  # Another may be the best so far.
    assert checkpoint.step == len(curve(run)) and len([*checkpoint.path.glob("rng_state_*")]) == 2
    until(lambda: not processes_of(run.path), seconds=10)
    return record


def test_two_ranks_stop_on_one_step_and_give_the_losses_of_one_process(workspace, config):
    run = start_training(workspace, config | TWO, ANYWHERE)

    def terminate_one(run):
        sockets = [each for _, process in processes_of(run.path) for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        store_port = int(workers(run)[0].environ()["MASTER_PORT"])
        assert (
            store_port not in {each.laddr.port for each in sockets if each.laddr}
            and (run.outcomes / "store-0").exists()
        )
        workers(run)[1].terminate()

    assert break_off(run, terminate_one).exit_code == 143
    resume(run)
    control.wait(run)
    assert_as_alone(run, workspace, config)


@pytest.mark.slow
def test_a_rank_that_dies_fails_the_run_by_name_and_leaves_no_process(workspace, config):
    run = start_training(workspace, config | TWO, ANYWHERE)
    until(lambda: len(workers(run)) == 2 and run.current_record().phase != "starting")
    workers(run)[1].kill()
    assert "rank 1 was killed" in control.wait(run).error["cause"]
    until(lambda: not processes_of(run.path), seconds=10)


@pytest.mark.cluster
def test_a_ranks_own_error_is_the_runs_and_a_killed_launcher_leaves_no_worker(workspace, config, tmp_path):
    source = "import os\ndef reward(completions):\n    return [1 / (1 - int(os.environ['RANK']))] * len(completions)"
    (tmp_path / "rewards.py").write_text(source)
    online = {"stage": "grpo", "reward_file": str(tmp_path / "rewards.py"), "trust_remote_code": True}
    record = control.wait(start_training(workspace, config | TWO | online | {"max_completion_length": 2}, ANYWHERE))
    assert (record.exit_code, record.error["cause"][:44]) == (1, "Rank 1: reward failed at line 3: ZeroDivisio")
    run = start_training(workspace, config | TWO | {"max_steps": 9999, "logging_steps": 1}, ANYWHERE)
    until(lambda: curve(run))
    dict(processes_of(run.path))["launcher"].kill()
    assert control.wait(run).state == "interrupted"
    assert complete_checkpoints(run)[-1].step == len(curve(run))
    until(lambda: not processes_of(run.path), seconds=10)


@pytest.mark.cluster
@pytest.mark.parametrize(("stage", "rows"), [("dpo", PAIRS), ("kto", VERDICTS), ("rm", PAIRS)])
def test_the_other_stages_give_the_losses_of_one_process(workspace, config, tmp_path, stage, rows):
    config |= {"stage": stage, "dataset": str(write_jsonl(tmp_path / "rows.jsonl", rows[:22])), "max_steps": 7}
    control.wait(run := start_training(workspace, config | TWO | {"max_tokens_per_pass": 200}, ANYWHERE))
    assert_as_alone(run, workspace, config, ("loss", "margin", "eval_loss", "grad_norm"))
    assert run.current_record().execution["path"] == "fast"


@pytest.mark.cluster
@pytest.mark.parametrize("spread", [{}, pytest.param({"deepspeed": "zero2"}, marks=needs_deepspeed)], ids=str)
def test_dpo_resumes_with_its_reference_cache_to_the_unbroken_losses(workspace, config, tmp_path, spread):
    config |= {"stage": "dpo", "dataset": str(write_jsonl(tmp_path / "rows.jsonl", PAIRS[:22])), "max_steps": 20}
    config |= {"max_tokens_per_pass": 200, "eval_samples": 0}
    run = start_training(workspace, config | TWO | spread, ANYWHERE)
    break_off(run)
    assert (complete_checkpoints(run)[-1].path / reference_cache.FILE).exists()
    resume(run)
    record = control.wait(run)
    assert (record.execution["path"], warning_codes(run)) == ("fast", [])
    assert_as_alone(run, workspace, config, ("loss", "margin", "eval_loss", "grad_norm"))
    control.wait(unbroken := start_training(workspace, config | TWO | spread, ANYWHERE))
    for key in ("loss", "eval_loss"):
        assert curve(run, key) == curve(unbroken, key) != []


@pytest.mark.parametrize(
    ("values", "models"),
    [
        ({"add_special_tokens": ["<box>"]}, 1),
        pytest.param({"finetuning_type": "full"}, 1, marks=pytest.mark.cluster),
        pytest.param({"stage": "dpo"}, 2, marks=pytest.mark.cluster),
    ],
    ids=["lora", "full", "dpo"],
)
def test_under_fsdp_only_rank_0_reads_the_weights(workspace, config, tmp_path, values, models):
    config |= values | {"max_steps": 3, "fast_path": False, "eval_samples": 0}
    config["model_name_or_path"] = str(make_model(tmp_path / "tied", tie_word_embeddings="finetuning_type" in values))
    if "stage" in values:
        del config["fast_path"]
        config["dataset"] = str(write_jsonl(tmp_path / "pairs.jsonl", PAIRS[:22]))
    stand_in = {"callbacks": [f"{Path(__file__).with_name('fsdp_on_cpu.py')}:Report"], "trust_remote_code": True}
    with mock.patch("core.model.compatibility.strategy_conflicts", return_value=[]):
        run = start_training(workspace, config | TWO | stand_in | {"fsdp": "full_shard"}, ANYWHERE)
    control.wait(run)
    assert_as_alone(run, workspace, config, ("loss", "eval_loss", "grad_norm"))
    reports = [json.loads((run.path / f"rank-{rank}.json").read_text()) for rank in (0, 1)]
    assert [report["loaded_to"] for report in reports] == [[["cpu"]] * models, [["meta"]] * models]
    assert [report["share"] for report in reports] == pytest.approx([0.5, 0.5], abs=0.02)


FAULT_ON_ONE_RANK = """
from transformers import TrainerCallback
from core.train.fast import lora

class Fault(TrainerCallback):
    def on_step_begin(self, args, state, control, **_):
        if state.global_step == 2 and args.process_index == 0:
            backward, calls = lora._LoraFunction.backward, iter(range(9))
            lora._LoraFunction.backward = lambda *inputs: [next(calls), backward(*inputs)][1]
"""


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("spread", "warning"),
    [({}, "fast_path_failed"), pytest.param({"deepspeed": "zero2"}, "fast_path_restart", marks=needs_deepspeed)],
)
def test_one_rank_leaves_the_fast_path_in_the_middle_of_a_backward_pass(workspace, config, tmp_path, spread, warning):
    (tmp_path / "fault.py").write_text(FAULT_ON_ONE_RANK)
    config |= {"max_steps": 6, "save_steps": 2, "max_tokens_per_pass": 4096}
    faulty = {"callbacks": [f"{tmp_path}/fault.py:Fault"], "trust_remote_code": True}
    record = control.wait(run := start_training(workspace, config | TWO | spread | faulty, ANYWHERE))
    assert_as_alone(run, workspace, config)
    assert (record.execution["path"], warning_codes(run)) == ("stock", [warning])


@pytest.mark.cluster
def test_an_online_stage_trains_when_one_rank_has_more_micro_batches_and_then_a_fault(workspace, config, tmp_path):
    """The long prompt's rollouts take two micro-batches, and four on the stock path. The short one's take one."""
    (tmp_path / "fault.py").write_text(FAULT_ON_ONE_RANK)
    rows = write_jsonl(tmp_path / "prompts.jsonl", [{"prompt": "Tell me. " * 30}, {"prompt": "Box"}])
    config |= {"stage": "grpo", "dataset": str(rows), "val_size": 0, "max_steps": 4, "max_tokens_per_pass": 400}
    config |= {"reward_pattern": "^[a-z]", "max_completion_length": 2, "beta": 0.1}
    config |= {"callbacks": [f"{tmp_path}/fault.py:Fault"], "trust_remote_code": True}
    run = start_training(workspace, config | TWO | {"per_device_train_batch_size": 1}, ANYWHERE)
    record = control.wait(run)
    assert (record.state, record.error, len(curve(run, "reward"))) == ("finished", None, 4)
    assert record.execution["path"] == "stock" and "fast_path_failed" in warning_codes(run)


@pytest.mark.cluster
def test_neither_a_filler_nor_trls_own_averaging_changes_the_loss_of_a_moe(workspace, config, tmp_path):
    """Three rows go alone, so one rank runs a filler. Counting it would take a quarter off an auxiliary loss of 1."""
    folder = make_model(tmp_path / "moe", "mixtral", router_aux_loss_coef=0.5)
    config |= {"model_name_or_path": str(folder), "dataset": str(write_jsonl(tmp_path / "three.jsonl", ROWS[:3]))}
    config |= {"val_size": 0, "max_steps": 1, "max_tokens_per_pass": 16, "fast_path": False}
    unaveraged = {"extra_args": {"average_tokens_across_devices": False}}
    control.wait(run := start_training(workspace, config | TWO | unaveraged, ANYWHERE))
    assert dict(curve(run)) == pytest.approx(dict(curve(train_here(workspace, config))), abs=0.08)
    assert len(curve(run)) == 1


@pytest.mark.cluster
@needs_deepspeed
@pytest.mark.parametrize(
    ("values", "spread"),
    [
        ({}, {"deepspeed": "zero2"}),
        ({"finetuning_type": "full"}, {"deepspeed": "zero1"}),
        ({"finetuning_type": "full"}, {"deepspeed": "zero3"}),
        ({"loraplus_lr_ratio": 4}, {"deepspeed": "zero3"}),
        ({}, {"deepspeed": "zero2_offload"}),
        ({}, {"deepspeed": "zero2", "sp_size": 2, "per_device_train_batch_size": 8}),
    ],
    ids=str,
)
def test_deepspeed_resumes_to_the_losses_of_one_process_and_exports(workspace, config, tmp_path, values, spread):
    config |= values | {"max_steps": 20}
    run = start_training(workspace, config | TWO | spread, ANYWHERE)
    break_off(run)
    resume(run)
    control.wait(run)
    assert_as_alone(run, workspace, config)
    finished(export_here(run, tmp_path / "out"))


class Planted:
    """An object that makes a folder when it is unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.cluster
@needs_deepspeed
def test_deepspeed_alone_compiles_nothing_listens_only_on_loopback_and_its_state_runs_no_code(
    workspace, config, tmp_path, monkeypatch
):
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path / "extensions"))
    run = start_training(workspace, config | {"deepspeed": "zero2", "max_steps": 10**5}, ANYWHERE)
    until(lambda: curve(run) or run.current_record().error, seconds=300)
    sockets = [each for _, process in processes_of(run.path) for each in process.net_connections()]
    control.abort(run)
    assert control.wait(run).state == "aborted"
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert not (tmp_path / "extensions").exists()
    checkpoint = complete_checkpoints(run)[-1]
    torch.save(Planted(tmp_path / "planted"), next(checkpoint.path.rglob("*model_states.pt")))
    checkpoint.seal(checkpoint.progress())
    resume(run)
    assert "Weights only load failed" in control.wait(run).error["cause"] and not (tmp_path / "planted").exists()


@pytest.mark.cluster
def test_two_machines_on_loopback_abort_resume_and_give_the_losses_of_one(workspace, config, tmp_path):
    meeting = {"num_machines": 2, "main_process_ip": "127.0.0.1", "main_process_port": agent.get_free_port()}
    both = config | TWO | meeting | {"output_dir": str(tmp_path / "shared")}
    run, part = (start_training(workspace, both | {"machine_rank": rank}, ANYWHERE) for rank in (0, 1))
    break_off(run, lambda run: control.abort(part))
    assert part.current_record().state == "aborted"
    resume(run)
    part = start_training(workspace, both | {"machine_rank": 1}, ANYWHERE)
    assert control.wait(part).state == "finished"
    assert_as_alone(run, workspace, config)


@pytest.mark.cluster
def test_a_dynamo_back_end_reaches_the_trainer(workspace, config):
    config |= {"max_steps": 2, "val_size": 0}
    control.wait(
        run := start_training(workspace, config | {"accelerate_launch_args": {"dynamo_backend": "eager"}}, ANYWHERE)
    )
    assert run.current_record().execution["path"] == "stock"
    assert_as_alone(run, workspace, config, ("loss",))


@pytest.fixture
def arguments_for(config, tmp_path):
    def parse(**values):
        (job := RunFolder(tmp_path)).outcomes.mkdir(exist_ok=True)
        options = check_options(config | values)
        return options, _validate_launch_command(agent.launch_arguments(options, job))[0]

    return parse


def test_accelerates_own_builders_make_the_environment_that_was_asked_for(arguments_for, tmp_path):
    flags = {"dynamo_backend": "inductor", "dynamo-mode": "max-autotune", "dynamo_use_fullgraph": True, "debug": False}
    command, variables = prepare_simple_launcher_cmd_env(arguments_for(accelerate_launch_args=flags)[1])
    assert command[1:] == ["-m", "core.launch.worker", "tuneboard:worker", str(tmp_path)]
    assert [variables[f"ACCELERATE_DYNAMO_{key}"] for key in ("BACKEND", "MODE", "USE_FULLGRAPH")] == [
        "INDUCTOR",
        "max-autotune",
        "True",
    ]

    options, arguments = arguments_for(
        num_processes=4, accelerate_launch_args={"use_megatron_lm": True, "megatron_lm_tp_degree": 2}
    )
    assert prepare_multi_gpu_env(arguments)["MEGATRON_LM_TP_DEGREE"] == "2"
    with pytest.raises(UserError, match="needs the package megatron"):
        agent.refuse_unlaunchable(options, arguments)

    options, arguments = arguments_for(num_processes=8, accelerate_launch_args={"tpu": True, "debug": True})
    assert (arguments.main_training_function, prepare_tpu(arguments, {})[1]) == (
        "main",
        {"ACCELERATE_DEBUG_MODE": "true"},
    )

    (file := tmp_path / "fsdp.yaml").write_text(
        "compute_environment: LOCAL_MACHINE\ndistributed_type: FSDP\nfsdp_config: {fsdp_offload_params: true}"
    )
    meeting = {"num_machines": 2, "machine_rank": 1, "main_process_ip": "127.0.0.1", "output_dir": str(tmp_path)}
    arguments = arguments_for(num_processes=4, accelerate_config_file=str(file), **meeting)[1]
    variables = prepare_multi_gpu_env(arguments)
    assert (variables["FSDP_VERSION"], variables["FSDP_OFFLOAD_PARAMS"]) == ("2", "true")
    assert (arguments.nproc_per_node, arguments.node_rank, arguments.master_port) == ("2", 1, "29500")


def test_a_wrong_flag_and_a_busy_port_are_named(arguments_for):
    with pytest.raises(UserError, match="invalid choice: 'turbo'"):
        arguments_for(accelerate_launch_args={"dynamo_backend": "turbo"})
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(UserError, match=f"{taken.getsockname()[1]} is in use"),
    ):
        agent.refuse_unlaunchable(*arguments_for(num_processes=2, main_process_port=taken.getsockname()[1]))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"fsdp": "full_shard"}, "would train another way"),
        ({"accelerate_launch_args": {"use_fsdp": True}}, "would train another way"),
        ({"fsdp": "full_shard", "deepspeed": "zero2"}, "DEEPSPEED, FSDP"),
        ({"cp_size": 2}, "works only with fsdp"),
        ({"deepspeed": "zero3", "quantization_bit": 4}, "needs whole weights"),
        ({"deepspeed": "zero4"}, "The presets are"),
        ({"accelerate_launch_args": {"deepspeed_config_file": "zero.json"}}, "in the option deepspeed"),
        ({"use_cpu": False, "accelerate_launch_args": {"gpu_ids": 0}}, "1 GPU for 2"),
        ({"num_machines": 2}, "need main_process_ip"),
        ({"use_cpu": False, "gpu_ids": "0"}, "1 GPU for 2"),
        ({"accelerate_launch_args": {"gradient_accumulation_steps": 4}}, "how it makes a step"),
        ({"slurm": True, "slurm_args": {"wrap": "x"}}, "sets sbatch's wrap itself"),
    ],
)
def test_a_strategy_that_would_become_another_is_refused(config, values, words):
    with pytest.raises(UserError, match=words):
        startable_options(config | TWO | values, ANYWHERE)


def test_accelerates_and_deepspeeds_files_are_read_as_options(config, tmp_path):
    (file := tmp_path / "accelerate.yaml").write_text(
        "distributed_type: MULTI_GPU\nnum_processes: 3\nmixed_precision: bf16\ngpu_ids: all"
    )
    options = startable_options(config | {"accelerate_config_file": str(file)}, ANYWHERE)
    assert (options.processes, options.bf16, options.gpu_ids) == (3, True, None)
    (file := tmp_path / "zero.json").write_text('{"gradient_accumulation_steps": 4, "zero_optimization": {"stage": 2}}')
    with pytest.raises(UserError, match="sets gradient_accumulation_steps to 4"):
        startable_options(config | {"deepspeed": str(file)}, ANYWHERE)
