"""An evaluation's verdict in words, for the page, the terminal, the model card and the comparison of runs.

A summary of an earlier release has no baselines, and names no rival: that is then its base.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.evaluate.judge import wording as judge_wording
from core.evaluate.results import JUDGE_WINS, format_metric, is_share
from core.locale import text

Summary = dict[str, Any]

# These show less than that the answers are right, so "better" is worded as what they do show.
_PROXIES = {"rouge_l": "closer", "preferred": "prefers", "margin": "prefers", "loss": "fits", JUDGE_WINS: "judged"}
_PROXIES |= dict.fromkeys(("forward_kl", "reverse_kl"), "nearer_teacher")
# At an F1 of 0, the rows that rightly have no call, value or label may all be right.
_NOTHING_FOUND = {"call_f1": "no_call", "field_f1": "no_value", "micro_f1": "no_label", "recalled": "no_fact"}
_LOWER_IS_BETTER = ("loss", "perplexity", "forward_kl", "reverse_kl")  # of those that a verdict can rest on
_SHARES_OF_ROWS = ("accuracy", "exact_match", "recalled")
_WIDE_INTERVAL = 0.2
_SHOWN_LABELS = 8
_SHOWN_OPTIONS = 8
_SHOWN_VALUE = 60


@dataclass(frozen=True)
class Standing:
    """A model's or a baseline's score on the verdict's measure."""

    name: str
    title: str
    value: float
    low: float
    high: float
    is_subject: bool
    is_rival: bool


def model_title(summary: Summary, name: str) -> str:
    """The heading of a model's or a baseline's column."""
    if name == "against":
        return summary["against"]["name"]
    return text(f"evaluate.models.{name}" if name in summary["models"] else f"verdict.titles.{name}")


def rival_of(summary: Summary) -> str | None:
    """The model or baseline that the verdict, and each row's `change`, is against."""
    return summary["verdict"].get("rival", "base" if "base" in summary["models"] else None)


def change_title(summary: Summary, change: str) -> str:
    """What to call the rows with one `change`. A higher ROUGE is no better answer, only one with more shared words."""
    is_of_overlap = summary["verdict"]["measure"] == "rouge_l" and change in ("improved", "regressed")
    return text(f"evaluate.overlap_changes.{change}" if is_of_overlap else f"evaluate.changes.{change}")


def standings(summary: Summary) -> list[Standing]:
    """Every model and baseline on the verdict's measure, best first."""
    measure = summary["verdict"]["measure"]
    found = [
        Standing(
            name,
            model_title(summary, name),
            estimate["value"],
            estimate["low"],
            estimate["high"],
            is_subject=name == summary["models"][-1],
            is_rival=name == rival_of(summary),
        )
        for name in ((*summary["models"], *summary.get("baselines", ())) if measure else ())
        if (estimate := _estimate(summary, measure, name))
    ]
    sign = 1 if measure in _LOWER_IS_BETTER else -1
    return sorted(found, key=lambda standing: (sign * standing.value, standing.is_subject))


def verdict_in_words(summary: Summary) -> tuple[str, str]:
    """A headline for the verdict, and the reason for it. `verdict_notes` has what qualifies it."""
    judge = summary.get("judge", {})
    if judge.get("decides"):
        return _judged_verdict(summary)
    if not _lacks_judges_verdict(summary):
        return _measured_verdict(summary)
    title, reason = judge_wording.no_verdict_in_words(judge)
    others = [text("judge.without"), *_measured_verdict(summary)] if summary["verdict"]["measure"] else []
    return title, " ".join([reason, *others])


def headline_outcome(summary: Summary) -> str | None:
    """The outcome that the headline states. None where it says that there is no verdict."""
    return None if _lacks_judges_verdict(summary) else summary["verdict"]["outcome"]


