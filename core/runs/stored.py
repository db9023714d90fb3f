"""A run's options, read back from its folder."""

from core.config.check import check_options
from core.config.options import Options
from core.config.yaml_text import read_config
from core.runs.folder import RunFolder


def stored_options(run: RunFolder) -> Options:
    """As used; or as asked, if the run ended before it had resolved them."""
    return with_own_base(check_options(read_config(run.resolved if run.resolved.exists() else run.config)), run)


def with_own_base(options: Options, run: RunFolder) -> Options:
    """Once an earlier adapter has been merged into a base in the run's folder, that is its model."""
    if not run.base.is_dir():
        return options
    tokenizer = (
        None if options.tokenizer_name_or_path == options.adapter_name_or_path else options.tokenizer_name_or_path
    )
    merged = {"model_name_or_path": str(run.base), "model_revision": None, "adapter_name_or_path": None}
    return options.model_copy(update=merged | {"tokenizer_name_or_path": tokenizer})
