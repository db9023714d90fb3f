"""The examples that ship with Tuneboard: a config for each stage, and its data."""

import os
from pathlib import Path
from typing import Any

from core.config.stages import STAGES
from core.config.yaml_text import read_config
from core.shipped import EXAMPLES

EXAMPLE_PREFIX = "example:"


def bundled_data() -> dict[str, Path]:
    """The bundled data files, by the name `example:NAME`."""
    files = sorted([*EXAMPLES.glob("*.csv"), *EXAMPLES.glob("*.jsonl"), *EXAMPLES.glob("*.pdf")])
    return {EXAMPLE_PREFIX + path.stem: path for path in files}


def config_file(named: str | os.PathLike[str]) -> Path:
    """The file that a path or `example:NAME` stands for. An installed Tuneboard has the examples too."""
    bundled = {EXAMPLE_PREFIX + path.stem: path for path in EXAMPLES.glob("*.yaml")}
    return bundled.get(os.fspath(named), Path(named))


def example_for(stage: str, takes_images: bool) -> dict[str, Any]:
    """The options of a stage's example, without its model. Empty for a stage that has none."""
    spec = STAGES[stage]
    name = spec.image_example if takes_images and spec.image_example else spec.example
    if not name:
        return {}
    values = read_config(EXAMPLES / f"{name}.yaml")
    del values["model_name_or_path"]
    return values | {"dataset": EXAMPLE_PREFIX + Path(values["dataset"]).stem}
