"""The model card: what was trained, on what, how, and how well. It names no folder of this machine."""

import re
from pathlib import PurePath
from typing import Any

from huggingface_hub import ModelCardData

from core import __version__
from core.config.options import OPTIONS
from core.config.yaml_text import dump_config
from core.evaluate.results import shown, verdict_in_words
from core.export.order import Order
from core.locale import text
from core.runs.folder import State
from core.runs.jobs import jobs_of

_SHOWN_GROUPS = ("main", "data", "prompting", "lora", "optimizer")
_CAVEATS = ("seen_in_training", "measure_worse", "forgetting")
_LIBRARIES = {"merged": "transformers", "adapter": "peft", "gguf": "gguf"}


def write_card(order: Order) -> None:
    assert order.subject.run
    options, record = order.subject.options, order.subject.run.stored()
    values = options.model_dump(mode="json")
    settings = {
        name: values[name]
        for name, option in OPTIONS.items()
        if option.placement.group in _SHOWN_GROUPS or name in ("dtype", "quantization_bit", "model_revision")
        if values[name] is not None and option.applies(values) and name != "chat_template"
    }
    base = settings["model_name_or_path"] = _unplaced(options.model_name_or_path)
    settings |= {key: [*map(_unplaced, settings[key])] for key in ("dataset", "eval_dataset") if key in settings}
    step = order.subject.step or record["summary"].get("result_step", record["total_steps"])
    about = ModelCardData(
        base_model=base if base == options.model_name_or_path else None,
        library_name=_LIBRARIES[order.options.format],
        pipeline_tag="text-generation",
        tags=["tuneboard", options.stage, options.finetuning_type],
    )
    sections = [
        f"---\n{about.to_yaml()}\n---",
        f"# {_code(record['name'])}",
        text("card.about", base=_code(base), version=__version__, step=step, total=record["total_steps"]),
        f"## {text('card.data')}",
        text("card.counts", sets=", ".join(map(_code, settings["dataset"])), **record["data"]),
        f"## {text('card.scores')}",
        *_scores(order),
        f"## {text('card.options')}",
        "\n".join(f"    {line}" for line in dump_config(settings).splitlines()),
    ]
    (order.staging / "README.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _scores(order: Order) -> list[str]:
    """Of these very weights: from the largest evaluation, on unseen rows if there was one."""
    assert order.subject.run
    records = (job.record() for job in jobs_of("evaluate", order.subject.run))
    theirs = [r for r in records if r["state"] == State.FINISHED and r["checkpoint"] == order.subject.step]
    if not (scored := [r for r in theirs if r["summary"]["verdict"]["measure"]]):
        return [text("card.unscored")]
    record = min(
        scored, key=lambda r: ("seen_in_training" in (one["code"] for one in r["warnings"]), -r["summary"]["rows"])
    )
    caveats = [warning["cause"] for warning in record["warnings"] if warning["code"] in _CAVEATS]
    summary: dict[str, Any] = record["summary"]
    data = ", ".join(_code(_unplaced(entry)) for entry in record["dataset"] or []) or text("card.held_out")
    lines: list[tuple[str, ...]] = [("", text("evaluate.models.base"), text("evaluate.models.tuned")), ("---",) * 3]
    for name, score in summary["measures"].items():
        values = (shown(name, score[model]["value"]) for model in ("base", "tuned"))
        lines.append((text(f"evaluate.measures.{name}"), *values))
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return [
        text("card.scored", rows=summary["rows"], data=data),
        " ".join([*verdict_in_words(summary), *caveats]),
        table,
    ]


def _unplaced(entry: str) -> str:
    return PurePath(entry).name if PurePath(entry).is_absolute() else entry


def _code(words: str) -> str:
    """As a span of code, which nothing inside can end."""
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    pad = " " * ("`" in words)
    return fence + pad + " ".join(words.split()) + pad + fence
