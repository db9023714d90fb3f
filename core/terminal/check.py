"""`tuneboard check`: audit a config's data, and with `--cure` first mend it in a new version."""

import json
import os
import shlex
from argparse import Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from core.config.access import Access
from core.config.options import Options
from core.config.yaml_text import dump_value
from core.locale import section, text
from core.problems import ExitCode, Problem, UserError
from core.runs.workspace import Workspace
from core.scheduler.review import review_config
from core.terminal.follow import progress_bar
from core.terminal.jobs import config_from_arguments
from core.terminal.report import print_audit, say

if TYPE_CHECKING:
    from core.mend.cures.plan import CurePlan


def cure_names() -> list[str]:
    """The cures, in the order in which they are applied: conflicts before copies, which are their votes."""
    return [*section("cures.titles")]


def check(workspace: Workspace, args: Namespace) -> int:
    values, access = config_from_arguments(workspace, args)
    os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    options, warnings = review_config(values, access)
    cured: list[dict[str, Any]] = []
    if args.cure:
        options, cured = _cure(workspace, values, access, args.cure)
    from core.check.report import check_report  # It loads numpy and transformers, which other commands do without.

    with progress_bar(text("phases.tokenizing")) as progress:
        report = check_report(options, warnings, progress, workspace)
    if args.json:
        print(json.dumps(report | ({"cured": cured, "dataset": options.dataset} if args.cure else {})))
    else:
        print_audit(report)
        _print_cures(report["cures"], cured, options.dataset if args.cure else None)
    if report["refusal"]:
        raise UserError(Problem.from_json(report["refusal"]))
    return ExitCode.OK


def _cure(
    workspace: Workspace, values: Mapping[str, Any], access: Access, names: list[str]
) -> tuple[Options, list[dict[str, Any]]]:
    """Apply the cures in turn, each to an audit of what the last one left. Gives the last version's options."""
    from core.mend.editor import editors_of

    def latest() -> Options:
        editors = editors_of(workspace, review_config(values, access)[0])
        entries = [editor.latest_entry(access.who) for editor in editors]
        return review_config({**values, "dataset": entries}, access)[0]

    cured = []
    for name in sorted({*names}, key=cure_names().index):
        options = latest()
        editors = editors_of(workspace, options)
        for cure in _plan(options, workspace).cures:
            if cure.name == name:
                cure.apply(editors, access.who)
                cured.append(cure.summary())
    return latest(), cured


def _plan(options: Options, workspace: Workspace) -> "CurePlan":
    from core.check.report import audit_config

    with progress_bar(text("phases.tokenizing")) as progress:
        return audit_config(options, progress, workspace)


def _print_cures(offered: list[dict[str, Any]], cured: list[dict[str, Any]], entries: list[str] | None) -> None:
    for cure in offered:
        argument = shlex.join(cure["overrides"]) if "overrides" in cure else f"--cure {cure['name']}"
        say("cure_offered", argument=argument, label=cure["label"])
    for cure in cured:
        say("cured", label=cure["label"])
    if entries:
        say("cured_data" if cured else "nothing_cured", override=shlex.quote(f"dataset={dump_value(entries)}"))
