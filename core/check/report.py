"""The full report on a config, as `tuneboard check --json` prints it. No weights are loaded."""

from typing import Any

from core.config.options import Options
from core.data.audit.findings import Finding
from core.data.audit.report import full_report
from core.data.cache import Progress
from core.inference.teacher_description import describe_teacher
from core.mend.cures.plan import CurePlan
from core.model.inputs import prepare_inputs
from core.model.rope import context_limit
from core.model.source import ModelSource, fetch_config_and_tokenizer
from core.problems import Problem
from core.runs.lineage import takes_shared_system_prompt
from core.runs.pending import stand_in
from core.runs.seen import history_for_options
from core.runs.workspace import Workspace


def check_report(options: Options, warnings: list[Problem], progress: Progress, workspace: Workspace) -> dict[str, Any]:
    plan = audit_config(options, progress, workspace)
    plan.audit.findings.extend(map(Finding, warnings))
    return report_of(plan)


def report_of(plan: CurePlan) -> dict[str, Any]:
    return full_report(plan.data, plan.audit, plan.options) | {"cures": [cure.summary() for cure in plan.cures]}


def audit_config(options: Options, progress: Progress, workspace: Workspace) -> CurePlan:
    options = stand_in(options)
    return audit_with_source(options, fetch_config_and_tokenizer(options), progress, workspace)


def audit_with_source(options: Options, source: ModelSource, progress: Progress, workspace: Workspace) -> CurePlan:
    """Encode and audit the data, as a run would."""
    history = history_for_options(options, workspace)
    adopt = takes_shared_system_prompt(options)
    inputs = prepare_inputs(
        options, source, progress, history=history, adopt_system_prompt=adopt, teacher=describe_teacher(options)
    )
    return CurePlan(inputs.data, inputs.audit, options, context_limit(inputs.config))