def judge_in_words(summary: Summary) -> list[str]:
    """The judge's result where the verdict does not give it, and how the judge did in the checks of it."""
    judge = summary.get("judge")
    if not judge:
        return []
    sentences = []
    if judge["has_exact_measure"]:
        if judge["status"] == "sound":
            sentences.append(judge_wording.score_in_words(judge, _named(summary, summary["models"][0])))
        else:
            sentences.append(" ".join(judge_wording.no_verdict_in_words(judge)))
        sentences.append(text("judge.does_not_decide"))
    return [*sentences, *judge_wording.checks_in_words(judge)]


def _lacks_judges_verdict(summary: Summary) -> bool:
    judge = summary.get("judge")
    return bool(judge and not (judge["decides"] or judge["has_exact_measure"]))


def _judged_verdict(summary: Summary) -> tuple[str, str]:
    verdict = summary["verdict"]
    rival = _named(summary, verdict["rival"])
    sentences = [judge_wording.score_in_words(summary["judge"], rival)]
    if verdict["rows_needed"]:
        sentences.append(text("judge.rows_needed", rows=verdict["rows_needed"], rate=(1 + verdict["gap"]) / 2))
    headline = "judged_worse" if verdict["outcome"] == "worse" else _headline(summary)
    return text(f"verdict.headlines.{headline}", rival=rival), " ".join(sentences)


def _measured_verdict(summary: Summary) -> tuple[str, str]:
    verdict = summary["verdict"]
    measure = verdict["measure"]
    if summary.get("all_seen") or measure is None:
        key = "unscored"
        if summary.get("all_seen"):
            key = "all_seen_by_one" if summary.get("against", {}).get("seen_rows") else "all_seen"
        return text(f"verdict.{key}.title"), text(f"verdict.{key}.text", rows=summary["rows"])
    rival = rival_of(summary)
    values = _values(summary, measure, rival)
    if not rival:
        return text("verdict.alone.title", **values), text("verdict.alone.text", **values)

    sentences = [text("verdict.scores", **values)]
    difference = _estimate(summary, measure, rival)["difference"]
    if difference["low"] != difference["high"]:
        sentences.append(text("verdict.difference", **values))
    if verdict["outcome"] == "mixed":
        sentences.append(text("verdict.but_answers", **_values(summary, verdict["worse_on"], rival)))
    if verdict.get("rows_needed") and not _is_all_wrong(summary):
        gap = _with_unit(measure, format_metric(measure, verdict["gap"], "+").lstrip("+"))
        sentences.append(text("verdict.rows_needed", rows=verdict["rows_needed"], gap=gap))
    return text(f"verdict.headlines.{_headline(summary)}", **values), " ".join(sentences)


def verdict_notes(summary: Summary) -> list[str]:
    """What a reader must know beside the verdict, the weightiest first."""
    notes = [*judge_wording.caveats(summary["judge"])] if summary.get("judge") else []
    if summary.get("teacher", {}).get("is_gone"):
        notes.append(text("verdict.teacher_gone", **summary["teacher"]))
    if measure := summary["verdict"]["measure"]:
        notes += _on_marked_rows(summary)
        notes += [*_cut_off(summary), *_on_the_measure(summary, measure), *_on_the_baselines(summary, measure)]
    if not summary.get("all_seen"):
        counts = {"seen_or_source_rows" if summary.get("trained_on_made") else "seen_rows": summary.get("seen_rows")}
        if summary["verdict"]["measure"] and summary.get("moved_rows") == summary.get("seen_rows"):
            counts = {}  # They are the same rows.
        counts |= {key: summary.get(key) for key in ("marked_rows", "repeated_rows", "selection_rows")}
        notes += [text(f"verdict.{key}", count=count) for key, count in counts.items() if count]
    return notes


def acceptance_in_words(summary: Summary) -> str | None:
    """How many predictions can be accepted unread. None if they have no confidence."""
    found = summary.get("acceptance")
    if not found:
        return None
    if found["threshold"] is not None:
        return text("verdict.acceptance.some", **found)
    return text("verdict.acceptance.few_rows" if found["rows_needed"] else "verdict.acceptance.none", **found)


