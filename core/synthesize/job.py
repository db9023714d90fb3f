"""The synthesis job: make rows wave by wave, keeping every reply, and then write the output at once."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.jobs import SYNTHESIZE
from core.config.synthesize_options import SynthesizeOptions
from core.files import digest
from core.inference.chat_model import TokenCapReached
from core.launch.job import Job, Stopped
from core.predict.start import is_published
from core.predict.target import FIELD, new_draft, publish
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.workspace import Workspace
from core.synthesize import replies
from core.synthesize.output import ROWS_SO_FAR, file_lines, keep_rows_so_far, write_dropped
from core.synthesize.plan import Plan
from core.synthesize.report import cap_problem, counts_of, summarize, useless_problem, warnings_of
from core.synthesize.start import require_same_input, stored_options
from core.synthesize.synthesis import Synthesis
from core.synthesize.teachers import Teachers

_REUSED_JOBS = 20
# After a day, another model may well answer under the same name.
_PREVIEW_SECONDS = 24 * 3600


def run(job: Job) -> None:
    options = stored_options(job.run)
    record = job.run.read_record()
    if not (is_published(record) and record.summary):
        _synthesize(job, options)
    (job.run.path / ROWS_SO_FAR).unlink(missing_ok=True)
    if not options.preview:
        (job.run.path / replies.FILE).unlink(missing_ok=True)


def _synthesize(job: Job, options: SynthesizeOptions) -> None:
    job.phase("reading_data")
    plan = Plan.of(options)
    estimate = plan.outline()
    if options.dry_run:
        job.run.update(summary={"dry_run": True, "estimate": estimate})
        return
    log = replies.ReplyLog(job.run.path, () if options.preview else _earlier_jobs(job.run))
    synthesis = Synthesis(plan.recipe, Teachers(job, options, log))
    require_same_input(job.run.read_record(), options)
    job.defer_stop()
    try:
        _make(job, synthesis)
    except (Stopped, UserError) as error:
        keep_rows_so_far(job.run.path, synthesis)
        if isinstance(error, TokenCapReached):
            raise UserError(cap_problem(synthesis, job.run, estimate)) from None
        raise
    finally:
        _update_data(job, counts_of(synthesis))
        write_dropped(job.run.path, synthesis.dropped)

    job.phase("writing_rows")
    job.warn(*warnings_of(synthesis))
    summary = summarize(synthesis, job.run) | {"estimate": estimate}
    if not options.preview:
        summary |= _write(job, synthesis)
    job.run.update(summary=summary)


def _make(job: Job, synthesis: Synthesis) -> None:
    while synthesis.has_more:
        if synthesis.has_too_few:
            raise UserError(useless_problem(synthesis, job.run))
        synthesis.run_wave(lambda done, total: job.phase("synthesizing", done, total))
        _update_data(job, counts_of(synthesis))
        if job.stop_requested:
            raise Stopped
        synthesis.recipe.check()
    if not synthesis.made:
        raise UserError(useless_problem(synthesis, job.run))


def _write(job: Job, synthesis: Synthesis) -> dict[str, Any]:
    record = job.run.read_record()
    target = Path(record.output_file)
    lines = file_lines(synthesis)
    if not is_published(record):  # It may have been killed just before it could say so.
        draft = new_draft(record, target)
        with draft.open("wb") as file:
            file.writelines(lines)
        job.run.update(fingerprints=record.fingerprints | {"output": digest(draft)})
        try:
            publish(draft, target)
        except UserError:
            raise UserError(Problem("synthesize_output_appeared", FIELD, path=target)) from None
    return {FIELD: str(target), "rows": len(lines), "real_rows": len(lines) - len(synthesis.made)}


def _earlier_jobs(own: RunFolder) -> list[Path]:
    """The folders of recent previews, and of jobs that have not finished, oldest first. A useless one is left out."""
    folders = []
    for job in RunFolder(Workspace.of(own.read_record()).path).jobs_of(SYNTHESIZE):
        with suppress(OSError, UserError):
            age = time.time() - (job.path / replies.FILE).stat().st_mtime
            record = job.read_record()
            was_useless = record.error and record.error["code"] in ("synthesize_useless", "synthesize_judge_unreliable")
            if job != own and not was_useless and (record.output_file or age < _PREVIEW_SECONDS):
                folders.append(job.path)
    return folders[:_REUSED_JOBS][::-1]


def _update_data(job: Job, counts: dict[str, Any]) -> None:
    job.run.update(data={**(job.run.read_record().data or {}), **counts})
