"""What the terminal prints when a job has ended. Each kind of job names its function here in its record."""

import shlex

from core.config.yaml_text import dump_config
from core.export.snippets import local_snippet
from core.guidance.advice import advice_for
from core.locale import text
from core.runs.best import result_in_words
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.terminal.report import err, out, plain, print_advice, print_error, say


def print_ending(job: RunFolder, record: RunRecord) -> None:
    """Print the job's error, or else its summary."""
    if record.error:
        print_error(record.error)
        err.print(plain(text("cli.see_log", path=job.output)))
    else:
        record.job_kind.print_summary(job, record)
    if advice := advice_for(job):
        print_advice(job, advice)


def print_plain_summary(job: RunFolder, record: RunRecord) -> None:
    """The job's state, and its summary as YAML."""
    say("job_state", state=record.state)
    if record.summary:
        out.print(plain(dump_config(record.summary)), end="")


def print_machine_summary(part: RunFolder, record: RunRecord) -> None:
    say("machine_ended", state=record.state)


def print_training_summary(run: RunFolder, record: RunRecord) -> None:
    path = shlex.quote(str(run.path))
    summary = record.summary
    if record.state != State.FINISHED or not summary:
        say("aborted", path=path)
        return
    if summary["stopped_by"]:
        out.print(plain(text("runs.stopped_by", rule=summary["stopped_by"])))
    say("finished_reward" if "reward" in summary else "finished", path=path, **summary)
    keys = ("eval_loss", "eval_answer_accuracy", "eval_margin", "eval_reward")
    if record.stage_spec.dataset_type.has_classes:
        keys = ("eval_loss", "eval_accuracy", "eval_macro_f1", "eval_micro_f1")
    for key in keys:
        if key in summary:
            say("validation", measure=text(f"cli.measures.{key}"), first=summary[f"first_{key}"], last=summary[key])
    if reason := result_in_words(summary):
        out.print(plain(reason))


def print_export_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        say("export_aborted", path=record.export_dir)
        return
    say("exported", path=record.export_dir)
    if "difference" in summary:
        say("verified", **summary)
    if scores := summary.get("probabilities"):
        out.print(text(f"export.probabilities_checked.{record.format}", **scores))
        say("probabilities_verified", **scores)
    if "as_trained" in summary:
        out.print(text("export.as_trained" if summary["as_trained"] else "export.not_as_trained"))
    for drift in summary.get("drifts", []):
        out.print(text(f"export.drifts.{drift['cause']}", **drift))
    llama_cpp = summary.get("llama_cpp")
    if llama_cpp and llama_cpp["same_tokens"] and llama_cpp["same_answer"]:
        out.print(text("export.llama_agrees"))
    if record.pushed_to:
        say("pushed", url=record.pushed_to)
    base = summary.get("base", {})
    if summary.get("stacked"):
        out.print(plain(text("export.stacked", runs=summary["stacked"], base=base["name"])))
    if base and base["kind"] != "hub":
        out.print(plain(text(f"export.bases.{base['kind']}", base=base["name"])))
    out.print(f"\n{plain(local_snippet(record).code)}")