def against_in_words(summary: Summary) -> list[str]:
    """How the subject differs from the run that it is compared with: on which rows, and in data and options."""
    against = summary.get("against")
    if not against:
        return []
    name = against["name"]
    sentences = []
    if changes := summary.get("changes"):
        sentences.append(text("verdict.against.changes", name=name, **changes))
    for key in ("seen_rows", "unreadable_rows"):
        if against.get(key) and not summary["all_seen"]:
            sentences.append(text(f"verdict.against.{key}", name=name, count=against[key]))
    if data := against["data"]:
        has_changed = data["added"] or data["removed"] or data["relabelled"]
        sentences.append(
            text("verdict.against.data" if has_changed else "verdict.against.same_data", name=name, **data)
        )
        for key in ("new_labels", "gone_labels"):
            if data[key]:
                sentences.append(text(f"verdict.against.{key}", name=name, labels=_listed(data[key], _SHOWN_LABELS)))
    elif against["is_run"]:
        sentences.append(text("verdict.against.data_unknown", name=name))
    else:
        sentences.append(text("verdict.against.no_run", name=name))
    if options := against["options"]:
        changed = [f"{key} {_shown(theirs)} → {_shown(ours)}" for key, (theirs, ours) in options.items()]
        sentences.append(text("verdict.against.options", options=_listed(changed, _SHOWN_OPTIONS, "; ")))
    return sentences


def _estimate(summary: Summary, measure: str, name: str) -> dict[str, Any]:
    """With a rival's `difference` and `outcome`. It is empty if the model or baseline lacks the measure."""
    if name not in summary["models"]:
        return summary["baselines"][name].get(measure, {})
    score = summary["measures"].get(measure, {})
    return score[name] | {key: score.get(key) for key in ("difference", "outcome")} if name in score else {}


def _named(summary: Summary, name: str) -> str:
    """As it stands within a sentence."""
    return summary["against"]["name"] if name == "against" else text(f"verdict.names.{name}")


def _values(summary: Summary, measure: str, rival: str | None) -> dict[str, Any]:
    """The slots of a sentence on one measure. The interval is the difference's if there is a rival."""
    own = _estimate(summary, measure, summary["models"][-1])
    values = {
        "measure": text(f"evaluate.measures.{measure}"),
        "rows": summary["measures"][measure]["rows"],
        "ours": format_metric(measure, own["value"]),
    }
    if not rival:
        return values | {end: format_metric(measure, own[end]) for end in ("low", "high")}
    theirs = _estimate(summary, measure, rival)
    return values | {
        "rival": _named(summary, rival),
        "theirs": format_metric(measure, theirs["value"]),
        "low": format_metric(measure, theirs["difference"]["low"], "+"),
        "high": _with_unit(measure, format_metric(measure, theirs["difference"]["high"], "+")),
    }


def _with_unit(measure: str, difference: str) -> str:
    return text("evaluate.points", value=difference) if is_share(measure) else difference


def _headline(summary: Summary) -> str:
    verdict = summary["verdict"]
    outcome = verdict["outcome"]
    if _is_all_wrong(summary):
        return _NOTHING_FOUND.get(verdict["measure"], "all_wrong")
    if outcome == "better":
        has_only_baselines = len(summary["models"]) == 1 and len(summary.get("baselines", ())) > 1
        if has_only_baselines and not (summary.get("missing_baselines") or verdict["measure"] in _PROXIES):
            return "beats_all"
        is_scorer = "ended" not in summary["measures"] and verdict["measure"] == "preferred"
        return "better" if is_scorer else _PROXIES.get(verdict["measure"], "better")
    if outcome == "unclear":
        return "too_few" if verdict.get("rows_needed", True) else "as_good"
    if outcome == "same" and verdict.get("rows_needed") and rival_of(summary) in summary.get("baselines", ()):
        return "too_few"  # Two models may be one, but a baseline's tie on a few rows is chance.
    return outcome


