"""The mechanical cures of the audit's findings: planned by a check, and applied as edits of the next version."""

# The codes of the warnings that a run shows with a way to the audit, where a button mends their rows
MENDED_FINDINGS = (
    *("duplicates", "near_duplicates", "conflicts", "overlap_left_out", "test_overlap", "near_overlap"),
    *("rows_dropped", "answers_cut", "blank_labels", "labels_merged", "control_codes"),
)
