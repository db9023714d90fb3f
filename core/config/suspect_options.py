"""The options of `tuneboard suspects`: a training config, which says how the data is read and split, and a few more."""

from typing import Literal

from core.config.declaration import AUTO, Auto, Count, option
from core.config.options import Options
from core.config.paths import ModelName, OutputPath

NO_ENCODER: Literal["none"] = "none"
OWN_OPTIONS = ("encoder", "max_checked_rows", "output_file", "apply")


# fmt: off
class SuspectOptions(Options):
    model_name_or_path: ModelName = option(
        "", "Model", "The model that will be trained. If it is a run, it has a say in which rows are held out.", "main")
    encoder: Literal["auto", "none"] | ModelName = option(
        AUTO, "Encoder",
        "The sentence encoder that reads the texts. Auto is a small one for their language. With none, only tf-idf is "
        "used, and nothing is downloaded.", "main")
    max_checked_rows: Auto | Count = option(
        AUTO, "Max rows to check",
        "Of more rows, a random sample is checked. Auto is 100,000, and fewer of long texts or with many labels.",
        "main")
    output_file: OutputPath | None = option(
        None, "Output file", "A new .csv file for the list. Left empty, it is only in the job's folder.", "main")
    apply: bool = option(
        False, "Apply",
        "Also mend the likely wrong labels, in a new version of the data. Held-out rows stay as they are.", "main")
# fmt: on
