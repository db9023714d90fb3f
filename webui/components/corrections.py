"""The buttons by which a row of Evaluate or Predict is corrected, and Retrain. `static/corrections.js` calls them."""

from collections.abc import Callable
from typing import Any

from core.corrections.answers import answers_of
from core.corrections.corrections import Corrections
from core.corrections.retrain import earlier_run, evaluate_against_earlier, retrain, retrained_run
from core.problems import Problem, UserError
from core.runs.asked_rows import AskedRow, has_asked_rows, read_asked_rows
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import RunRecord, State
from core.runs.workspace import Workspace
from webui.components.panels import Payload, json_route
from webui.context import RUN_ENVIRONMENT, Context
from webui.markup import collect_problems, render, render_problems


class CorrectionRoutes:
    """A tab's routes for corrections. A request names the `run`, the `job`, and by their indices the shown `rows`."""

    def __init__(self, context: Context, tab: str, find_job: Callable[[Payload], RunFolder | None]) -> None:
        self._context = context
        self._tab = tab
        self._find_job = find_job
        self.routes = [
            json_route(f"{tab}/corrections", self._correct),
            json_route(f"{tab}/correction-form", self._form),
            json_route(f"{tab}/retrain", self._retrain),
        ]

    def _open(self, payload: Payload) -> tuple[Corrections, RunFolder]:
        context = self._context
        job = self._find_job(payload)
        if not (job and context.run(payload.get("run"))):
            raise UserError(Problem("corrections_need_run"))
        corrections = Corrections(ModelRef.of_job(job), context.workspace, context.access)
        if not has_asked_rows(job):
            raise UserError(Problem("corrections_need_new_job"))
        return corrections, job

    def _correct(self, payload: Payload) -> dict[str, Any]:
        """Do the `action` on `row`, if one is asked for. Returns the state of each of the `rows`, and Retrain's bar."""
        with collect_problems() as problems:
            corrections, job = self._open(payload)
            rows = read_asked_rows(job, {*map(int, payload["rows"])})
            is_known = False
            with collect_problems() as refusals:
                if asked := rows.get(payload.get("row", -1)):
                    is_known = not _act(corrections, asked, payload)
            pending = corrections.pending()
            cells = {
                index: render(
                    "corrections.row", asked, pending.get(asked.turn.full), is_known and index == payload["row"]
                )
                for index, asked in rows.items()
            }
            started = retrained_run(corrections, self._context.workspace) if pending else None
            names = ", ".join(dict.fromkeys(one.editor.dataset.name for one in pending.values()))
            bar = render("corrections.bar", len(pending), corrections.count_other_changes(), names, started)
            hint = render("corrections.hint", self._tab, None)
            return {"rows": cells, "bar": bar, "hint": hint, "refusal": render_problems(refusals)}
        is_plain = problems[0].code == "corrections_need_run"  # Nobody expects to correct a model that has no run.
        hint = "" if is_plain else render("corrections.hint", self._tab, problems[0])
        return {"rows": {}, "bar": "", "hint": hint, "refusal": ""}

    def _form(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            corrections, job = self._open(payload)
            for asked in read_asked_rows(job, {int(payload["row"])}).values():
                form = corrections.form
                typed = answers_of(asked.example)[-1]["content"] if asked.has_reference else asked.answer
                chosen = form.labels.read(typed) if form.labels else []
                return {"form": render("corrections.form", form, typed, chosen, f"{self._tab}-{int(payload['row'])}")}
        return {"form": render_problems(problems)}

    def _retrain(self, payload: Payload) -> dict[str, Any]:
        context = self._context
        with collect_problems() as problems:
            corrections, _ = self._open(payload)
            run = retrain(corrections, context.workspace, context.access, RUN_ENVIRONMENT)
            return {"run": run.read_record().id}
        return {"refusal": render_problems(problems)}


def _act(corrections: Corrections, asked: AskedRow, payload: Payload) -> bool:
    """Do the request's `action` on a row. Returns whether the data has changed."""
    match payload["action"]:
        case "undo":
            corrections.undo(asked)
            return True
        case "reference" if asked.has_reference:
            return corrections.add(asked, answers_of(asked.example)[-1])
        case "model":
            return corrections.add(asked, asked.answer)
    typed = payload.get("answer", "")
    return corrections.add(asked, [*map(str, typed)] if isinstance(typed, list) else str(typed))


def render_comparison_offer(record: RunRecord, workspace: Workspace) -> str:
    """The offer to evaluate a run that Retrain has started against the earlier one. Empty for any other run."""
    earlier = earlier_run(record, workspace)
    return render("corrections.offer", earlier, record.state == State.FINISHED) if earlier else ""


def start_comparison(context: Context, payload: Payload) -> dict[str, Any]:
    with collect_problems() as problems:
        if run := context.run(payload["run"]):
            evaluate_against_earlier(run, context.workspace, context.access)
    return {"refusal": render_problems(problems)}
