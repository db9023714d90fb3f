"""The import hooks rest on the libraries' internals. When one of these fails after an upgrade, mend `HOOKS`."""

import os
import sys
from fnmatch import filter as matching
from importlib.util import find_spec
from pathlib import Path

import pytest

from core.launch import deferred_torch, imports
from core.launch.imports import HOOKS, quick_imports
from tests.fresh_process import in_fresh_process

OPTIONAL = {"bitsandbytes", "boto3", "hqq", "mlflow", "nltk", "scipy.optimize", "torchao", "trackio", "wandb"}


def lora_layer(model):
    from peft import LoraConfig, get_peft_model

    tuned = get_peft_model(model, LoraConfig(target_modules=["q_proj"]))
    return tuned.base_model.model.model.layers[0].self_attn.q_proj


def use_each_optional_package(model, folder):
    deferred_torch.defer()
    with quick_imports():
        from transformers import AutoModelForCausalLM, BitsAndBytesConfig, TorchAoConfig
    import trl
    from rouge_score.rouge_scorer import RougeScorer

    for trainer in ("SFT", "DPO", "KTO", "Reward", "GRPO", "RLOO"):
        getattr(trl, f"{trainer}Trainer")
    assert type(lora_layer(AutoModelForCausalLM.from_pretrained(model))).__name__ == "Linear"
    assert [pattern for pattern in HOOKS if not matching(sys.modules, pattern)] == [], "a hook's module is gone"
    assert OPTIONAL & set(sys.modules) == set(), "a library imports these although nothing has used them"

    four_bits = BitsAndBytesConfig(load_in_4bit=True)
    quantized = AutoModelForCausalLM.from_pretrained(model, quantization_config=four_bits, device_map="cpu")
    assert type(lora_layer(quantized)).__name__ == "Linear4bit"

    from torchao.quantization import Int8WeightOnlyConfig

    eight_bits = TorchAoConfig(Int8WeightOnlyConfig(version=2))
    AutoModelForCausalLM.from_pretrained(model, quantization_config=eight_bits).save_pretrained(folder)
    assert type(lora_layer(AutoModelForCausalLM.from_pretrained(folder))).__name__ == "TorchaoLoraLinear"

    from core.model.hqq import quantize_model

    quantize_model(quantized := AutoModelForCausalLM.from_pretrained(model), 4, "cpu")
    assert type(lora_layer(quantized)).__name__ == "HqqLoraLinear"
    assert (
        sys.modules["transformers.cache_utils"].HQQQuantizer.quantize
        == sys.modules["hqq.core.quantize"].Quantizer.quantize
    )

    assert RougeScorer(["rouge1"], use_stemmer=True).score("the boats", "the boat")["rouge1"].fmeasure == 1
    assert sys.modules["transformers.loss.loss_rt_detr"].linear_sum_assignment([[2, 1], [1, 2]])[1].tolist() == [1, 0]
    here = sys._getframe()
    assert sys.modules["torch._library.utils"].get_source(1) == f"{here.f_code.co_filename}:{here.f_lineno}"
    assert sys.modules["torch.library"].inspect.getmodule(here.f_back) is sys.modules["__main__"]

    import wandb

    wandb.run = "a run that has started"
    profiling = sys.modules["trl.extras.profiling"]
    assert profiling.wandb.run == "a run that has started"
    assert profiling.mlflow.active_run is sys.modules["mlflow"].active_run
    assert profiling.trackio.log is sys.modules["trackio"].log


@pytest.mark.slow
def test_an_optional_package_is_imported_when_it_is_used_and_not_before(model, tmp_path):
    assert [package for package in OPTIONAL if not find_spec(package)] == []
    in_fresh_process(use_each_optional_package, model, tmp_path / "quantized")


def compare_the_cached_scan_with_a_real_one(expected_scans):
    with quick_imports():
        import transformers.models
    from transformers.utils import import_utils

    has_scanned = import_utils.create_import_structure_from_path.cache_info().misses > 0
    assert has_scanned == (expected_scans == "some"), "transformers no longer scans through define_import_structure"
    models = Path(transformers.models.__file__).parent
    real = import_utils.spread_import_structure(import_utils.create_import_structure_from_path(models))
    assert import_utils.define_import_structure(str(models / "__init__.py")) == real
    assert transformers.LlamaConfig is transformers.models.LlamaConfig


@pytest.mark.slow
def test_transformers_models_are_scanned_by_the_first_process_only(monkeypatch, tmp_path):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path))
    in_fresh_process(compare_the_cached_scan_with_a_real_one, "some")
    in_fresh_process(compare_the_cached_scan_with_a_real_one, "none")


def test_a_changed_source_a_damaged_cache_or_an_unwritable_one_leads_to_a_new_scan(monkeypatch, tmp_path):
    monkeypatch.setenv("TUNEBOARD_CACHE", str(tmp_path / "cache"))
    source = tmp_path / "models" / "llama" / "modeling_llama.py"
    source.parent.mkdir(parents=True)
    source.write_text("first")

    def exported(name):
        """What a process finds, if a real scan would find `name`."""
        structure = imports._cached_scan(tmp_path / "models", lambda _: {frozenset({"torch"}): {"llama": {name}}})
        return structure[frozenset({"torch"})]["llama"]

    assert exported("First") == {"First"}
    assert exported("Unseen") == {"First"}

    os.utime(source, ns=(0, 0))
    assert exported("Changed") == {"Changed"}

    for file in (tmp_path / "cache").rglob("*.json"):
        file.write_text("[[")
    assert exported("Repaired") == {"Repaired"}
    assert exported("Unseen") == {"Repaired"}

    monkeypatch.setenv("TUNEBOARD_CACHE", str(source))
    assert exported("Uncached") == {"Uncached"}


def test_a_missing_package_stays_missing_and_a_folder_of_its_name_is_no_package(monkeypatch, tmp_path):
    (tmp_path / "tracker_logs").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with imports._lazy("no_such_tracker"), imports._lazy("tracker_logs", run=None):
        assert find_spec("no_such_tracker") is None
        assert "tracker_logs" not in sys.modules
