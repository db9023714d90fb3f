"""Find an evaluation's rows: those that the run held out, or other data, without the rows that the model has seen."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np

from core.config.job_options import EvaluateOptions
from core.config.options import Options
from core.data.audit.findings import describe_dropped
from core.data.cache import encode_set
from core.data.cutoff import cutoff_for
from core.data.encoded_set import EncodedSet
from core.data.held_out.history import History
from core.data.held_out.prompts import short_answer
from core.data.held_out.stored import HeldOutSource
from core.data.prepare import SAMPLED_ANSWERS, Examples, prepare
from core.data.sets.dataset import DataSet
from core.data.source import Source
from core.data.tokens.encode import Encoder
from core.evaluate.start import data_options, evaluation_sets
from core.launch.job import Job
from core.locale import phrase
from core.model.description import load_config
from core.model.lengths import evaluation_cutoff
from core.model.rope import context_limit
from core.model.source import fetch_config_and_tokenizer
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.released_data import with_released_reading
from core.runs.seen import history_for_run, seen_by_model, seen_by_run, trained_examples
from core.runs.trace import cached_examples
from core.runs.workspace import Workspace

_SAMPLE_GROWTH = 4  # the factor by which a sample grows while too few of its rows are unseen


@dataclass(frozen=True)
class EvaluationRows:
    examples: Examples
    indices: list[int]  # of the examples to evaluate
    seen: int = 0  # how many rows have a prompt that was trained on; they are left out, unless `all_seen`
    all_seen: bool = False  # The rows are then answered, and not scored.
    seen_turns: Mapping[int, set[int]] = field(default_factory=dict)  # by example, the turns that were trained on
    repeated: int = 0  # how many held-out rows are left out as copies of another
    training_answers: list[str] = field(default_factory=list)  # They help to tell whether the answers are labels.
    seen_by_rival: int = 0  # how many more are left out, since the model that `against` names was trained on them
    moved: int = 0  # how many rows have left these for the training of either model, as corrected rows do
    marked: int = 0  # how many rows are left out by their own marks: pinned ones, and made ones among real ones

    @property
    def made(self) -> int:
        """How many of the rows are model-made."""
        return int(self.examples.marks.is_made[self.indices].sum())


def find_rows(
    job: Job, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, rival: ModelRef | None = None
) -> EvaluationRows:
    """Encode the rows, warn of any that were dropped, and leave out those that the model or its rival trained on."""
    of_rival = _seen_by(rival, job) if rival else History()
    encoder = encoder.for_evaluation()
    config = load_config(fetch_config_and_tokenizer(model_ref.options), model_ref.options)
    if options.eval_dataset:
        rows = _eval_dataset_rows(job, model_ref, options, encoder, config, of_rival)
    else:
        rows = _held_out_rows(job, model_ref, options, encoder, config, of_rival)
    return replace(rows, training_answers=_training_answers(model_ref.run)) if model_ref.run else rows


def _eval_dataset_rows(
    job: Job, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, config: Any, of_rival: History
) -> EvaluationRows:
    reading = data_options(model_ref, options)
    cutoff = evaluation_cutoff(reading, config)
    own = _seen_by(model_ref, job)
    history = _combined(own, of_rival)
    datasets = evaluation_sets(model_ref, options, reads_hub=True)
    examples = _checked(
        job, [_encode_enough(job, each, encoder, reading, cutoff, history) for each in datasets], cutoff
    )
    is_seen = _is_seen(examples, history, reading)
    rng = np.random.RandomState(reading.dataset_seed)
    shuffled = (start + rng.permutation(end - start) for start, end in pairwise(examples.starts))
    unseen = np.flatnonzero(~is_seen)
    testable = examples.marks.testable(unseen)
    marked = np.setdiff1d(unseen, testable) if len(testable) else testable
    indices = np.concatenate([_draw(each[~np.isin(each, marked)], is_seen, options.max_samples) for each in shuffled])
    rows = _counted_apart(_unseen(job, examples, indices, is_seen, history), _is_seen(examples, own, reading)[indices])
    return replace(rows, marked=len(marked), moved=int(_is_moved(examples, history)[indices].sum()))


def _seen_by(model_ref: ModelRef, job: Job) -> History:
    if model_ref.run:
        return seen_by_run(model_ref.run)
    return seen_by_model(model_ref.options.model_name_or_path, Workspace.of(job.run.read_record()))


def _combined(own: History, of_rival: History) -> History:
    trained = np.concatenate([own.trained, of_rival.trained])
    return History(trained, own.warnings + of_rival.warnings, pinned=np.concatenate([own.pinned, of_rival.pinned]))


def _is_moved(examples: Examples, history: History) -> np.ndarray:
    is_moved, _ = examples.prompts.seen(np.arange(examples.starts[-1]), history.pinned)
    is_moved[examples.with_flag("no_reference")] = False
    return is_moved


def _counted_apart(rows: EvaluationRows, is_seen_by_subject: np.ndarray) -> EvaluationRows:
    own = int(is_seen_by_subject.sum())
    return replace(rows, seen=own, seen_by_rival=rows.seen - own)


def _encode_enough(
    job: Job, dataset: DataSet, encoder: Encoder, options: Options, cutoff: int, history: History
) -> EncodedSet:
    """A dataset; or a sample of it that has `max_samples` unseen rows, if the dataset has as many."""
    wanted = options.max_samples
    while True:
        encoded = encode_set(Source(dataset, options), encoder, options, cutoff, partial(job.phase, "tokenizing"))
        size = options.max_samples
        if not (wanted and size) or encoded.metadata["rows"] < size:
            return encoded
        if size - _is_seen(Examples([encoded]), history, options).sum() >= wanted:
            return encoded
        options = options.model_copy(update={"max_samples": _SAMPLE_GROWTH * size})


def _held_out_rows(
    job: Job, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, config: Any, of_rival: History
) -> EvaluationRows:
    run = model_ref.run
    assert run
    for key in ("columns", "default_system"):
        if getattr(options, key):
            job.warn(Problem("no_effect", key, key=key, other="eval_dataset", value=phrase("values.empty")))
    own = model_ref.options
    if run.evaluation_rows.exists():
        source = HeldOutSource(run.evaluation_rows, own)
        cutoff = cutoff_for(own, context_limit(config))
        examples = _checked(job, [encode_set(source, encoder, own, cutoff, partial(job.phase, "tokenizing"))], cutoff)
        validation = np.arange(examples.starts[-1])
        history = seen_by_run(run)
    else:
        examples, validation, history = _find_again(job, run, own, encoder, context_limit(config))

    # Copies of a row would pass for more evidence than the row is.
    distinct = validation[np.sort(np.unique(examples.column("whole")[validation], return_index=True)[1])]
    shuffled = np.random.RandomState(own.dataset_seed).permutation(distinct)
    if examples.has_text:
        both = _combined(history, of_rival)
        is_seen = _is_seen(examples, both, own)
        indices = _draw(shuffled, is_seen, options.max_samples)
        rows = _counted_apart(_unseen(job, examples, indices, is_seen, both), _is_seen(examples, history, own)[indices])
        # A run's validation rows are stored without those that had moved. Its test rows are stored whole.
        gone = 0 if run.test_rows.exists() else (run.read_record().data or {}).get("moved", 0)
        rows = replace(rows, moved=gone + int(_is_moved(examples, both)[indices].sum()))
    elif options.against:  # Another model cannot read this one's tokens.
        raise UserError(Problem("held_out_changed", "eval_dataset"))
    else:
        prompts = examples.column("prompt")
        trained = np.setdiff1d(np.arange(examples.starts[len(own.dataset)]), np.load(run.held_out))
        is_seen = np.isin(prompts, prompts[trained])
        indices = _draw(shuffled, is_seen, options.max_samples)
        rows = _without(examples, indices, is_seen[indices])
    return replace(rows, repeated=len(validation) - len(distinct))


def _find_again(
    job: Job, run: RunFolder, options: Options, encoder: Encoder, limit: int | None
) -> tuple[Examples, np.ndarray, History]:
    """The held-out rows of a run that kept only their indices: from its data, or else from its tokens in the cache."""
    history = history_for_run(run)
    with suppress(UserError):
        options = with_released_reading(options, run)
        data = prepare(options, encoder, limit, partial(job.phase, "tokenizing"), history=history)
        is_same = run.read_record().fingerprints.get("data") in (None, data.fingerprint(options.streaming))
        if is_same and data.examples.has_text:
            return data.examples, data.validation, replace(history, trained=data.trained_prompts)
    if examples := cached_examples(run):
        # Decoded tokens are the only text here, and they are wrong where the tokenizer lost characters.
        validation = np.setdiff1d(np.load(run.held_out), examples.with_flag("characters_lost"))
        if len(validation):
            return examples, validation, history
    raise UserError(Problem("held_out_changed", "eval_dataset"))


def _checked(job: Job, sets: list[EncodedSet], cutoff: int) -> Examples:
    """The datasets' examples, with warnings of what was dropped or cut. Raises if there are none."""
    examples = Examples(sets)
    count = examples.starts[-1]
    job.warn(*(Problem.from_json(warning) for encoded in sets for warning in encoded.metadata["warnings"]))
    if dropped := [row for encoded in sets for row in encoded.dropped]:
        counts = {"dropped": len(dropped), "rows": len(dropped) + count}
        job.warn(Problem("rows_dropped", "eval_dataset", **counts, reasons=describe_dropped(dropped)))
    if not count:
        raise UserError(Problem("nothing_to_evaluate", "eval_dataset"))
    if cut := len(examples.with_flag("answers_cut")):
        job.warn(Problem("loss_cut", count=cut, cutoff=cutoff))
    return examples


