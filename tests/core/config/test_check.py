from pathlib import Path

import pytest

from core.config.check import check_options, given_values, no_effect_warnings
from core.config.families import DECODER
from core.config.options import OPTIONS
from core.config.public_options import public_options
from core.config.reference import reference
from core.config.yaml_text import apply_overrides, dump_config, dump_value, parse_config, parse_value, read_config
from core.problems import UserError

LEAST = "model_name_or_path: a/b\ndataset: d.csv\n"


def checked(more=""):
    return check_options(parse_config(LEAST + more))


@pytest.mark.parametrize(
    ("line", "field", "words"),
    [
        ("learning_rat: 1", None, "Did you mean learning_rate?"),
        ("zzz: 1", None, "no option zzz"),
        ("zzz:", None, "no option zzz"),
        ("num_train_epochs: 0", "num_train_epochs", "a number above 0"),
        ("num_train_epochs: .nan", "num_train_epochs", "a number above 0"),
        ("learning_rate: inf", "learning_rate", "auto or a number above 0"),
        ("learning_rate: 0,001", "learning_rate", "'0,001'"),
        ("lora_rank: 1.5", "lora_rank", "a whole number from 1"),
        ("lora_rank: true", "lora_rank", "a whole number from 1"),
        ("lora_dropout: 1", "lora_dropout", "from 0 and below 1"),
        ("finetuning_type: qlora", "finetuning_type", "freeze or prompt"),
        ("dataset_encoding: zip", "dataset_encoding", "no encoding named zip"),
        ("streaming: true", "max_steps", "Set max_steps"),
        ("interleave_probs: 1, 2", "interleave_probs", "2 weights for 1 dataset."),
        ("loss_scale: {'/(/': 2}", "loss_scale", "not a valid pattern"),
        ("loss_scale: {a: -1}", "loss_scale", "a mapping"),
        ("data_formatter_template: '{{a}}'\nresponse_template: 'A:'", "response_template", "exactly once"),
        ("extra_args: {run: 2024-13-45}", "extra_args", "not valid"),
        ("val_size: 2.5", "val_size", "neither a share nor a count"),
        ("bf16: true\nfp16: true", "fp16", "both on"),
        ("extra_args: {seed: 1}", "extra_args", "own options"),
        ("extra_args: {model_init_kwargs: {trust_remote_code: true}}", "extra_args", "controls"),
        ("extra_args: !!python/object/apply:os.getcwd []", "extra_args", "not valid"),
        ("dataset: e.csv", None, "twice; the second time on line 3"),
        ("seed: [1", None, "not valid at line 3"),
        ("columns: {prompt: {a: b}}", "columns", "nested"),
    ],
)
def test_a_fault_names_its_option_and_the_fix(line, field, words):
    with pytest.raises(UserError) as refusal:
        checked(line)
    assert [problem.field for problem in refusal.value.problems] == [field]
    assert words in str(refusal.value)


def test_all_faults_are_reported_at_once():
    with pytest.raises(UserError) as refusal:
        check_options({"seed": "-1"})
    assert {problem.field for problem in refusal.value.problems} == {"model_name_or_path", "dataset", "seed"}


@pytest.mark.parametrize("line", ["hf_token: hf_secret", "extra_args: {hub_token: hf_secret}", "x: hf_secret: y"])
def test_a_token_in_a_config_is_refused_without_being_repeated(line):
    with pytest.raises(UserError) as refusal:
        checked(line)
    assert "hf_secret" not in str(refusal.value)


def test_text_stays_as_typed_and_numbers_are_numbers():
    options = checked("run_name: 1.10\ncolumns: {prompt: no, response: 007}\nlearning_rate: 1e-4\nseed: 010\nbf16: no")
    assert (options.run_name, options.columns) == ("1.10", {"prompt": "no", "response": "007"})
    assert (options.learning_rate, options.seed, options.bf16) == (1e-4, 10, False)
    assert checked("extra_args: {adam_epsilon: 1e-6, tf32: false}").extra_args == {"adam_epsilon": 1e-6, "tf32": False}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_read(tmp_path, encoding):
    path = tmp_path / "config.yaml"
    path.write_bytes((LEAST + "run_name: café\n").replace("\n", "\r\n").encode(encoding))
    assert check_options(read_config(path)).run_name == "café"


def test_overrides_replace_the_files_values():
    overrides = ["lora_rank=4", "default_system=Be brief: yes", "columns.response=b", "extra_args.tf32=false", "seed="]
    options = check_options(apply_overrides(parse_config(LEAST + "columns: {prompt: a}\nseed: 1"), overrides))
    assert (options.lora_rank, options.default_system, options.seed) == (4, "Be brief: yes", 42)
    assert (options.columns, options.extra_args) == ({"prompt": "a", "response": "b"}, {"tf32": False})


def test_a_written_config_reads_back_the_same():
    options = check_options(
        {"model_name_or_path": "a/b", "dataset": ["one, two.csv"], "run_name": "null", "default_system": "é\n# x: y"}
    )
    assert check_options(parse_config(dump_config(given_values(options)))) == options
    assert (
        check_options(parse_config(dump_config(options.model_dump(mode="json")))).model_dump() == options.model_dump()
    )
    assert parse_value("dataset", dump_value(options.dataset)) == ["one, two.csv"]


def test_typed_numbers_are_written_bare_and_text_that_looks_like_one_is_not():
    typed = {"lora_rank": "010", "learning_rate": "0.002", "use_dora": "true", "run_name": "007", "cutoff_len": "a: b"}
    typed |= {"sweep": {"lora_rank": ["4", "8"]}}
    written = dump_config(typed)
    assert written.startswith("lora_rank: 010\nlearning_rate: 0.002\nuse_dora: true\nrun_name: '007'\n")
    assert written.endswith("  - 4\n  - 8\n") and parse_config(written) == typed


def test_an_option_without_effect_gets_a_warning():
    warnings = no_effect_warnings(checked("finetuning_type: full\nlora_rank: 4\nmax_steps: 5\nnum_train_epochs: 2"))
    assert [warning.field for warning in warnings] == ["lora_rank", "num_train_epochs"]
    assert no_effect_warnings(checked("lora_rank: 4")) == []


def test_the_reference_page_is_made_from_the_declaration():
    page = (Path(__file__).parents[3] / "docs" / "options.md").read_text()
    assert page == reference(), "run `make docs`"
    assert all(f"`{name}`" in page for name in OPTIONS)


def test_published_options_say_that_the_experts_were_adapted():
    assert public_options(checked("lora_experts: true"), DECODER)["lora_experts"] is True
