"""What a run keeps of its data: fingerprints, counts, findings, and the rows that later jobs need."""

import io
from typing import Any

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.audit.report import counts, write_dropped
from core.data.held_out.stored import write_held_out
from core.data.images import as_data_url
from core.data.prepare import PreparedData
from core.data.tokens.encoded import Encoded
from core.files import replace_file, write_json
from core.launch.job import Job
from core.model.inputs import TrainingInputs
from core.model.quantized_formats import quantized_by
from core.problems import Problem, UserError
from core.runs.answer_format import record_answer_format
from core.runs.column_roles import column_roles
from core.runs.folder import RunFolder
from core.runs.seen import read_prompts, write_prompts
from core.runs.training_rows import write_training_rows
from core.sweeps.same_data import require_same_data
from core.train.resume import record_fingerprint

_PROBES = 4  # sequences with which an export is verified
_PROBE_CANDIDATES = 50
_STATISTICS: dict[str, Any] = {"min": np.min, "median": np.median, "mean": np.mean, "max": np.max, "std": np.std}


def record_data(job: Job, inputs: TrainingInputs, options: Options) -> None:
    """Write all that to the run folder. Refuses data that is unfit, or that has changed since a checkpoint."""
    data = inputs.data
    require_same_data(job.run, data, options)
    record_fingerprint(job, "data", data.fingerprint(options.streaming), Problem("data_changed", "dataset"))
    dropped = sum(len(encoded.dropped) for encoded in data.examples.sets)
    if dropped:
        write_dropped(data, job.run.dropped_rows)
    if inputs.audit.refusal:
        raise UserError(inputs.audit.refusal)
    lengths = data.examples.column("length")
    statistics = {name: round(float(function(lengths)), 1) for name, function in _STATISTICS.items()}
    marked = {"model_made": data.examples.marks.teachers(data.train), "moved": data.count_moved()}
    marked = {key: value for key, value in marked.items() if value}
    job.run.update(data=counts(data, options) | {"dropped": dropped, "lengths": statistics} | marked)
    encoded = {
        "sets": [str(encoded_set.folder) for encoded_set in data.examples.sets],
        "added_tokens": list(inputs.added),
        "new_tokens": inputs.new_tokens,
        "by_prompt": data.by_prompt,
        "has_images": inputs.has_images,
    }
    job.run.update(encoded=encoded, family=inputs.family.name, quantized_by=quantized_by(inputs.config.to_dict()))
    if layouts := _prompt_layouts(data):
        job.run.update(prompt_layouts=layouts)
    job.run.update(column_roles=column_roles(data.examples.sets))
    _write_split(job.run, data, options)
    record_answer_format(job.run, data, options)
    if not len(data.validation):
        _report_no_validation(job, options)
    if data.labels:
        job.log_message("labelled_data", labels=len(data.labels.names), **counts(data, options))
    else:
        job.log_message("data", **counts(data, options))
    job.warn(*(finding.problem for finding in inputs.audit.findings))
    write_json(job.run.probes, [_probe(sequence, options) for sequence in _probe_sequences(data)])


def _prompt_layouts(data: PreparedData) -> list[str]:
    """Each way in which a file's columns were joined into a prompt."""
    files = [layout for encoded in data.examples.sets for layout in encoded.metadata["layouts"].values()]
    return [*dict.fromkeys(filter(None, (layout.get("joined", {}).get("prompt") for layout in files)))]


def _write_split(run: RunFolder, data: PreparedData, options: Options) -> None:
    """Write what Evaluate and later runs need, so that they depend neither on the data's files nor on the cache."""
    if len(data.history.trained):
        write_prompts(run.inherited_prompts, data.history.trained)
    if len(data.pinned_prompts):
        write_prompts(run.pinned_prompts, data.pinned_prompts)
    if data.examples.has_text:
        write_held_out(run.held_out_rows, data.examples, data.validation)
        write_json(run.short_answers, data.short_answers())
        write_training_rows(run, data, options.default_system, options.streaming)
        if not options.streaming:
            write_prompts(run.trained_prompts, data.trained_prompts)
        elif data.by_prompt:  # Each step adds its own.
            earlier = read_prompts(run.trained_prompts)
            write_prompts(run.trained_prompts, np.concatenate([data.history.trained, earlier]))
    indices = io.BytesIO()
    np.save(indices, data.validation)
    replace_file(run.held_out, indices.getvalue())


def _report_no_validation(job: Job, options: Options) -> None:
    if job.run.read_record().sweep and options.val_size != 0:  # Only the refit of auto's winner asks for none.
        raise UserError(Problem("sweep_needs_validation", "val_size"))
    keys = ("early_stopping_steps", "load_best_model_at_end", "predict_with_generate")
    job.warn(
        *(
            Problem("needs_validation", key, key=key)
            for key in keys
            if options.effective(key) not in (None, False, AUTO)
        )
    )


def _probe_sequences(data: PreparedData) -> list[Encoded]:
    """The shortest of the first validation sequences; or, without validation, the first training sequences."""
    candidates = data.validation[:_PROBE_CANDIDATES] if len(data.validation) else data.train[:_PROBES]
    sequences = [data.examples.sequences_of(example)[0] for example in candidates]
    return sorted(sequences, key=lambda sequence: len(sequence.input_ids))[:_PROBES]


def _probe(sequence: Encoded, options: Options) -> dict[str, object]:
    probe: dict[str, object] = {"input_ids": sequence.input_ids, "prompt_length": _prompt_length(sequence)}
    if sequence.images:
        probe["images"] = [as_data_url(image, options.image_max_pixels) for image in sequence.images]
    return probe


def _prompt_length(sequence: Encoded) -> int:
    """Where the first answer starts, or the last one if prompts are trained too. Plain text is split in the middle."""
    starts = [start for start, _, _ in sequence.spans]
    if sequence.images or not starts:
        start = sequence.prompt_length
    elif starts[0] == 1:
        start = starts[-1]
    else:
        start = starts[0]
    return start if start > 1 else (len(sequence.input_ids) + 1) // 2
