"""Audit a run's data: what the user should know of it, and whether it is fit to train on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.config.dataset_types import PROMPT_COMPLETION
from core.config.declaration import AUTO
from core.config.options import Options
from core.data.audit.findings import Finding, describe_dropped, rows_finding
from core.data.audit.labels import label_findings, label_refusal
from core.data.audit.marks import mark_findings, shortage_by_marks
from core.data.audit.overlong import OVERLONG, overlong_problem
from core.data.audit.repeats import repeat_findings, repeats_in
from core.data.cache import STREAM_AUDIT_ROWS
from core.data.encoded_set import EncodedSet
from core.data.prepare import PreparedData
from core.data.repeats.find import Repeats
from core.data.sets.dataset import DataSet
from core.data.sets.validation_files import held_out_notes, seen_files_question
from core.data.tokens.lost_characters import DESTROYED
from core.problems import Problem

ALWAYS_TOLERATED = 5  # unusable rows in a dataset, whatever `max_dropped_share` is
FEW_TRAINED = 0.01  # A smaller share of trained tokens is reported.
# Rows that are left out because the data or the config says so. They are no sign of a broken file.
DROPPED_ON_PURPOSE = ("marked_bad", "too_long", "not_annotated")
# The flags that become findings, each with the option that would change it.
_FLAG_OPTIONS = {
    "answers_cut": "cutoff_len",
    "texts_cut": "cutoff_len",
    "placeholders": "model_name",
    "marker_repeats": "response_template",
    "unanswered": "dataset",
    "control_codes": "dataset",
    "text_beside_call": "tools_prompt",
    "plain_template": "chat_template",
    "system_in_user": "chat_template",
    "tools_rewritten": "tools_prompt",
    "reasoning_inline": "chat_template",
    "reasoning_dropped": "enable_thinking",
    "calls_unreadable": "tools_prompt",
    "characters_lost": "model_name_or_path",
}


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    refusal: Problem | None  # the first reason why the run must not start
    repeats: Repeats


def audit(data: PreparedData, options: Options, limit: int | None = None) -> Audit:
    """Audit the data. `limit` is the model's context length."""
    findings: list[Finding] = []
    for at, (dataset, encoded) in enumerate(zip(data.datasets, data.examples.sets, strict=True)):
        findings += (Finding(problem, dataset=at) for problem in _dataset_warnings(dataset, encoded, options))
        if count := sum(row.code == "over_cutoff" for row in encoded.dropped):
            findings.append(Finding(overlong_problem(encoded, count, data.cutoff, limit, options), dataset=at))
    findings += _flag_findings(data)
    repeats = repeats_in(data, options)
    findings += repeat_findings(data, repeats, options)
    findings += label_findings(data, data.labels) if data.labels else ()
    findings += mark_findings(data, options)
    findings += map(Finding, _split_warnings(data, options))
    findings += map(Finding, _option_warnings(data, options))
    return Audit(findings, _refusal(data, options, limit), repeats)


def count_good_and_bad(data: PreparedData) -> tuple[int, int]:
    """How many good and how many bad answers KTO trains on. A preference pair gives one of each."""
    bad = int(np.isin(data.train, data.examples.with_flag("bad_answer")).sum())
    pairs = int(np.isin(data.train, data.examples.with_flag("unpaired")).sum())
    return len(data.train) - bad, bad + pairs


def too_many_dropped(unusable: int, rows: int, options: Options) -> bool:
    return unusable > max(ALWAYS_TOLERATED, options.max_dropped_share * rows)


def _refusal(data: PreparedData, options: Options, limit: int | None) -> Problem | None:
    for dataset, encoded in zip(data.datasets, data.examples.sets, strict=True):
        if problem := _dataset_refusal(dataset, encoded, data.cutoff, limit, options):
            return problem
    lengths = data.examples.column("length")
    too_long = np.flatnonzero(lengths > data.cutoff)
    if options.long_examples == "refuse" and len(too_long):
        values = {"cutoff": data.cutoff, "needed": lengths.max()}
        return rows_finding(data.examples, too_long, "long_refused", "cutoff_len", **values).problem
    if not len(data.train):
        return Problem("validation_takes_all", "val_size", total=len(data.validation))
    if data.labels and (problem := label_refusal(data, data.labels)):
        return problem
    if options.stage_spec.dataset_type.has_labels and 0 in count_good_and_bad(data):
        return Problem("one_verdict", "dataset")
    if len(data.seen) and len(data.validation) and np.isin(data.validation, data.seen).all():
        return seen_files_question(data.datasets)
    return None