def _is_seen(examples: Examples, history: History, options: Options) -> np.ndarray:
    """For each example, whether it must be left out because its prompt was trained on."""
    is_seen, _ = examples.prompts.seen(np.arange(examples.starts[-1]), history.trained)
    if not options.is_online:  # A prompt without a reference is only answered, so it can flatter no score.
        is_seen[examples.with_flag("no_reference")] = False
    return is_seen


def _draw(shuffled: np.ndarray, is_seen: np.ndarray, count: int | None) -> np.ndarray:
    """The first examples, in the file's order, of which `count` are unseen. If all are seen, `count` of those."""
    unseen = np.flatnonzero(~is_seen[shuffled])
    if count and len(unseen) > count:
        return np.sort(shuffled[: unseen[count]])
    return np.sort(shuffled if len(unseen) else shuffled[:count])


def _unseen(job: Job, examples: Examples, indices: np.ndarray, is_seen: np.ndarray, history: History) -> EvaluationRows:
    job.warn(*history.warnings)
    prompts = examples.prompts
    seen_turns: dict[int, set[int]] = {}
    for turn in np.flatnonzero(prompts.found_in(history.trained) & np.isin(prompts.owners, indices)):
        example = int(prompts.owners[turn])
        first = prompts.last[example] - prompts.counts[example] + 1
        seen_turns.setdefault(example, set()).add(int(turn - first))
    return replace(_without(examples, indices, is_seen[indices]), seen_turns=seen_turns)


def _without(examples: Examples, indices: np.ndarray, is_seen: np.ndarray) -> EvaluationRows:
    all_seen = bool(is_seen.all())
    kept = indices if all_seen else indices[~is_seen]
    return EvaluationRows(examples, kept.tolist(), int(is_seen.sum()), all_seen)


def _training_answers(run: RunFolder) -> list[str]:
    if run.short_answers.exists():
        return json.loads(run.short_answers.read_bytes())
    with suppress(UserError, OSError):
        return [*filter(None, map(short_answer, islice(trained_examples(run), SAMPLED_ANSWERS)))]
    return []
