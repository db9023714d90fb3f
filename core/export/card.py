"""The model card: what was trained, on what, how, and how well. It names no folder of this machine."""

import re
from typing import Any

from huggingface_hub import ModelCardData

from core import __version__
from core.config.families import DECODER
from core.config.public_options import public_name, public_value
from core.config.yaml_text import dump_config
from core.evaluate.finished import Evaluation, evaluations_of, largest_sound
from core.evaluate.results import format_metric
from core.evaluate.wording import acceptance_in_words, judge_in_words, standings, verdict_in_words, verdict_notes
from core.export.context import ExportContext
from core.inference.pairwise import DEFAULT_RUBRIC
from core.locale import text
from core.problems import Problem
from core.runs.best import result_in_words
from core.runs.provenance import RootModel, Training, provenance_of, training_of

_SHOWN_WARNINGS = ("trained_prompts_unknown", "measure_worse", "forgetting", "loss_cut")
_READING_OPTIONS = {"columns", "sheet", "header_row", "read_hidden_rows", "max_samples"}
_LIBRARIES = {"merged": "transformers", "adapter": "peft", "gguf": "gguf", "onnx": "onnx"}


def write_card(context: ExportContext) -> None:
    provenance = provenance_of(context.run)
    own = training_of(context.run, context.model_ref.step)
    chain = [*provenance.earlier, own]
    sections = [
        f"---\n{_metadata(context, provenance.root).to_yaml()}\n---",
        f"# {_code(own.name)}",
        _about(context, provenance.root, own),
        *_usage(context),
        *_classifier_notes(context),
        f"## {text('card.scores')}",
        *_scores(context),
        f"## {text('card.training')}",
        *_root(provenance.root),
        *(part for number, training in enumerate(chain, 1) for part in _training(number, training)),
    ]
    (context.staging / "README.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _metadata(context: ExportContext, root: RootModel | None) -> ModelCardData:
    """The front matter. An adapter is loaded on its `base_model`, so one that does not fit the root names none."""
    model_ref = context.model_ref
    is_on_hub = root and root.hub in ("huggingface", "cache")
    fits_root = "base" not in context.summary or context.summary["base"]["kind"] == "hub"
    family = DECODER if context.options.format == "gguf" else model_ref.family
    pipeline_tag = family.pipeline_tag if model_ref.options.stage_spec.generates else None
    if model_ref.is_classifier:
        pipeline_tag = "text-classification"
    return ModelCardData(
        base_model=root.name if root and is_on_hub and fits_root else None,
        library_name=_LIBRARIES[context.options.format],
        pipeline_tag=pipeline_tag,
        tags=["tuneboard", model_ref.options.stage, model_ref.options.finetuning_type],
    )


def _about(context: ExportContext, root: RootModel | None, own: Training) -> str:
    record = context.run.read_record()
    base = _code(root.name if root else public_name(record.model))
    if not own.options:
        return text("card.foreign", base=base, version=__version__)
    about = text("card.about", base=base, version=__version__, step=own.step, total=own.total_steps)
    summary = record.summary or {}
    return f"{about} {result_in_words(summary)}".strip() if own.step == summary.get("result_step") else about


def _usage(context: ExportContext) -> list[str]:
    language, code = context.usage()
    lost_its_towers = context.options.format == "gguf" and context.model_ref.family.takes_images
    return [f"## {text('card.usage')}", _block(code, language), *([text("card.text_only")] if lost_its_towers else [])]


def _classifier_notes(context: ExportContext) -> list[str]:
    if not (facts := context.summary.get("classifier")):
        return []
    notes = [
        text("card.several_labels" if facts["multi_label"] else "card.one_label", **facts),
        text("card.calibrated" if facts["calibration_rows"] else "card.not_calibrated", **facts),
        text("card.max_length", **facts),
    ]
    if context.options.format == "merged" and facts["pooling"] != "last":
        notes.append(text("card.mean_pooling"))
    parts = ["\n".join(f"- {note}" for note in notes)]
    if layouts := context.run.read_record().prompt_layouts:
        parts += [text("card.layout"), *(_block(layout, "text") for layout in layouts)]
    return parts


def _root(root: RootModel | None) -> list[str]:
    if not root:
        return [text("card.root_unknown")]
    if root.revision:
        return [text("card.root_revision", name=_code(root.name), revision=_code(root.revision))]
    weights = [text("card.root_hash", hash=_code(root.weights_hash))] if root.weights_hash else []
    return [text("card.root", name=_code(root.name)), *weights]


def _training(number: int, training: Training) -> list[str]:
    heading = f"### {text('card.run', number=number, name=_code(training.name))}"
    if not training.options:
        return [heading, text("card.run_lost" if training.is_lost else "card.run_foreign")]
    facts = [text("card.run_step", step=training.step, total=training.total_steps)]
    if teacher := training.options.get("teacher_model"):
        facts.append(text("card.teacher", name=_code(teacher)))
    if training.counts:  # A record that was rebuilt lacks these, the fingerprint and the versions.
        facts.append(text("card.counts", sets=", ".join(map(_code, training.options["dataset"])), **training.counts))
    for teacher, count in training.model_made.items():
        facts.append(text("card.model_made", count=count, teacher=_code(public_name(teacher))))
    facts += [text("card.data_file", name=_code(file.name), hash=_code(file.xxh3)) for file in training.files]
    if training.data_fingerprint:
        facts.append(text("card.data_fingerprint", hash=_code(training.data_fingerprint)))
    if training.versions:
        facts.append(text("card.versions", versions=", ".join(map(" ".join, training.versions.items()))))
    return [heading, "\n".join(f"- {fact}" for fact in facts if fact), _block(dump_config(training.options), "yaml")]


def _scores(context: ExportContext) -> list[str]:
    """The paragraphs on how the exported weights did in an evaluation."""
    evaluations = evaluations_of(context.model_ref)
    evaluation = largest_sound(evaluations, context.model_ref)
    if not (evaluation and (summary := evaluation.record.summary)):
        return [text("card.unsound" if evaluations else "card.unscored")]
    if summary.get("judge", {}).get("status") != "sound":  # The rest is as it would be without a judge.
        summary = {key: value for key, value in summary.items() if key != "judge"}
    record = evaluation.record
    warnings = [_escaped(Problem.from_json(one).cause) for one in record.warnings if one["code"] in _SHOWN_WARNINGS]
    data = ", ".join(_code(public_name(entry)) for entry in record.dataset or []) or text("card.held_out")
    header = ["", *(text(f"evaluate.models.{model}") for model in summary["models"])]
    rows = [header, ["---"] * len(header)]
    for name, score in summary["measures"].items():
        values = (format_metric(name, score[model]["value"]) if model in score else "–" for model in summary["models"])
        rows.append([text(f"evaluate.measures.{name}"), *values])
    return [
        text("card.scored" if "base" in summary["models"] else "card.scored_alone", rows=summary["rows"], data=data),
        " ".join([*verdict_in_words(summary), *verdict_notes(summary), *warnings]),
        *([_judge(summary)] if summary.get("judge") else []),
        *([_standings(summary)] if summary.get("baselines") else []),
        _table(rows),
        *filter(None, [acceptance_in_words(summary)]),
        *_evaluation_settings(evaluation),
        *([text("card.before_quantization")] if context.options.format == "gguf" else []),
    ]


def _judge(summary: dict[str, Any]) -> str:
    """The paragraph on the judge, which is named without its endpoint."""
    judge = summary["judge"]
    key = "judge.card_default_rubric" if judge["rubric"] == DEFAULT_RUBRIC else "judge.card_own_rubric"
    return " ".join([text(key, name=_code(public_name(judge["name"]))), *judge_in_words(summary)])


def _standings(summary: dict[str, Any]) -> str:
    measure = summary["verdict"]["measure"]
    rows = [["", text(f"evaluate.measures.{measure}"), text("verdict.interval")], ["---"] * 3]
    for one in standings(summary):
        interval = text("evaluate.range", low=format_metric(measure, one.low), high=format_metric(measure, one.high))
        rows.append([one.title, format_metric(measure, one.value), interval])
    return _table(rows)


def _table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _evaluation_settings(evaluation: Evaluation) -> list[str]:
    summary = evaluation.record.summary or {}
    parts = [text("card.decoding", tokens=summary["max_new_tokens"])] if "ended" in summary["measures"] else []
    if reading := evaluation.options.model_dump(mode="json", include=_READING_OPTIONS, exclude_defaults=True):
        parts += [text("card.evaluation_options"), _block(dump_config(public_value(reading)), "yaml")]
    return parts


def _fence(content: str, shortest: int) -> str:
    """Backticks that outnumber any run of them in the content."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", content))])


def _code(content: str) -> str:
    """A Markdown code span."""
    fence = _fence(content, 1)
    padding = " " if "`" in content else ""
    return fence + padding + " ".join(content.split()) + padding + fence


def _block(content: str, language: str) -> str:
    fence = _fence(content, 3)
    return f"{fence}{language}\n{content.rstrip()}\n{fence}"


def _escaped(sentence: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", " ".join(sentence.split()))