def _dataset_refusal(
    dataset: DataSet, encoded: EncodedSet, cutoff: int, limit: int | None, options: Options
) -> Problem | None:
    """Refuse a dataset that loses too many rows. If `cutoff_len` is the main cause, say which length would do."""
    rows = encoded.metadata["rows"]
    is_empty = not len(encoded.index)
    unusable = [row for row in encoded.dropped if is_empty or row.code not in DROPPED_ON_PURPOSE]
    is_refused = is_empty or too_many_dropped(len(unusable), rows, options)
    over_cutoff = sum(row.code in OVERLONG for row in unusable)
    cutoff_is_main_cause = is_refused and 2 * over_cutoff >= len(unusable)
    if over_cutoff and (options.long_examples == "refuse" or cutoff_is_main_cause):
        return overlong_problem(encoded, over_cutoff, cutoff, limit, options)
    if not is_refused:
        return None
    destroyed = [row for row in unusable if row.code == DESTROYED]
    if 2 * len(destroyed) > len(unusable):
        reasons = describe_dropped(destroyed)
        return Problem("tokenizer_unfit", "model_name_or_path", dropped=len(destroyed), rows=rows, reasons=reasons)
    code = "nothing_usable" if is_empty else "too_many_dropped"
    return Problem(code, dataset.option, dropped=len(unusable), rows=rows, reasons=describe_dropped(unusable))


def _dataset_warnings(dataset: DataSet, encoded: EncodedSet, options: Options) -> Iterator[Problem]:
    option = dataset.option
    rows = encoded.metadata["rows"]
    for warning in encoded.metadata["warnings"]:
        yield Problem.from_json(warning)
    yield from held_out_notes(dataset, options)
    if dropped := encoded.dropped:
        yield Problem("rows_dropped", option, dropped=len(dropped), rows=rows, reasons=describe_dropped(dropped))
    if dataset.count and rows < min(dataset.count, options.max_samples or dataset.count) and not options.streaming:
        yield Problem("fewer_rows", option, name=dataset.name, rows=rows, count=dataset.count)
    kinds = {layout["shape"]["kind"] for layout in encoded.metadata["layouts"].values()}
    if options.stage_spec.dataset_type is PROMPT_COMPLETION:
        if "preference" in kinds:
            yield Problem("chosen_only", option, name=dataset.name)
        if "template" in kinds and not options.response_template:
            yield Problem("template_all_trained", "response_template")
    if options.response_template and not kinds & {"template", "text"}:
        yield Problem("marker_unused", "response_template", name=dataset.name)


def _flag_findings(data: PreparedData) -> Iterator[Finding]:
    examples = data.examples
    for flag, option in _FLAG_OPTIONS.items():
        flagged = examples.with_flag(flag)
        if len(flagged):
            yield rows_finding(
                examples, flagged, flag, option, cutoff=data.cutoff, needed=examples.column("length").max()
            )


def _split_warnings(data: PreparedData, options: Options) -> Iterator[Problem]:
    """Say why far fewer examples are held out than `val_size` asks for."""
    yield from data.history.warnings
    if options.eval_dataset or not data.pool:
        return
    if shortage := shortage_by_marks(data, options):
        yield shortage
        return
    held = len(data.validation)
    wanted = data.pool.expected_count(options.val_size)
    if 2 * held <= wanted and wanted:
        was_trained = data.examples.prompts.found_in(data.history.trained).any()
        too_few = "too_few_wordings" if data.pool.marks.draws_facts else "too_few_prompts"
        yield Problem("prompts_trained_before" if was_trained else too_few, "val_size", held=held, wanted=wanted)


def _option_warnings(data: PreparedData, options: Options) -> Iterator[Problem]:
    examples = data.examples
    tokens = int(examples.column("tokens").sum())
    trained = int(examples.column("trained").sum())
    if options.cutoff_len != AUTO and data.cutoff < options.cutoff_len:
        yield Problem("cutoff_held", "cutoff_len", wanted=options.cutoff_len, limit=data.cutoff)
    if trained < FEW_TRAINED * tokens and not options.is_online and not len(examples.with_flag("has_images")):
        yield Problem("few_trained", "dataset", share=f"{trained / tokens:.2%}")
    if options.effective("loss_scale") != "default" and not len(examples.with_flag("scaled")):
        yield Problem("no_rule_matched", "loss_scale")
    if options.streaming:
        yield Problem("stream_audited", "streaming", rows=f"{STREAM_AUDIT_ROWS:,}")
