"""The options that `tuneboard auto` takes beside those of training."""

from typing import Annotated

from pydantic import Field

from core.config.declaration import AUTO, Auto, DataSets, Names, OptionSet, option

DEFAULT_TIME_LIMIT = 20.0  # minutes


# fmt: off
class AutoOptions(OptionSet):
    time_limit: Annotated[float, Field(gt=0, le=100_000)] = option(
        DEFAULT_TIME_LIMIT, "Time limit", "Minutes by the wall clock, for all trials and the winner's test.", "main")
    models: Names | None = option(
        None, "Models", "The models to try. Left empty, those that suit the task and this machine.", "main")
    test_dataset: DataSets | None = option(
        None, "Test data", "The rows that score the winner. Left empty, the data's test split, or a part of the data.",
        "main")
    test_size: Auto | Annotated[float, Field(gt=0)] = option(
        AUTO, "Test size",
        "Without test data, the examples held out for the test: a share below 1, else a count. Auto takes 8%.", "main",
        when={"test_dataset": (None,)})
# fmt: on
