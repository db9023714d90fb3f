import pytest

from core.config.check import check_options, no_effect_warnings
from core.config.compat import llamafactory_keys
from core.config.compat.llamafactory import from_llamafactory
from core.config.options import OPTIONS
from core.config.yaml_text import parse_config, read_config
from core.problems import UserError
from core.terminal.parser import parse_arguments
from tests.driving import curve, finished, train_here, warning_codes

THEIRS = """
### model
model_name_or_path: m
flash_attn: auto
### method
stage: sft
do_train: true
finetuning_type: lora
lora_target: all
### data
dataset: a,b
template: llama3
overwrite_cache: true
preprocessing_num_workers: 4
### output
logging_steps: 2
save_only_model: false
overwrite_output_dir: true
report_to: none
resume_from_checkpoint: null
### train
per_device_train_batch_size: 2
gradient_accumulation_steps: 4
learning_rate: 2.0e-3
num_train_epochs: 1.0
warmup_ratio: 0.1
bf16: true
ddp_timeout: 9000
adam_beta2: 0.95
### eval
val_size: 0.25
per_device_eval_batch_size: 1
evaluation_strategy: epoch
"""


def adopted(source):
    values, warnings = from_llamafactory(parse_config(f"model_name_or_path: m\ndataset: d\n{source}"))
    return check_options(values), " ".join(warning.cause for warning in warnings)


def test_their_file_trains_as_it_is_and_says_what_it_did_not_honour(workspace, config, monkeypatch):
    monkeypatch.setattr("core.model.device.Device.computes_bf16", False)
    run = train_here(workspace, parse_config(THEIRS) | config)
    assert finished(run)["steps"] == 5
    assert [step for step, _ in curve(run)] == [2, 4, 5] and [step for step, _ in curve(run, "eval_loss")] == [5]
    used = read_config(run.resolved)
    assert (used["bf16"], used["dtype"], used["lora_rank"], used["lr_scheduler_type"]) == (
        "false",
        "float32",
        "8",
        "linear",
    )
    assert used["extra_args"] == {"adam_beta2": 0.95}
    assert {"template_is_own", "keys_unused", "no_bf16_here"} <= {*warning_codes(run)}
    [unused] = [
        warning["values"]["keys"] for warning in run.current_record().warnings if warning["code"] == "keys_unused"
    ]
    assert unused == "preprocessing_num_workers, per_device_eval_batch_size"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("stage: dpo\ndpo_beta: 0.3\ndpo_loss: ipo", {"pref_beta": 0.3, "pref_loss": "ipo"}),
        ("stage: orpo", {"stage": "dpo", "pref_loss": "orpo"}),
        ("quantization_bit: 4\nquantization_method: bitsandbytes", {"quantization_method": "bnb"}),
        ("max_steps: -1\nflash_attn: off\nrope_scaling: none", {"max_steps": None, "flash_attn": "disabled"}),
        ("warmup_steps: 0\nwarmup_ratio: 0.2", {"warmup_steps": None, "warmup_ratio": 0.2}),
        (
            "neat_packing: true\ndisable_gradient_checkpointing: true",
            {"packing": True, "gradient_checkpointing": False},
        ),
        (
            "save_strategy: epoch\nnew_special_tokens: <a>\nresize_vocab: true",
            {"save_steps": "epoch", "add_special_tokens": ["<a>"]},
        ),
        (
            "use_badam: false\nuse_unsloth: False\neval_strategy: 'no'",
            {"optim": "adamw_torch_fused"},
        ),
        ("use_unsloth: true\nflash_attn: fa2", {"fast_path": True, "flash_attn": "auto"}),
        ("enable_liger_kernel: true\nstage: kto", {"fast_path": True}),
        ("use_unsloth: true\nflash_attn: sdpa\nfast_path: false", {"fast_path": False, "flash_attn": "sdpa"}),
        ("use_unsloth: false\nflash_attn: fa2", {"flash_attn": "fa2"}),
        ("lr_scheduler_kwargs: {min_lr: 1e-6}", {"extra_args": {"lr_scheduler_kwargs": {"min_lr": 1e-6}}}),
        (
            "finetuning_type: full\nuse_galore: true\ngalore_rank: 128\ngalore_target: all",
            {"optim": "galore_adamw", "optim_args": "rank=128, update_proj_gap=200, scale=2.0, proj_type=std"},
        ),
        ("do_train: true", {"learning_rate": 5e-5, "val_size": 0, "lora_rank": 8, "warmup_ratio": 0}),
        ("do_train: true\nfinetuning_type: full\neval_dataset: e\nwarmup_steps: 3", {"val_size": "auto"}),
    ],
)
def test_old_names_and_spellings_need_no_word(source, expected):
    options, warned = adopted(source)
    assert options.model_dump(include={*expected}) == expected
    assert (warned, no_effect_warnings(options)) == ("", [])


@pytest.mark.parametrize(
    "line",
    ["use_unsloth_gc: true", "save_strategy: 'no'", "save_steps: 0.25", "report_to: swanlab",
     "hf_hub_token: hf_secret", "pure_bf16: true", "dataloader_num_workers: 4", "save_only_model: true"],
)  # fmt: skip
def test_what_is_not_honoured_is_named(line):
    _, warned = adopted(line)
    assert line.partition(":")[0] in warned and "hf_secret" not in warned


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("use_badam: true\nref_model: other", "use_badam, ref_model"),
        ("do_train: false\ndo_predict: true", "trains nothing"),
        ("export_dir: out", "describes an export"),
        ("dpo_beta: 0.1\npref_beta: 0.2", "two names"),
        ("templete: qwen", "no option templete"),
    ],
)
def test_what_would_change_the_result_is_refused(source, words):
    with pytest.raises(UserError, match=words):
        adopted(source)


def test_our_own_options_pass_unchanged():
    ours = {name: option.default for name, option in OPTIONS.items()}
    assert from_llamafactory(ours) == (ours, [])
    assert not [name for name in OPTIONS if llamafactory_keys.is_known(name) or name in llamafactory_keys.RENAMED]


def test_flags_are_overrides():
    args = parse_arguments(
        ["train", "--do_train", "--max-steps", "-1", "c.yaml", "seed=1", "--lora_rank=4", "--detach"]
    )
    assert (args.config, args.detach) == ("c.yaml", True)
    assert args.overrides == ["seed=1", "do_train=true", "max_steps=-1", "lora_rank=4"]
