"""Print docs/options.md from the options' declaration: `make docs`."""

from typing import get_args

from core.config.check import RESERVED_ARGUMENTS
from core.config.declaration import Declared, Group
from core.config.options import OPTIONS
from core.config.yaml_text import dump_value
from core.locale import text

_INTRODUCTION = """\
# Options

<!-- Made by `make docs` from core/config/options.py. -->

A config is one flat YAML mapping, and only the model and the data are required:

```yaml
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
dataset: support_tickets.csv
```

An unknown or repeated key is an error, and a key that has no effect in the run gets a warning. An empty value means the
default. `run.json` records what each `auto` became, and why.

A relative path is looked for in the current folder, then beside the config file; `output_dir` always starts from the
current folder. In the dashboard, relative paths start from the workspace, then the folders named with `--allow`.
"""


def reference() -> str:
    lines = [_INTRODUCTION]
    for group in get_args(Group):
        lines += [f"## {text(f'groups.{group}')}\n", "| Key | Takes | Default | Meaning |", "| --- | --- | --- | --- |"]
        lines += [_row(option) for option in OPTIONS.values() if option.placement.group == group]
        lines.append("")
    reserved = ", ".join(f"`{key}`" for key in sorted(RESERVED_ARGUMENTS))
    return "\n".join([*lines, f"`extra_args` refuses the keys above, and these: {reserved}.\n"])


def _row(option: Declared) -> str:
    default = "required" if option.field.is_required() else dump_value(option.default)
    conditions = [
        f"without `{other}`" if allowed == (None,) else f"with `{other}` {' or '.join(map(str, allowed))}"
        for other, allowed in option.placement.when.items()
    ]
    applies = f" Applies {' and '.join(conditions)}." if conditions else ""
    return f"| `{option.name}` | {option.expects} | {default} | {option.help}{applies} |"


if __name__ == "__main__":
    print(reference(), end="")
