"""Give a run the columns of its texts and labels, so that its validation data, Evaluate and Predict read them alike."""

from core.config.options import Options
from core.data.sets.resolve import find_sets
from core.data.source import Source


def with_label_columns(options: Options) -> Options:
    """The options with `columns` as found in the training data, where their names do not tell. They must be located."""
    dataset_type = options.stage_spec.dataset_type
    if dataset_type.is_plain_text:
        return options
    find = Source.label_columns if dataset_type.has_classes else Source.stored_roles
    local = (dataset for dataset in find_sets(options, "dataset") if not dataset.hub)
    found = next(filter(None, (find(Source(dataset, options)) for dataset in local)), None)
    return options.model_copy(update={"columns": options.columns | found}) if found else options
