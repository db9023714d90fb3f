"""An export job: merge, save, reload from disk, compare, and only then give the result its name."""

import gc
import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import PreTrainedTokenizerBase
from transformers.utils import logging

from core.config.options import ExportOptions, Options
from core.config.yaml_text import read_config
from core.data.encode import Encoder
from core.export.verify import compare, is_nearer, logits_of
from core.files import sync_file
from core.launch.job import Job
from core.locale import text
from core.model.description import context_limit, load_tokenizer
from core.model.device import Device
from core.model.loading import load_model, stop_on
from core.model.source import ModelSource, fetch_description, fetch_weights
from core.problems import Failure, Problem, UserError
from core.runs.checkpoints import checkpoint_at
from core.runs.folder import RunFolder
from core.runs.start import stored_options

_PHASES = ("loading", "measuring", "merging", "writing", "reloading", "verifying")
_ANSWER_TOKENS, _ANSWER_SECONDS = 48, 20.0


def run(job: Job) -> None:
    def phase(name: str) -> None:
        job.phase(name, _PHASES.index(name) + 1, len(_PHASES) + 1)
        job.say("phase", phase=text(f"phases.{name}"))

    logging.disable_progress_bar()
    export = ExportOptions.model_validate(read_config(job.run.config))
    parent = RunFolder(job.run.path.parent.parent)
    options = stored_options(parent)
    probes = json.loads(parent.probes.read_bytes())
    sequences = [probe["input_ids"] for probe in probes]
    prompt = sequences[0][: probes[0]["prompt_length"]]
    staging = Path(job.run.stored()["staging"])

    phase("loading")
    trained = ModelSource.saved_in(_weights_folder(parent, export.checkpoint), options)
    tokenizer = load_tokenizer(trained)
    model = _load_trained(parent, trained, options)
    device = model.device
    encoder = Encoder(tokenizer, options, datetime.fromisoformat(parent.stored()["created_at"]))
    stop_on(model, encoder.end_token_id)

    phase("measuring")
    expected, base = logits_of(model, sequences), None
    summary: dict[str, Any] = {"dtype": options.dtype, "prompt": encoder.question_in(tokenizer.decode(prompt))}
    if isinstance(model, PeftModel):
        with model.disable_adapter():
            base = logits_of(model, sequences)
            summary["adapter_effect"] = compare(base, expected, options.dtype).difference
            summary["base_answer"] = _answer(model, tokenizer, prompt)
        phase("merging")
        model = model.merge_and_unload(safe_merge=True)

    phase("writing")
    model.config.use_cache = True  # Training turned it off.
    model.generation_config.use_cache = True
    model.save_pretrained(staging)
    tokenizer.save_pretrained(staging)
    del model
    gc.collect()

    phase("reloading")
    try:
        model = load_model(ModelSource.saved_in(staging, options), options.dtype).to(device)
        tokenizer = load_tokenizer(ModelSource.saved_in(staging, options))
    except UserError as error:
        raise Failure(Problem("export_unloadable", reason=error.problems[0].cause)) from error

    phase("verifying")
    actual = logits_of(model, sequences)
    comparison = compare(actual, expected, options.dtype)
    if not comparison.agrees:
        raise Failure(
            Problem("export_differs", difference=f"{comparison.difference:.3g}", allowed=f"{comparison.allowed:.3g}")
        )
    if base is not None and is_nearer(actual, base, expected):
        raise Failure(Problem("export_is_base"))
    if summary.get("adapter_effect", float("inf")) <= comparison.allowed:
        job.warn(Problem("adapter_idle"))
    summary |= asdict(comparison) | {"answer": _answer(model, tokenizer, prompt)}
    job.defer_stop()
    job.run.update(summary=summary | {"bytes": _publish(staging, export.export_dir)})


def _weights_folder(run: RunFolder, step: int | None) -> Path:
    if step is None:
        return run.path
    checkpoint = checkpoint_at(run, step)
    if not checkpoint.is_whole(thorough=True, weights_only=True):
        raise UserError(Problem("checkpoint_gone", "checkpoint", step=step))
    return checkpoint.path


def _load_trained(run: RunFolder, trained: ModelSource, options: Options) -> Any:
    if options.finetuning_type == "full":
        return _placed(load_model(trained, options.dtype), options)
    source = fetch_description(options)
    fetch_weights(source, options, lambda done, total: None)
    if source.fingerprint() != run.stored()["fingerprints"]["model"]:
        raise UserError(Problem("base_changed", "model_name_or_path", model=source.name))
    base = _placed(load_model(source, options.dtype), options)
    return PeftModel.from_pretrained(base, trained.folder, torch_device=str(base.device)).eval()


def _placed(model: Any, options: Options) -> Any:
    """On the accelerator if there is room; a run may be training there."""
    device = Device.find(options.use_cpu)
    return model.to(device.kind if device.free_bytes > 2 * model.get_memory_footprint() else "cpu")


def _answer(model: Any, tokenizer: PreTrainedTokenizerBase, prompt: list[int]) -> str:
    ids = torch.tensor([prompt], device=model.device)
    limit = context_limit(model.config)
    budget = {"max_new_tokens": min(_ANSWER_TOKENS, limit - len(prompt)) if limit else _ANSWER_TOKENS}
    output = model.generate(
        input_ids=ids, attention_mask=torch.ones_like(ids), do_sample=False, max_time=_ANSWER_SECONDS, **budget
    )
    ended = torch.isin(output[0, -1].cpu(), torch.tensor(model.generation_config.eos_token_id))
    return tokenizer.decode(output[0, len(prompt) :], skip_special_tokens=True) + ("" if ended else "…")


def _publish(staging: Path, target: Path) -> int:
    """Returns the export's size in bytes."""
    files = [path for path in staging.rglob("*") if path.is_file()]
    for file in files:
        sync_file(file)
    size = sum(file.stat().st_size for file in files)
    if target.exists() and any(path != staging for path in target.iterdir()):
        raise UserError(Problem("folder_in_use", "export_dir", path=target))
    if staging.parent == target:
        for path in sorted(staging.iterdir(), key=lambda path: path.name == "config.json"):  # Nothing loads without it.
            path.rename(target / path.name)
    else:
        staging.rename(target)
    return size
