"""The job: read the rows, embed them, judge their labels out of fold, and write the list."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from core.launch.job import Job
from core.mend.editor import Editor, Place, editors_of
from core.mend.edits import RowId
from core.predict.target import new_draft, publish
from core.problems import Problem, UserError
from core.runs.seen import history_for_options
from core.runs.workspace import Workspace
from core.suspects.encoder import embed_texts
from core.suspects.label_cells import label_keys
from core.suspects.noise import Verdicts
from core.suspects.out_of_fold import Features
from core.suspects.ranking import FEWEST_PROMPTS, has_rare_label, judge_labels
from core.suspects.results import Results, Suspect, SuspectsFolder
from core.suspects.review import Review
from core.suspects.rows import LabelledRow, LabelledRows, read_labelled_rows
from core.suspects.start import options_of

_STEPS = 1000
_MAX_DOUBTFUL = 5000  # rows that are listed after the likely wrong ones
_LEAST_SKILL = 0.2  # the share of the commonest label's errors that the classifiers must avoid


def run(job: Job) -> None:
    folder = SuspectsFolder(job.run.path)
    record = folder.read_record()
    workspace = Workspace.of(record)
    options = options_of(folder)
    job.phase("reading_labels")
    editors = editors_of(workspace, options)
    data = read_labelled_rows(options, history_for_options(options, workspace))
    ids = _ids_of(data.rows, editors)  # now, since the user may change the file while the rows are judged
    if len(data.rows) < data.total:
        job.warn(Problem("suspects_sampled", "max_checked_rows", rows=f"{len(data.rows):,}", total=f"{data.total:,}"))

    # Copies of a row are judged once, and so weigh as one.
    keys = [(row.text, row.labels) for row in data.rows]
    distinct = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    places = np.array([distinct[key] for key in keys])
    firsts = np.unique(places, return_index=True)[1]
    texts = [text for text, _ in distinct]
    targets = data.targets[firsts]
    # Held-out labels must have no say in what is trained. If they are most of the data, it is a test that is checked.
    is_fitted = np.array([not data.rows[at].is_held_out for at in firsts])
    is_fitted |= is_fitted.mean() < 0.5
    is_rare = has_rare_label(targets, is_fitted)
    if is_rare[is_fitted].all():
        raise UserError(Problem("suspects_all_rare", "dataset", fewest=FEWEST_PROMPTS))

    encoder, embeddings = embed_texts(job, options, texts, _reporting(job, "embedding"))
    job.phase("cross_validating")
    features = Features.of(texts, embeddings, targets.shape[1])
    progress = _reporting(job, "cross_validating")
    verdicts = judge_labels(features, targets, data.groups[firsts], is_fitted, data.labels.is_multi, progress)

    job.phase("writing_suspects")
    results = Results(data.labels, _suspects(data, places, verdicts, is_rare, ids))
    folder.write_results(results)
    summary = _summary(data, results, verdicts, is_rare[places])
    summary |= {"encoder": encoder, "file": str(folder.sheet)}
    commonest = max(Counter(labels for _, labels in distinct).values()) / len(distinct)
    if summary["agreement"] - commonest < _LEAST_SKILL * (1 - commonest) and not summary["likely_wrong"]:
        job.warn(Problem("suspects_weak", agreement=f"{summary['agreement']:.0%}", commonest=f"{commonest:.0%}"))
    job.defer_stop()
    if options.output_file:
        draft = new_draft(record, options.output_file)
        publish(shutil.copyfile(folder.sheet, draft), options.output_file)
        summary["file"] = str(options.output_file)
    if options.apply:
        editors = editors_of(workspace, options)
        summary |= Review(results, editors, record.started_by).apply_bulk()
        summary["dataset"] = [editor.save(record.started_by) for editor in editors]
    job.run.update(summary=summary)


def _reporting(job: Job, phase: str) -> Callable[[float], None]:
    return lambda share: job.phase(phase, round(share * _STEPS), _STEPS)


def _ids_of(rows: Sequence[LabelledRow], editors: Sequence[Editor]) -> list[dict[Place, RowId]]:
    """For each dataset, the ids of its rows that can be edited."""
    return [
        {} if editor.dataset.hub else editor.ids_at((row.file, row.number) for row in rows if row.dataset == number)
        for number, editor in enumerate(editors)
    ]


def _suspects(
    data: LabelledRows, places: np.ndarray, verdicts: Verdicts, is_rare: np.ndarray, ids: Sequence[dict[Place, RowId]]
) -> list[Suspect]:
    """The likely wrong rows; then those of rare labels, which may be misspelt; then the others that are in doubt.

    `places` has each row's index in `verdicts` and `is_rare`.
    """
    odds = np.where(is_rare, 0, verdicts.wrong)[places]
    probabilities = (1 + np.tanh(verdicts.wrong / 2)) / 2
    is_listed = (odds > 0) | verdicts.disagrees[places]
    order = [at for at in np.argsort(-odds, kind="stable").tolist() if is_listed[at]]
    order = order[: (odds > 0).sum() + _MAX_DOUBTFUL]
    rows = [data.rows[at] for at in order]
    return [
        Suspect(
            dataset=row.dataset,
            file=row.file,
            row=row.number,
            id=ids[row.dataset].get((row.file, row.number), ""),
            keys=label_keys(row.cells, row.shape, row.labels, data.labels),
            text=row.text,
            given=[*row.labels],
            suggested=[data.labels.names[label] for label in np.flatnonzero(verdicts.suggested[place])],
            wrong=None if is_rare[place] else round(float(probabilities[place]), 4),
            confidence=round(float(verdicts.confidence[place]), 4),
            is_held_out=row.is_held_out,
        )
        for row, place in zip(rows, places[order], strict=True)
    ]


def _summary(data: LabelledRows, results: Results, verdicts: Verdicts, is_rare: np.ndarray) -> dict[str, Any]:
    likely = [suspect for suspect in results.suspects if suspect.is_likely_wrong]
    return {
        "rows": data.total,
        "checked": len(data.rows),
        "likely_wrong": len(likely),
        "likely_wrong_held_out": sum(suspect.is_held_out for suspect in likely),
        "listed": len(results.suspects),
        "rare": int(is_rare.sum()),
        "agreement": round(float(1 - verdicts.disagrees.mean()), 4),
    }
