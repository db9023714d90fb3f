"""Print docs/options.md from the options' declaration: `make docs`."""

from collections.abc import Iterable

from core.config.auto_options import AutoOptions
from core.config.compat.foreign_keys import foreign_keys_of
from core.config.conflicts import RESERVED_ARGUMENTS, UNFOLLOWED_ARGUMENTS
from core.config.declaration import OptionSpec, declared, groups_of
from core.config.job_options import ChatOptions, EvaluateOptions, ExportOptions, PredictOptions
from core.config.options import OPTIONS, Options
from core.config.suspect_options import OWN_OPTIONS, SuspectOptions
from core.config.synthesize_options import SynthesizeOptions
from core.config.yaml_text import dump_value
from core.locale import text

_INTRODUCTION = """\
# Options

<!-- Made by `make docs` from the declarations in core/config. -->

A config is one flat YAML mapping, and only the model and the data are required:

```yaml
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
dataset: support_tickets.csv
```

An unknown or repeated key is an error, and a key that has no effect in the run gets a warning. An empty value means the
default. `run.json` records what each `auto` became, and why.

A relative path is looked for in the current folder, then beside the config file; `output_dir` always starts from the
current folder. In the dashboard, relative paths start from the workspace, then the folders named with `--allow`.

The last column lists an option's usual names, and its keys in TRL (with transformers and PEFT), LLaMA-Factory,
ms-swift, Axolotl and fms-hf-tuning. **Find an option** on the Train tab knows them all. They are for look-up, and their
values may differ: [Moving from other tools](moving.md) says which configs work as they are.
"""
_HEADER = ["Key", "Label", "Takes", "Default", "Meaning"]


def reference() -> str:
    reserved = ", ".join(f"`{key}`" for key in sorted(RESERVED_ARGUMENTS | UNFOLLOWED_ARGUMENTS))
    lines = [_INTRODUCTION]
    for group in groups_of(Options):
        members = [option for option in OPTIONS.values() if option.metadata.group == group]
        rows = [[*_cells(option), _other_names(option)] for option in members]
        lines += _table(text(f"groups.{group}"), [*_HEADER, "Also known as"], rows)
    lines.append(f"`extra_args` refuses the keys above, and these: {reserved}.\n")
    for command, model in (
        ("auto", AutoOptions),
        ("evaluate", EvaluateOptions),
        ("predict", PredictOptions),
        ("synthesize", SynthesizeOptions),
        ("chat", ChatOptions),
        ("export", ExportOptions),
    ):
        lines += _table(f"tuneboard {command}", _HEADER, map(_cells, declared(model).values()))
    lines += _table("tuneboard suspects", _HEADER, (_cells(declared(SuspectOptions)[name]) for name in OWN_OPTIONS))
    return "\n".join(lines)


def _table(title: str, header: list[str], rows: Iterable[list[str]]) -> list[str]:
    rule = ["---"] * len(header)
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows)]
    return [f"## {title}\n", *lines, ""]


def _cells(option: OptionSpec) -> list[str]:
    default = "required" if option.field.is_required() else dump_value(option.default)
    conditions = [_condition(other, allowed) for other, allowed in option.when.items()]
    applies = f" Applies {' and '.join(conditions)}." if conditions else ""
    return [f"`{option.name}`", option.label, option.expects.localized(), default, option.help + applies]


def _condition(key: str, allowed: tuple[object, ...]) -> str:
    if allowed == (None,):
        return f"without `{key}`"
    return f"with `{key}` {' or '.join(map(dump_value, allowed))}"


def _other_names(option: OptionSpec) -> str:
    foreign_keys = [f"`{key}`" for key in foreign_keys_of(option.name)]
    return ", ".join([*option.metadata.search_terms, *foreign_keys])


if __name__ == "__main__":
    print(reference(), end="")
