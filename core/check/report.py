"""The full report on a config, as `tuneboard check --json` prints it. No weights are loaded."""

from typing import Any

from core.config.options import Options
from core.data.audit.findings import Finding
from core.data.audit.report import full_report
from core.data.cache import Progress
from core.inference.teacher_description import describe_teacher
from core.model.inputs import prepare_inputs
from core.model.source import fetch_config_and_tokenizer
from core.problems import Problem
from core.runs.lineage import takes_shared_system_prompt
from core.runs.pending import stand_in
from core.runs.seen import history_for_options
from core.runs.workspace import Workspace


def check_report(options: Options, warnings: list[Problem], progress: Progress, workspace: Workspace) -> dict[str, Any]:
    options = stand_in(options)
    source = fetch_config_and_tokenizer(options)
    history = history_for_options(options, workspace)
    adopt = takes_shared_system_prompt(options)
    inputs = prepare_inputs(
        options, source, progress, history=history, adopt_system_prompt=adopt, teacher=describe_teacher(options)
    )
    inputs.audit.findings.extend(map(Finding, warnings))
    return full_report(inputs.data, inputs.audit, options)
