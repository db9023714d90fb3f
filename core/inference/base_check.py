"""Keep a snapshot of a run's base model, and refuse a base that no longer matches it."""

import json

from core.config.options import Options
from core.files import replace_file
from core.model.snapshot import Snapshot, check_description, check_weights, take_snapshot
from core.model.source import MODEL_OPTION, ModelSource
from core.model.weight_hashes import combined_hash, hash_weights
from core.problems import Problem, UserError
from core.runs.folder import RunFolder


def record_base(run: RunFolder, source: ModelSource, options: Options) -> None:
    weights = hash_weights(source)
    replace_file(run.base_snapshot, json.dumps(take_snapshot(source, options, weights)).encode())
    run.update(fingerprints=run.read_record().fingerprints | {"model": source.commit or combined_hash(weights)})


def check_base_description(run: RunFolder, source: ModelSource, options: Options) -> None:
    """Check all but the weights, which need not have been downloaded yet."""
    if snapshot := _snapshot(run):
        check_description(source, options, snapshot)


def check_base_weights(run: RunFolder, source: ModelSource, weights: dict[str, tuple[str, str]] | None = None) -> None:
    """Check the weights. Release 0.1 kept no snapshot, but only a Hub model's commit or the hashes of the files.

    `weights` is `hash_weights(source)`, from a caller that has it.
    """
    if snapshot := _snapshot(run):
        check_weights(source, weights or hash_weights(source), snapshot)
        return
    recorded = run.read_record().fingerprints.get("model")
    # The second hash is that of a later run whose snapshot has been lost.
    if recorded and recorded != source.fingerprint() and recorded != combined_hash(weights or hash_weights(source)):
        raise UserError(Problem("base_changed", MODEL_OPTION, model=source.name))


def _snapshot(run: RunFolder) -> Snapshot | None:
    return json.loads(run.base_snapshot.read_bytes()) if run.base_snapshot.exists() else None
