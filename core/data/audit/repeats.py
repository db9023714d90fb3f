"""What the audit says of rows that repeat others, and of training rows that give the validation or the test away."""

from collections.abc import Iterator

import numpy as np

from core.config.dataset_types import CLASSIFICATION, PROMPT_COMPLETION
from core.config.options import Options
from core.data.audit.findings import Finding, rows_finding
from core.data.held_out.prompts import is_among
from core.data.prepare import PreparedData
from core.data.repeats.find import NONE, Repeats
from core.data.repeats.overlap import Overlap
from core.data.repeats.unread import unread_test_examples


def repeats_in(data: PreparedData, options: Options) -> Repeats:
    count = data.examples.starts[len(options.dataset)]
    documents = options.stage_spec.dataset_type.is_plain_text
    return Repeats(data.examples, count, documents, data.labels, unread_test_examples(data, options))


def repeat_findings(data: PreparedData, repeats: Repeats, options: Options) -> Iterator[Finding]:
    """The findings on conflicts, copies and overlap. Conflicts come first, since an answer's copies are its votes."""
    examples = data.examples
    if options.stage_spec.dataset_type in (PROMPT_COMPLETION, CLASSIFICATION) and repeats.conflicts:
        firsts = [rows[0] for answers in repeats.conflicts for rows in answers]
        yield rows_finding(examples, np.array(firsts), "conflicts", "dataset")

    prompts = examples.column("prompt")
    leaked = data.validation[is_among(prompts[data.validation], prompts[data.train])]
    leaked = np.union1d(leaked, np.intersect1d(data.validation, data.seen))
    left_out = np.setdiff1d(data.seen, np.concatenate([data.validation, data.moved, data.sources]))
    overlap = Overlap.of(data, repeats)
    for code, option, indices in (
        ("duplicates", "dataset", np.flatnonzero(repeats.copy_of != NONE)),
        ("near_duplicates", "dataset", np.flatnonzero(repeats.near_of != NONE)),
        ("overlap_left_out", "eval_dataset", left_out),
        ("overlap", "eval_dataset" if options.eval_dataset else "val_size", leaked),
        ("test_overlap", "dataset", overlap.test),
        ("near_overlap", "dataset", overlap.near),
    ):
        if len(indices):
            yield rows_finding(examples, indices, code, option)
