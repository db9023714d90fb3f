"""What a synthesis records of itself: its counts, its first rows, its warnings, and why it stopped."""

import shlex
from collections import Counter
from typing import Any

from core.config.synthesize_options import PREVIEW_ROWS
from core.data.examples import answer_text, prompt_text
from core.problems import Problem
from core.runs.folder import RunFolder
from core.synthesize.output import DROPPED_FILE, ROWS_SO_FAR
from core.synthesize.recipes.base import MadeRow
from core.synthesize.summary import reasons_phrase
from core.synthesize.synthesis import Synthesis

_SHOWN_CHARACTERS = 2000
_FEWEST_TO_DOUBT = 20  # rows
_ONE_ANSWER_SHARE = 0.8


def counts_of(synthesis: Synthesis) -> dict[str, Any]:
    spent = synthesis.teachers.replies.spent
    tokens = {"prompt": spent.prompt_tokens, "completion": spent.completion_tokens, "total": spent.total}
    return {
        "made": len(synthesis.made),
        "dropped": _reasons(synthesis),
        "tokens": tokens | {"unconfirmed": spent.unconfirmed_tokens, "is_estimate": spent.is_estimate},
        "reused_tokens": synthesis.teachers.replies.reused_tokens,
    }


def summarize(synthesis: Synthesis, job: RunFolder) -> dict[str, Any]:
    recipe = synthesis.recipe
    samples = [_sample(*rows) for rows in synthesis.by_task[:PREVIEW_ROWS]]
    dropped = [row._asdict() for row in synthesis.dropped[:PREVIEW_ROWS]]
    return counts_of(synthesis) | {
        "recipe": recipe.name,
        "instruction": recipe.instruction,
        "teacher": synthesis.teachers.name,
        "preview": recipe.options.preview,
        "output_file": None,
        "rows": 0,
        "real_rows": 0,
        "samples": [*map(_shortened, samples)],
        "dropped_samples": [*map(_shortened, dropped)],
        "dropped_file": str(job.path / DROPPED_FILE),
    }


def warnings_of(synthesis: Synthesis) -> list[Problem]:
    """Signs that rows which have the right form are wrong."""
    recipe = synthesis.recipe
    made = len(synthesis.made)
    warnings = recipe.warnings()
    [(answer, count)] = Counter(answer_text(row.example) for row in synthesis.made.values()).most_common(1)
    if recipe.name == "answer" and made >= _FEWEST_TO_DOUBT and count >= _ONE_ANSWER_SHARE * made:
        warnings.append(Problem("synthesize_one_answer", "teacher_model", count=count, made=made, answer=answer[:80]))
    return warnings


def useless_problem(synthesis: Synthesis, job: RunFolder) -> Problem:
    reasons = _reasons(synthesis)
    commonest = next(row for row in synthesis.dropped if row.reason == next(iter(reasons)))
    return Problem(
        "synthesize_useless",
        "teacher_model",
        made=len(synthesis.made),
        tried=len(synthesis.made) + len(synthesis.dropped),
        reasons=reasons_phrase(reasons),
        sample=repr((commonest.detail or commonest.text or commonest.prompt)[:120]),
        file=job.path / DROPPED_FILE,
    )


def cap_problem(synthesis: Synthesis, job: RunFolder, estimate: dict[str, Any]) -> Problem:
    cap = synthesis.recipe.options.max_teacher_tokens or 0
    used = synthesis.teachers.replies.spent.at_most
    return Problem(
        "synthesize_cap",
        "max_teacher_tokens",
        cap=f"{cap:,}",
        used=f"{used:,}",
        made=f"{len(synthesis.made):,}",
        rows=f"{estimate['rows']:,}",
        tokens=f"{estimate['tokens']:,}",
        job=shlex.quote(str(job.path)),
        file=ROWS_SO_FAR,
    )


def _sample(row: MadeRow, *rewordings: MadeRow) -> dict[str, str]:
    sample = {"prompt": prompt_text(row.example), "response": answer_text(row.example), **row.shown}
    wordings = "\n".join(prompt_text(other.example) for other in rewordings)
    return sample | ({"rewordings": wordings} if wordings else {})


def _reasons(synthesis: Synthesis) -> dict[str, int]:
    return dict(Counter(row.reason for row in synthesis.dropped).most_common())


def _shortened(texts: dict[str, str]) -> dict[str, str]:
    return {
        key: text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…" for key, text in texts.items()
    }