def _is_all_wrong(summary: Summary) -> bool:
    verdict = summary["verdict"]
    measure = verdict["measure"]
    scores_nothing = not _estimate(summary, measure, summary["models"][-1])["value"]
    return scores_nothing and is_share(measure) and measure not in _PROXIES and verdict["outcome"] != "worse"


def _on_marked_rows(summary: Summary) -> Iterator[str]:
    if summary.get("facts_were_trained"):
        yield text("verdict.reworded_facts")
    if summary["verdict"]["measure"] == "recalled":
        yield text("verdict.limits.recalled")
    if count := summary.get("made_rows"):
        yield text("verdict.made_rows", count=count)
    if count := summary.get("moved_rows"):
        yield text("verdict.moved_rows_against" if summary.get("against") else "verdict.moved_rows", count=count)


def _cut_off(summary: Summary) -> Iterator[str]:
    ended = summary["measures"].get("ended", {})
    counts = {name: round((1 - ended[name]["value"]) * ended["rows"]) for name in summary["models"] if name in ended}
    counts |= summary.get("cut_off", {})
    if count := counts.get(summary["models"][-1]):
        yield text("verdict.cut_off", count=count, rows=ended["rows"], tokens=summary["max_new_tokens"])
    if stopped := summary.get("stopped", {}).get("base"):
        yield text("verdict.base_stopped", count=stopped)
    elif (rival := rival_of(summary)) and counts.get(rival):
        yield text("verdict.rival_cut_off", rival=_named(summary, rival), count=counts[rival])
    if summary.get("answers_cut"):
        yield text("verdict.limit_too_low")


def _on_the_measure(summary: Summary, measure: str) -> Iterator[str]:
    subject = summary["models"][-1]
    own = _estimate(summary, measure, subject)
    verdict = summary["verdict"]
    rival = rival_of(summary)
    if verdict["outcome"] == "better" and measure in _SHARES_OF_ROWS and own["value"] < 0.5:
        yield text("verdict.mostly_wrong")
    if "ended" in summary["measures"] and measure in _PROXIES:
        yield text(f"verdict.limits.{_PROXIES[measure]}")
    preferred = _estimate(summary, "preferred", subject)
    if verdict["outcome"] == "better" and measure != JUDGE_WINS and preferred and preferred["value"] < 0.5:
        yield text("verdict.still_rejected")
    if measure not in _PROXIES and verdict["outcome"] != "better" and rival in summary["models"]:
        trained_for = (name for name in ("preferred", "margin", "loss") if name in summary["measures"])
        if (name := next(trained_for, None)) and summary["measures"][name].get("outcome") == "better":
            yield text("verdict.only_objective", **_values(summary, name, rival))
    if measure in _SHARES_OF_ROWS and own["high"] - own["low"] > _WIDE_INTERVAL and not verdict.get("rows_needed"):
        yield text("verdict.imprecise", **_values(summary, measure, None))


def _on_the_baselines(summary: Summary, measure: str) -> Iterator[str]:
    for name, scores in summary.get("baselines", {}).items():
        if summary.get("against") and scores.get(measure, {}).get("outcome") == "worse":
            yield text("verdict.baseline_wins", **_values(summary, measure, name))
    by_reason: dict[str, list[str]] = {}
    for name, reason in summary.get("missing_baselines", {}).items():
        by_reason.setdefault(reason, []).append(_named(summary, name))
    for reason, names in by_reason.items():
        yield text(f"verdict.missing.{reason}", baselines=", ".join(names))
    for name, counts in summary.get("sampled_baselines", {}).items():
        yield text("verdict.sampled", baseline=_named(summary, name), **counts)


def _listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    shown = separator.join(items[:most])
    return text("verdict.and_more", shown=shown, count=len(items) - most) if len(items) > most else shown


def _shown(value: Any) -> str:
    """An option's value in short, and of a path only its name."""
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, str):
        words = Path(value).name if value.startswith("/") else " ".join(value.split())
    else:
        words = json.dumps(value, ensure_ascii=False)
    return words if len(words) <= _SHOWN_VALUE else words[:_SHOWN_VALUE] + "…"
