"""Take the answers and scores of an earlier evaluation, so that another judge or rubric costs no generation."""

import json
from contextlib import suppress
from pathlib import Path

import xxhash

from core.config.job_options import JUDGE_OPTIONS
from core.config.jobs import EVALUATE
from core.evaluate.evaluators import Evaluator
from core.evaluate.judge.tally import Rows, Summary
from core.evaluate.predictions import Predictions
from core.files import replace_file
from core.model.source import fetch_config_and_tokenizer
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.workspace import Workspace

FINGERPRINT = "answers"
_UNJUDGED = ".unjudged.json"  # the summary and the rows of a judged evaluation, as they were before the judge


def answers_fingerprint(evaluator: Evaluator, other: ModelRef | None) -> str | None:
    """A hash of all that the scores depend on. None with images, which may change under the same names."""
    cases = evaluator.cases
    if any(case.encoded_prompt.images for case in cases):
        return None
    weights = [_weights(model_ref) for model_ref in (evaluator.model_ref, other) if model_ref]
    options = evaluator.options.model_dump(mode="json", exclude={*JUDGE_OPTIONS})
    rows = vars(evaluator.rows) | {"examples": None}
    digest = xxhash.xxh3_128(ascii([weights, options, rows]).encode())
    for case in cases:
        digest.update(ascii(case).encode())
    return digest.hexdigest()


def earlier_results(job: RunFolder, model_ref: ModelRef, fingerprint: str | None) -> tuple[Summary, Rows] | None:
    """Those of another job with this fingerprint, without what its judge added."""
    owner = model_ref.run or RunFolder(Workspace.of(job.read_record()).path)
    for earlier in owner.jobs_of(EVALUATE) if fingerprint else ():
        with suppress(UserError, OSError, ValueError):
            record = earlier.read_record()
            if not record.summary or record.fingerprints.get(FINGERPRINT) != fingerprint:
                continue
            if "judge" not in record.summary:
                return record.summary, Predictions(earlier).read()
            summary, rows = json.loads((earlier.path / _UNJUDGED).read_bytes())
            return summary, rows
    return None


def keep_unjudged(job: RunFolder, summary: Summary, rows: Rows) -> None:
    replace_file(job.path / _UNJUDGED, json.dumps([summary, rows]).encode())


def _weights(model_ref: ModelRef) -> object:
    if model_ref.run:
        return model_ref.identity, _stamps(model_ref.weights_folder())
    source = fetch_config_and_tokenizer(model_ref.options)
    return source.name, source.commit or _stamps(source.folder)


def _stamps(folder: Path) -> list[tuple[str, int, int]]:
    files = sorted([*folder.glob("*.safetensors"), *folder.glob("*model*.bin"), *folder.glob("*config.json")])
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
